import { defineConfig } from "@playwright/test";

import suite from "../playwright.config";

export default defineConfig(suite, { testMatch: "*.bench.ts", outputDir: "../test-results" });
