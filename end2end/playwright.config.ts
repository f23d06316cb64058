import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { defineConfig } from "@playwright/test";

/** Without one on the PATH, Playwright falls back on the browser that it installs itself. */
function chromiumOnPath(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export default defineConfig({
  outputDir: "test-results",
  forbidOnly: true,
  reporter: "list",
  // A debug build on a busy machine is slow, and no test here measures time.
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: {
    actionTimeout: 60_000,
    locale: "en-US",
    timezoneId: "Asia/Tokyo",
    viewport: { width: 1360, height: 860 },
    screenshot: "only-on-failure",
    launchOptions: { executablePath: process.env.KATACHI_CHROMIUM ?? chromiumOnPath() },
  },
});
