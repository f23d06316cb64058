import { test as base, expect, type Page } from "@playwright/test";

import { Katachi } from "./katachi";

export { expect };

export const ADMIN = { name: "admin", password: "a long test password" };

export type Role = "editor" | "engineer" | "admin";

interface Fixtures {
  /** Set it with `test.use` for an ordinary installation on a sandbox. The default is the demo. */
  sandbox: { arguments: string[] } | undefined;
  katachi: Katachi;
  /** Signs in without the pages: as any role in the demo, and elsewhere as the first admin. */
  signIn: (role?: Role) => Promise<void>;
  /** Lets through console messages that the test provokes, such as a refusal's status. */
  tolerate: (message: RegExp) => void;
}

/** Each test has a `katachi` of its own, and fails on anything that the browser complains of. */
export const test = base.extend<Fixtures>({
  sandbox: [undefined, { option: true }],

  katachi: async ({ sandbox }, use, testInfo) => {
    const katachi = new Katachi(sandbox?.arguments);
    try {
      await katachi.start();
      await use(katachi);
    } finally {
      await katachi.stop();
    }
    if (testInfo.status !== "passed") await testInfo.attach("katachi.log", { body: katachi.log });
  },

  baseURL: async ({ katachi }, use) => {
    await use(katachi.url);
  },

  signIn: async ({ context, katachi }, use) => {
    await use(async (role = "admin") => {
      const code = katachi.isDemo ? "" : (new URL(katachi.setUpLink).searchParams.get("code") ?? "");
      const form = { role, code, ...ADMIN, again: ADMIN.password };
      const path = katachi.isDemo ? "/session/demo" : "/session/welcome";
      const response = await context.request.post(path, { form, maxRedirects: 0 });
      expect(response.headers().location).toBe("/");
    });
  },

  tolerate: [
    async ({ context }, use) => {
      const complaints: string[] = [];
      const tolerated: RegExp[] = [];
      // Chromium reports a breach of the security policy as an error, and Leptos a hydration
      // mismatch as a warning or a panic.
      context.on("console", (message) => {
        if (["error", "warning"].includes(message.type())) complaints.push(message.text());
      });
      context.on("weberror", (error) => complaints.push(String(error.error())));
      await use((message) => tolerated.push(message));
      expect(complaints.filter((text) => !tolerated.some((message) => message.test(text)))).toEqual([]);
    },
    { auto: true },
  ],
});

/** Waits until the page responds to input. */
export async function hydrated(page: Page): Promise<void> {
  await expect(page.locator("html")).toHaveAttribute("data-hydrated");
}

/** Loads a page from the server and waits until it responds. Returns its HTTP status. */
export async function open(page: Page, path: string): Promise<number | undefined> {
  const response = await page.goto(path);
  await hydrated(page);
  return response?.status();
}
