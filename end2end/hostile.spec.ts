import type { APIRequestContext, Page } from "@playwright/test";

import { expect, hydrated, open, test } from "./support/fixtures";
import { jsonLines } from "./support/steps";

/** Leaves an attribute, a script and a text area. Short, so the sandbox repeats it in its reply. */
const SHORT = `"'></script></textarea><x-evil a="{{7*7}}">&lt;`;
/** Also leaves a title and opens a comment, and then tries to run. */
const LONG = `</title>${SHORT}<img src=x onerror="window.evil=1"><script>window.evil=1</script><!--<script>`;
const BODY = `[link](javascript:window.evil=1) ![image](/evil.png)\n\n\`\`\`\n${LONG}\n\`\`\`\n\n${LONG}`;
const encoded = encodeURIComponent(LONG);

/** Every page, with the hostile text that it must show, letter for letter. */
const PAGES: [path: string, shows?: string][] = [
  ["/"],
  ["/articles", LONG],
  [`/articles?q=${encoded}&tag=${encoded}&lang=${encoded}`, LONG],
  [`/articles/${encoded}`, LONG],
  ["/articles/short", SHORT],
  [`/runs/new?task=summary&all=on&tag=${encoded}&ids=${encoded}`, LONG],
  ["/studio", LONG],
  [`/studio/summary?edit=system&see=history&q=${encoded}`, LONG],
  ["/import"],
  ["/runs"],
  ["/runs/1", LONG],
  ["/runs/1?item=1", JSON.stringify(JSON.stringify(SHORT).slice(1, -1)).slice(1, -1)],
  ["/runs/1?item=2"],
  ["/review"],
  [`/review?task=${encoded}&output=2`],
  ["/review/outputs", LONG],
  ["/review/feedback", LONG],
  ["/review/checks", LONG],
  ["/experiments"],
  ["/experiments/new", SHORT],
  ["/experiments/1", SHORT],
  ["/experiments/1/blind", "<x-evil"],
  ["/settings"],
  ["/settings/models", SHORT],
  ["/settings/models?edit=hostile.model", SHORT],
  ["/settings/automation"],
  ["/settings/people"],
  ["/settings/tokens", SHORT],
  ["/settings/audit", LONG],
  [`/settings/audit?q=${encoded}&actor=${encoded}`, LONG],
  [`/settings/password?problem=${encoded}`],
  [`/welcome?code=${encoded}`],
  [`/sign-in?next=${encoded}&problem=${encoded}`, LONG],
];

test.use({ sandbox: { arguments: [] } });

test.beforeEach(async ({ context, signIn }) => {
  await signIn();
  await plantHostileText(context.request);
});

test.describe("as the server renders it", () => {
  test.use({ javaScriptEnabled: false });

  test("hostile text stays text on every page", async ({ page, tolerate }) => {
    tolerate(/was preloaded using link preload but not used/);
    for (const [path, shows] of PAGES) {
      expect((await page.goto(path))?.status(), path).toBe(200);
      await expectOnlyText(page, path, shows);
    }
  });
});

test("hostile text stays text on every page, hydrated and drawn by the browser", async ({ page }) => {
  for (const [path, shows] of PAGES) {
    await open(page, path);
    await expectOnlyText(page, path, shows);
  }

  for (const [path, shows] of PAGES) {
    await follow(page, "/runs");
    await follow(page, path);
    await expectOnlyText(page, path, shows);
  }
});

/** Puts it in a title, a body, a prompt and a model's reply, and wherever else people write. */
async function plantHostileText(request: APIRequestContext): Promise<void> {
  const get = async <T>(path: string): Promise<T> => (await request.get(`/api/v1/${path}`)).json() as Promise<T>;
  const post = async (path: string, data: unknown): Promise<void> => {
    const response = await request.post(`/api/v1/${path}`, { data });
    expect(response.ok(), await response.text()).toBe(true);
  };

  const articles = [
    { id: "short", title: SHORT, body: BODY, published_at: "2024-01-02" },
    { id: LONG, title: LONG, body: BODY, tags: [LONG], url: "javascript:window.evil=1", [LONG]: LONG },
  ];
  await post(`articles/import?name=${encoded}`, jsonLines(articles));

  const { source } = await get<{ source: object }>("tasks/summary");
  const prompt = { ...source, system: `{% raw %}${LONG}{% endraw %}`, references: { "notes.md": LONG } };
  await post("tasks/summary/versions", { source: prompt, note: LONG });
  const [model] = await get<object[]>("models");
  await post("models", { ...model, id: "hostile.model", name: SHORT });
  await post("tokens", { label: SHORT });

  await post("runs", { task: "summary" });
  await request.get("/api/v1/runs/1/events");
  const { outputs } = await get<{ outputs: { value: object }[] }>("articles/short");
  expect(Object.values(outputs[0]?.value ?? {}).join(), "the model's reply is hostile too").toContain(SHORT);

  await post("outputs/2/decisions", { action: { kind: "reject", reason: "other", note: LONG } });
  const checks = { style: { glossary: [{ term: LONG, avoid: [SHORT] }] } };
  expect((await request.put("/api/v1/tasks/summary/checks", { data: checks })).ok()).toBe(true);
  await post("tasks/other/versions", { source });
  await post("tasks/other/versions", { source: { ...source, user: "<title>B {{ article.title }}</title><body>B</body>" } });
  await post("experiments", { task: "other", baseline: { version: 1 }, candidate: { version: 2 }, save_set: SHORT });
  await expect.poll(async () => (await get<{ verdict: unknown }>("experiments/1")).verdict).not.toBeNull();
}

/** Goes there through the router, without loading a page from the server. */
async function follow(page: Page, path: string): Promise<void> {
  await page.evaluate((href) => {
    const link = Object.assign(document.createElement("a"), { href });
    document.body.append(link);
    link.click();
    link.remove();
  }, path);
  await page.waitForURL((url) => url.pathname === new URL(path, url).pathname);
  await hydrated(page);
  await expect(page.locator(".skeleton")).toHaveCount(0);
}

async function expectOnlyText(page: Page, path: string, shows = ""): Promise<void> {
  const text = (): Promise<string> =>
    page.locator("main").evaluate((main) => {
      const fields = main.querySelectorAll<HTMLInputElement>("input, textarea");
      return [main.textContent, ...Array.from(fields, (field) => field.value)].join("\n");
    });
  await expect.poll(text, { message: path }).toContain(shows);

  const markup = 'x-evil, [onerror], main img, main script:not([nonce]), [href^="javascript:" i]';
  await expect(page.locator(markup), path).toHaveCount(0);
  expect(await page.evaluate(() => "evil" in window), path).toBe(false);
  await expect(page, path).toHaveTitle(/ · Katachi$/);
}
