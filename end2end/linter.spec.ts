import type { Page } from "@playwright/test";

import { expect, open, test } from "./support/fixtures";
import { button, link, section } from "./support/steps";
import { append, editor, expectSaved, findings, openStudio, replace, tab } from "./support/studio";

const TAGS = `{
  "type": "object",
  "description": "絵文字 🎌 の後でも位置はずれません",
  "properties": { "タグ": { "type": "array", "items": { "enum": ["a"], "type": "string" } } },
  "required": ["タグ"],
  "additionalProperties": False
}`;

test.beforeEach(({ signIn }) => signIn("editor"));

async function storedDraft(page: Page): Promise<Record<string, string>> {
  await expectSaved(page);
  const response = await page.request.get("/api/v1/tasks/summary/drafts/editor");
  return ((await response.json()) as { source: Record<string, string> }).source;
}

test("findings appear, and a fix applies and undoes, with the network cut off", async ({ context, page, tolerate }) => {
  await openStudio(page);
  tolerate(/ERR_INTERNET_DISCONNECTED/);
  await context.setOffline(true);
  const schema = editor(page, "schema.json");

  await replace(page, "schema.json", TAGS);
  await expect(findings(page).getByRole("status")).toHaveText("This schema cannot be used");
  await expect(schema.locator(".cm-lintRange-error")).toHaveText("False");
  await schema.locator(".cm-lintRange-error").hover();
  await page.locator(".cm-diagnosticAction").click();
  await expect(schema).toContainText('"additionalProperties": false');
  await expect(findings(page).getByRole("status")).toHaveText("Bedrock accepts it as written");

  const hollow = findings(page).getByRole("article", { name: "hollow-list" });
  await hollow.locator(".fix").click();
  await expect(hollow).toHaveCount(0);
  await expect(section(page, "What Bedrock receives")).toContainText('"minItems": 1');
  await button(findings(page), "Undo").click();
  await expect(schema).not.toContainText("minItems");
  await button(hollow, "hollow-list").click();
  await expect(page.locator(".rule")).toContainText("minItems");

  await expect(page.locator(".saving")).toContainText("Offline");
  await context.setOffline(false);
  expect((await storedDraft(page)).schema).toBe(TAGS.replace("False", "false"));
});

test("text typed without a connection is saved even after its page is left", async ({ context, page, tolerate }) => {
  await openStudio(page, "/studio/summary?edit=user");
  tolerate(/ERR_INTERNET_DISCONNECTED/);
  await context.setOffline(true);
  await append(page, "user.md", "Typed on a train.");
  await expect(page.locator(".saving")).toContainText("Offline");
  await link(page, "Overview").click();
  await expect(page.getByRole("alert")).toContainText("Cannot reach Katachi");
  await context.setOffline(false);
  const stored = async (): Promise<string> => (await page.request.get("/api/v1/tasks/summary/drafts/editor")).text();
  await expect.poll(stored).toContain("Typed on a train.");
});

test("the meters count, and the output mode decides what is refused", async ({ page }) => {
  await openStudio(page);
  const properties = Object.fromEntries(Array.from({ length: 13 }, (_, n) => [`f${n}`, { type: ["number", "null"] }]));
  await replace(page, "schema.json", JSON.stringify({ type: "object", properties, additionalProperties: false }));
  await expect(findings(page).locator(".gauge")).toHaveText(["Unions13 / 16", "Optional13 / 12"]);
  await expect(findings(page).getByRole("article", { name: "too-many-optional" })).toBeVisible();

  await tab(page, "Model");
  await page.getByLabel("Output mode").selectOption("prompt");
  await tab(page, "Schema");
  await expect(findings(page).getByRole("status")).toHaveText("Fit for the prompt");
});

