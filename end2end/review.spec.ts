import { AxeBuilder } from "@axe-core/playwright";
import type { APIRequestContext, Locator, Page } from "@playwright/test";

import { expect, hydrated, open, test } from "./support/fixtures";
import { articles, button, confirm, jsonLines, link, section } from "./support/steps";

test.use({ sandbox: { arguments: [] } });

test.beforeEach(async ({ signIn }) => {
  await signIn();
});

test("an editor clears 20 outputs without the mouse", async ({ page, katachi, context }) => {
  await prepare(context.request, 20);
  await open(page, "/review");
  await expect(card(page)).toBeVisible();

  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keys" })).toContainText("Reject with a reason");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
  await page.keyboard.press("f");
  await expect(card(page)).toContainText(/“\d+” is in the article/);

  for (const key of ["a", "s"]) {
    const first = await movesOn(page, key);
    await movesOn(page, "u");
    await expect(card(page)).toHaveAttribute("data-output", first);
  }

  await page.keyboard.press("r");
  await expect(page.getByRole("dialog")).toBeVisible();
  await page.keyboard.type("1Not what it says");
  await movesOn(page, "Enter");

  await page.keyboard.press("e");
  await expect(page.getByLabel("summary_ja")).toBeFocused();
  await page.keyboard.insertText("追記です。");
  await page.keyboard.press("Control+Enter");
  await expect(page.getByText("Should summary_en change too?")).toBeVisible();
  await expect(page.getByLabel("summary_en")).toBeFocused();
  await movesOn(page, "Control+Enter");

  await page.keyboard.press("g");
  await expect(page.getByLabel("Note to the model")).toBeFocused();
  await page.keyboard.type("Shorter, please");
  await movesOn(page, "Enter");
  await context.request.get("/api/v1/runs/2/events");

  // The other 17, and the one that was regenerated.
  for (let left = 18; left > 0; left--) await movesOn(page, "a");
  await expect(page.getByText("Nothing left to read")).toBeVisible();
  await expect.poll(async () => (await katachi.command("export", "summary")).match(/\n/g)?.length).toBe(19);

  await open(page, "/review/feedback");
  await expect(page.locator("ins")).toHaveText("追記です。");
  await expect(section(page, "Rejections and corrections of v1")).toContainText(/Shorter, please.*Not what it says/);
});

test("composing Japanese triggers no shortcut, and the draft survives a reload", async ({ page, context }) => {
  await prepare(context.request, 2);
  await open(page, "/review");
  await expect(card(page)).toBeVisible();
  await page.keyboard.press("e");
  const summary = page.getByLabel("summary_ja");
  await expect(summary).toBeFocused();
  await page.keyboard.press("Control+a");

  const browser = await context.newCDPSession(page);
  await browser.send("Input.imeSetComposition", { text: "よしのや", selectionStart: 4, selectionEnd: 4 });
  for (const [key, modifiers] of [["a", 0], ["Escape", 0], ["Enter", 2], ["Enter", 2]] as const) {
    await browser.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key, modifiers });
  }
  await browser.send("Input.insertText", { text: "𠮷野家の要約です。" });
  // Safari sends the key that ends a composition after its end.
  await browser.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Escape", windowsVirtualKeyCode: 229 });
  await expect(summary).toHaveValue("𠮷野家の要約です。");
  await expect(card(page)).toContainText("9 / 160");
  await expect(page.getByText("You changed only one language")).toBeHidden();

  await page.reload();
  await hydrated(page);
  await expect(summary).toHaveValue("𠮷野家の要約です。");
  await summary.fill("あ".repeat(163));
  await expect(card(page)).toContainText("3 too many");
  await expect(page.getByRole("alert").filter({ hasText: "cannot be saved" })).toContainText("163 characters");
  expect(await (await context.request.get("/api/v1/outputs?status=unread")).json()).toHaveProperty("items.length", 2);
});

test("two editors work at once and never get the same output", async ({ page, context, browser, katachi }) => {
  await prepare(context.request, 16);
  const invitation = /http\S+/.exec(await katachi.command("user", "add", "second", "--role", "editor"))?.[0] ?? "";
  const other = await browser.newPage({ baseURL: katachi.url });
  const password = "another long password";
  const form = { code: new URL(invitation).searchParams.get("code") ?? "", password, again: password };
  await other.request.post("/session/welcome", { form });

  const work = async (editor: Page) => {
    await open(editor, "/review");
    const seen = [];
    for (let turn = 0; turn < 4; turn++) seen.push(await movesOn(editor, "a"));
    return seen;
  };
  expect(new Set((await Promise.all([work(page), work(other)])).flat()).size).toBe(8);
  await expect.poll(async () => (await katachi.command("export", "summary")).match(/\n/g)?.length).toBe(8);

  await open(other, `/review?output=${(await card(page).getAttribute("data-output")) ?? ""}`);
  await expect(card(other)).toContainText("admin is reviewing this output.");
  await other.keyboard.press("a");
  await expect(other.getByText("was not saved")).toBeVisible();
  await other.close();
});

test("publishing and undoing restore the exact earlier export", async ({ page, context, katachi }) => {
  await prepare(context.request, 6);
  await katachi.command("publish", "1", "--yes");
  await katachi.command("run", "summary", "--all", "--yes");
  await open(page, "/review");
  await expect(card(page)).toBeVisible();
  await page.keyboard.press("d");
  await expect(card(page)).toContainText("It is the same as the published output.");
  await movesOn(page, "a");
  await expect(page.getByText(/^Approved: /)).toBeVisible();
  const before = await katachi.command("export", "summary");

  await open(page, "/runs/2");
  await expect(section(page, "Sign-off")).toContainText("5 of the sample are still unread.");
  await confirm(page, "Publish");
  await expect(page.getByText("Published 5 outputs.")).toBeVisible();
  expect(await katachi.command("export", "summary")).not.toBe(before);
  await confirm(page, "Undo publishing");
  await expect(page.getByText("Took back 5 outputs.")).toBeVisible();
  expect(await katachi.command("export", "summary")).toBe(before);
});

