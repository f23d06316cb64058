import type { Page } from "@playwright/test";

import { expect, open, test } from "./support/fixtures";
import { button, confirm, link, section } from "./support/steps";
import { append, editor, expectSaved, openStudio, replace, tab } from "./support/studio";

async function confirmWith(page: Page, name: string, label: string, text: string): Promise<void> {
  await button(page, name).click();
  await page.getByRole("dialog").getByLabel(label).fill(text);
  await button(page.getByRole("dialog"), name).click();
}

test("an editor's draft survives a reload, is returned, and becomes a version", async ({ page, signIn }) => {
  await signIn("editor");
  await openStudio(page, "/studio/summary?edit=user");
  await append(page, "user.md", "敬体で書いてください。");
  await expectSaved(page);
  await openStudio(page, "/studio/summary?edit=user");
  await expect(editor(page, "user.md")).toContainText("敬体で書いてください。");
  await expect(button(page, "Save version")).toHaveCount(0);
  await confirmWith(page, "Submit", "Note", "Polite form");
  await expect(page.getByText("waiting for a prompt engineer")).toBeVisible();

  const openWaiting = async (role: "editor" | "engineer"): Promise<void> => {
    await signIn(role);
    await open(page, "/");
    await link(section(page, "Drafts that wait for you"), "summary").click();
  };
  await openWaiting("engineer");
  await expect(page.getByRole("article", { name: "user.md" }).locator(".added")).toContainText("敬体");
  await confirmWith(page, "Return", "Reason", "Say who reads it");
  await expect(button(page, "Save version")).toBeDisabled();

  await openWaiting("editor");
  await expect(page.getByText("Say who reads it")).toBeVisible();
  await tab(page, "User");
  await append(page, "user.md", "読者は技術者です。");
  await confirm(page, "Submit");
  await expect(page.getByText("waiting for a prompt engineer")).toBeVisible();

  await openWaiting("engineer");
  await confirm(page, "Accept");
  await expect(page.locator(".page-header")).toContainText("Version 2, by editor");
  await expect(editor(page, "schema.json")).toContainText("summary_ja");
  await expect(page.getByRole("table", { name: "Versions" })).toContainText("Polite form");
  await expect(page.locator(".diff .added")).toContainText("敬体で書いてください。読者は技術者です。");

  await confirm(page, "Restore");
  await expectSaved(page);
  await confirmWith(page, "Save version", "Note", "Back again");
  await expect(page.locator(".page-header")).toContainText("Version 3, by engineer");
  await page.getByLabel("From v1").check();
  await expect(page.getByText("Nothing differs.")).toBeVisible();
});

test("when two people edit, both texts are kept until one of them chooses", async ({ page, signIn }) => {
  await signIn("engineer");
  await openStudio(page, "/studio/summary?edit=user");
  await append(page, "user.md", "Mine.");
  await expectSaved(page);

  const { source } = (await (await page.request.get("/api/v1/tasks/summary")).json()) as { source: { user: string } };
  const data = { source: { ...source, system: "Their system prompt.", user: `${source.user}Theirs.` } };
  await expect(await page.request.post("/api/v1/tasks/summary/versions", { data })).toBeOK();
  await append(page, "user.md", " All mine.");
  await expect(page.getByText("Version 2 was saved after this draft began")).toBeVisible();
  await link(page, "See what changed").click();
  await expect(page.getByRole("article", { name: "user.md" })).toContainText("Theirs.");

  await button(page, "Merge").click();
  await expect(editor(page, "user.md")).toContainText(/Mine\. All mine\.=======Theirs\./);
  await expect(page.getByRole("alert")).toContainText("two edits clash here");
  await replace(page, "user.md", `${source.user}Ours.`);
  await confirm(page, "Save version");
  await expect(page.locator(".page-header")).toContainText("Version 3");
  const saved: unknown = await (await page.request.get("/api/v1/tasks/summary")).json();
  expect(saved).toMatchObject({ source: { system: "Their system prompt.", user: `${source.user}Ours.` } });
});