test("Japanese composition is left alone until it is confirmed", async ({ context, page }) => {
  await openStudio(page);
  const ime = await context.newCDPSession(page);
  const compose = async (steps: string[]): Promise<void> => {
    for (const text of steps) {
      await ime.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
    }
  };

  // Outside a string, each step would be an error to underline.
  await replace(page, "schema.json", '{"type": "object", "properties": {}, "additionalProperties": false} ');
  await compose(["y", "よ", "ようやく", "要約"]);
  await expectSaved(page);
  await expect(findings(page).getByRole("article", { name: "invalid-json" })).toHaveCount(0);
  await compose(["要約文"]);
  await ime.send("Input.insertText", { text: "要約文" });
  await expect(findings(page).getByRole("article", { name: "invalid-json" })).toBeVisible();
  expect((await storedDraft(page)).schema).toMatch(/false\} 要約文$/);

  // The server's answer about this template arrives in the middle of a word.
  await tab(page, "User");
  await replace(page, "user.md", "{{ article.titel }} ");
  await compose(["k", "き", "きじ"]);
  await expect(page.getByRole("alert")).toContainText("titel");
  await compose(["きじを", "記事を"]);
  await ime.send("Input.insertText", { text: "記事を" });
  await expect(editor(page, "user.md").locator(".cm-lintRange-error").first()).toBeVisible();
  expect((await storedDraft(page)).user).toBe("{{ article.titel }} 記事を");
});

test("an editor changes fields without writing JSON", async ({ page }) => {
  await openStudio(page, "/studio/summary?edit=fields");
  await page.getByLabel("New field").fill("見出し");
  await page.getByLabel("What it should hold").fill('A "short" headline');
  await button(page, "Add field").click();
  const row = page.getByRole("group", { name: "見出し" });
  await row.getByLabel("Max. length").fill("３０");
  await row.getByLabel("Max. length").blur();
  await expect(section(page, "What Katachi checks afterwards")).toContainText("maxLength: 30");
  await row.getByLabel("Name").fill("summary_ja");
  await row.getByLabel("Name").blur();
  await expect(page.getByRole("alert")).toHaveText("Another field has that name.");
  await button(page.getByRole("group", { name: "detail_en" }), "Remove").click();

  const schema = JSON.parse((await storedDraft(page)).schema ?? "") as { properties: object; required: string[] };
  expect(schema.required).toEqual(["summary_ja", "summary_en", "detail_ja", "見出し"]);
  expect(schema.properties).toHaveProperty("見出し", { type: "string", description: 'A "short" headline', maxLength: 30 });
});

test("a template completes its variables and the columns of a reference", async ({ page }) => {
  await openStudio(page, "/studio/summary?edit=references&see=prompt");
  const upload = (buffer: Buffer): Promise<void> =>
    page.getByLabel("Add or replace files").setInputFiles({ name: "terms.csv", mimeType: "text/csv", buffer });
  await upload(Buffer.from([0x97, 0x70, 0x8c, 0xea]));
  await expect(page.getByRole("alert")).toContainText("CSV UTF-8");
  await upload(Buffer.from("\ufeffterm,reading\r\n形,かたち\r\n"));
  await expect(page.locator(".references .chip")).toHaveText(["references.terms", ".term", ".reading"]);

  await tab(page, "System");
  await append(page, "system.md", "{% for row in references.terms %}{{ ");
  await page.keyboard.type("row.rea");
  await page.getByRole("option", { name: "row.reading" }).click();
  await page.keyboard.insertText(" }}{% endfor %}");
  await expect(page.locator(".message").first()).toContainText("かたち");
});

test.describe("in Japanese", () => {
  test.use({ locale: "ja-JP" });

  test("the editor's own words are translated too", async ({ page }) => {
    await openStudio(page, "/studio/summary?edit=user");
    await editor(page, "user.md").press("ControlOrMeta+Shift+M");
    await expect(page.getByRole("listbox", { name: "検出結果" })).toHaveText("検出された問題はありません");
  });
});

test("lines that are typed at once change nothing else", async ({ page }) => {
  await openStudio(page, "/studio/summary?edit=system");
  await append(page, "system.md", "Be brief.\n");
  const before = (await storedDraft(page)).system;
  await append(page, "system.md", "\nBe kind.");
  await expect.poll(async () => (await storedDraft(page)).system).toBe(`${before}\nBe kind.`);
});

test("only the Studio downloads the editor, and without it the text area still saves", async ({ page, tolerate }) => {
  const asked: string[] = [];
  await page.route(/\/assets\/\w+\/(editor|linter)\./, (route) => (asked.push(route.request().url()), route.abort()));
  await open(page, "/");
  expect(asked).toEqual([]);

  tolerate(/ERR_FAILED/);
  await open(page, "/studio/summary?edit=system");
  await page.getByLabel("system.md").fill("Be brief.");
  expect((await storedDraft(page)).system).toBe("Be brief.");
  expect(asked).not.toEqual([]);
});