test("tags come from a picker and scores from buttons", async ({ page, context, katachi }) => {
  await prepare(context.request, 1, "tags");
  await katachi.command("run", "evaluation", "--yes");
  await open(page, "/review?task=tags");
  await button(page, "Edit").click();
  await expect(page.getByLabel("tags", { exact: true })).toBeFocused();
  await page.keyboard.press("Backspace");
  await page.keyboard.insertText("ｐｏｓｔｇｒｅｓ");
  await page.keyboard.press("Enter");
  await expectAccessible(page);
  await movesOn(page, "Control+Enter");
  expect(await katachi.command("export", "tags")).toContain('"PostgreSQL"]');

  await open(page, "/review?task=evaluation");
  await button(page, "Edit").click();
  await page.getByRole("radiogroup", { name: "depth.score" }).getByLabel("1").check();
  await expectAccessible(page);
  await movesOn(page, "Control+Enter");
  expect(JSON.parse(await katachi.command("export", "evaluation"))).toHaveProperty("output.depth.score", 1);
});

test("what an imported output lacks starts empty in the form", async ({ page, context: { request } }) => {
  const properties = {
    summary_ja: { type: "string" },
    minutes: { type: "integer" },
    grade: { type: "string", enum: ["a", "b", "c", "d", "e", "f", "g", "h"] },
  };
  const schema = JSON.stringify({ type: "object", properties, required: Object.keys(properties), additionalProperties: false });
  const { source } = (await (await request.get("/api/v1/tasks/summary")).json()) as { source: object };
  await expect(await request.post("/api/v1/tasks/graded/versions", { data: { source: { ...source, schema } } })).toBeOK();
  await request.post("/api/v1/articles/import", { data: jsonLines(articles(1)) });
  await request.post("/api/v1/articles/import?outputs=graded", { data: jsonLines([{ id: "notes/1", summary_ja: "古い要約です。" }]) });

  await open(page, "/review?output=1");
  await button(page, "Edit").click();
  await expect(page.getByLabel("minutes")).toHaveValue("");
  await expect(page.getByLabel("grade", { exact: true }).locator(":checked")).toHaveText("—");
});

test("changed checks flag stored outputs in place, and axe finds no serious violation", async ({ page, context }) => {
  await prepare(context.request, 3);
  await open(page, "/review/checks");
  await page.getByLabel("Glossary term 1").fill("手帳");
  await page.getByLabel("Spellings to flag, parted by | 1").fill("ノート");
  await button(page, "Save checks").click();
  await expect(page.getByText("3 outputs were judged again")).toBeVisible();
  await expectAccessible(page);

  await open(page, "/review?check=glossary");
  await card(page).locator("mark").click();
  await expect(card(page)).toContainText("“ノート” is in the article 1 time");
  for (const [key, colorScheme] of [["Shift", "dark"], ["e", "light"], ["r", "light"], ["?", "light"]] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.keyboard.press(key);
    await expectAccessible(page);
    await page.keyboard.press("Escape");
  }

  for (const path of ["/", "/review/outputs", "/review/feedback", "/runs/1"]) {
    await open(page, path);
    await expectAccessible(page);
  }
  await confirm(page, "Dismiss");
  await expect(section(page, "Sign-off")).toContainText("Glossary (dismissed)");
});

test.describe(() => {
  test.use({ sandbox: { arguments: ["--fault", "refused"] } });

  test("a failed regeneration is told until its article is seen to", async ({ page, context }) => {
    const old = { summary_ja: "古い要約です。", summary_en: "An old summary." };
    await context.request.post("/api/v1/articles/import", { data: jsonLines(articles(1)) });
    await context.request.post("/api/v1/articles/import?outputs=summary", { data: jsonLines([{ id: "notes/1", ...old }]) });
    await open(page, "/review?output=1");
    await button(page, "Regenerate").click();
    await page.getByLabel("Note to the model").fill("Shorter, please");
    await movesOn(page, "Enter");
    await context.request.get("/api/v1/runs/1/events");

    const notice = page.getByRole("status").filter({ hasText: "1 regeneration failed" });
    await link(page, "Overview").click();
    await expect(section(page, "Waiting for you")).toContainText(/1 regeneration failed.*Refused or filtered/);
    await link(notice, "運用ノート 1").click();
    await expect(card(page)).toContainText(old.summary_ja);
    await expect(notice).toBeVisible();
    await movesOn(page, "a");
    await expect(notice).toBeHidden();
  });
});

/** Imports articles, and runs a task over them. */
async function prepare(request: APIRequestContext, count: number, task = "summary"): Promise<void> {
  await request.post("/api/v1/articles/import", { data: jsonLines(articles(count)) });
  await request.post("/api/v1/runs", { data: { task } });
  await request.get("/api/v1/runs/1/events");
}

function card(page: Page): Locator {
  return page.locator("[data-output]");
}

/** Presses a key, waits for the output on show to go, and returns its number. */
async function movesOn(page: Page, key: string): Promise<string> {
  const output = (await card(page).getAttribute("data-output")) ?? "";
  await page.keyboard.press(key);
  await expect(page.locator(`[data-output="${output}"]`)).toHaveCount(0);
  return output;
}

async function expectAccessible(page: Page): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html).join(" ")}`), page.url()).toEqual([]);
}