test("a second tab overwrites nothing unasked, and leaving the page saves", async ({ context, page, signIn, tolerate }) => {
  await signIn("editor");
  const other = await context.newPage();
  for (const each of [page, other]) await openStudio(each, "/studio/summary?edit=user");
  await append(other, "user.md", "From the other tab.");
  await expectSaved(other);

  tolerate(/status of 4/);
  await append(page, "user.md", "From this tab.");
  await expect(page.getByRole("alert")).toContainText("You changed this draft in another tab");
  await button(page, "Keep this one").click();
  await expectSaved(page);

  await append(page, "user.md", " And a last word.");
  await link(page, "Overview").click();
  const stored = async (): Promise<string> => (await page.request.get("/api/v1/tasks/summary/drafts/editor")).text();
  await expect.poll(stored).toContain("From this tab. And a last word.");
});

test("a new task shows its prompt and requests, and what its model refuses", async ({ page, signIn }) => {
  await signIn("engineer");
  await open(page, "/studio");
  await confirmWith(page, "New task", "Name", "見出し");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("見出し");

  await tab(page, "Prompt");
  await expect(page.getByText(/About [\d,]+ input tokens/)).toBeVisible();
  await expect(page.getByText("Cache boundary")).toBeVisible();
  const articles = page.getByRole("combobox", { name: "Article" });
  await articles.selectOption({ index: 3 });
  const title = await articles.getByRole("option").nth(3).innerText();
  await expect(page.locator(".message").last()).toContainText(title);

  await tab(page, "Request");
  const forms = { InvokeModel: "anthropic_version", Converse: "inferenceConfig", "Batch line": "recordId" };
  for (const [form, key] of Object.entries(forms)) {
    await tab(page, form);
    await expect(page.locator(".results .code").first()).toContainText(key);
  }

  await tab(page, "Model");
  await page.getByLabel("Temperature").fill("0.5");
  await page.getByLabel("Thinking").selectOption("Yes");
  await expect(page.getByRole("alert")).toContainText("temperature");
  await page.getByLabel("Thinking").selectOption("Default");
  await confirm(page, "Save version");
  await expect(page.locator(".page-header")).toContainText("Version 1, by engineer");
});

test("a try-out streams, is judged and priced, and stops at the budget", async ({ page, signIn, tolerate }) => {
  await signIn();
  await openStudio(page, "/studio/summary?see=try");
  const choices = page.getByRole("group", { name: "Articles" }).getByRole("checkbox");
  await expect(choices.first()).toBeChecked();
  await choices.nth(1).check();

  const texts = await page.evaluateHandle(() => {
    const seen = new Set<string | undefined>();
    const note = (): unknown => seen.add(document.querySelector(".call:has([data-tone=active]) code")?.textContent);
    new MutationObserver(note).observe(document.body, { subtree: true, childList: true, characterData: true });
    return seen;
  });
  await button(page, "Try it").click();
  const figures = /Usable[\d,]+ in, [\d,]+ out\$0\.00\d\d\d+\.\d s/;
  await expect(page.locator(".call .meta")).toHaveText([figures, figures]);
  expect(await texts.evaluate((seen) => [...seen].some((text) => text?.startsWith("{") && !text.endsWith("}")))).toBe(true);

  await link(page.locator(".page-header"), "Studio").click();
  await expect(section(page, "Daily budget")).toContainText(/used \$0\.0\d+ of your \$5\.00/);
  await confirmWith(page, "Change the budget", "US dollars a day", "0.01");
  await expect(section(page, "Daily budget")).toContainText("of your $0.01");
  await openStudio(page, "/studio/summary?see=try");
  tolerate(/status of 409/);
  await button(page, "Try it").click();
  await expect(page.getByRole("alert")).toContainText("This could cost up to");
  await expect(page.locator(".call")).toHaveCount(0);
});

test("hostile text stays text in editors, findings, prompts and diffs", async ({ page, signIn }) => {
  const hostile = '</textarea><x-evil onclick="evil()">`<x-evil>`';
  await signIn("editor");
  await openStudio(page);
  const schema = { type: "object", properties: { [hostile]: { type: "string" } }, required: [hostile] };
  await replace(page, "schema.json", JSON.stringify(schema));
  await tab(page, "System");
  await replace(page, "system.md", hostile);
  await expectSaved(page);
  for (const see of ["lowered", "prompt", "request", "changes"]) {
    await openStudio(page, `/studio/summary?edit=fields&see=${see}`);
    await expect(page.locator(".results")).toContainText("</textarea><x-evil");
    await expect(page.locator(".findings")).toContainText("<x-evil");
    await expect(page.locator("x-evil")).toHaveCount(0);
  }
});
