import { readFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";

import { expect, open, test } from "./support/fixtures";
import { articles, button, chooseFile, confirm, jsonLines, link, upload } from "./support/steps";

test.use({ sandbox: { arguments: [] } });

test.beforeEach(({ signIn }) => signIn());

test("an import names what it rejected and skipped, and keeps the rest", async ({ page }) => {
  const draft = { id: "d", title: "下書き", body: "未完", draft: true };
  await open(page, "/import");
  await chooseFile(page, gzipSync(`${jsonLines([...articles(2), draft])}{"id": \n`), "記事.jsonl.gz");
  await button(page, "Import").click();
  const report = page.getByRole("status").filter({ hasText: "added" });
  await expect(report).toContainText("2 added, 0 updated, 0 unchanged, 1 rejected");
  await expect(report).toContainText("Skipped: drafts 1");
  await expect(report.getByRole("cell").first()).toHaveText("記事.jsonl.gz, line 4");
});

test("a column that does not map itself is mapped in the preview, where text stays text", async ({ page }) => {
  const hostile = "<b id=planted>原稿";
  await open(page, "/import");
  await chooseFile(page, `記事ID,タイトル,${hostile}\n7,${hostile},本文です。\n`, "記事.csv");
  await expect(page.getByRole("alert")).toContainText("cannot be read");
  await expect(button(page, "Import")).toBeDisabled();

  await page.locator('[name="map.body"]').selectOption({ label: hostile });
  await expect(page.getByRole("table", { name: "Preview" })).toContainText(`${hostile}7本文です。`);
  await expect(page.locator('[name="map.title"] :checked')).toHaveText("Automatic: タイトル");
  await expect(page.locator("#planted")).toHaveCount(0);
  await button(page, "Import").click();
  await link(page, "Show all articles").click();
  await expect(link(page, hostile)).toBeVisible();
});

test("existing outputs come in, and go out as CSV with their articles", async ({ page }) => {
  await upload(page, jsonLines(articles(2)));
  await link(page, "Import articles").click();
  await page.getByLabel("The file holds").selectOption("summary");
  await chooseFile(page, "id,要約\nnotes/1,=古い要約\n", "old.csv");
  await page.locator('[name="map.summary_ja"]').selectOption({ label: "要約" });
  await expect(page.getByRole("table", { name: "Preview" })).toContainText("=古い要約");
  await button(page, "Import").click();
  await expect(page.getByText("1 added")).toBeVisible();

  await link(page, "Overview").click();
  await button(page, "Export").click();
  await page.getByLabel("Format").selectOption("csv");
  await page.getByLabel("Include the articles").check();
  const downloading = page.waitForEvent("download");
  await button(page.getByRole("dialog"), "Export").click();
  const download = await downloading;
  expect(download.suggestedFilename()).toBe("summary-published.csv");
  expect(await readFile(await download.path(), "utf8")).toMatch(/^\ufeff"id",.*'=古い要約.*キューの再試行/s);
});

test("an article is withdrawn and brought back", async ({ page }) => {
  await upload(page, jsonLines(articles(2)));
  await link(page, "運用ノート 1").click();
  await confirm(page, "Withdraw");
  await expect(page.getByText("This article is withdrawn")).toBeVisible();
  await open(page, "/articles");
  await expect(page.locator("tbody tr")).toHaveText([/運用ノート 2/]);

  await open(page, "/articles/notes%2F1");
  await button(page, "Bring back").click();
  await expect(button(page, "Withdraw")).toBeVisible();
  await open(page, "/articles");
  await expect(page.locator("tbody tr")).toHaveCount(2);
});

test("with both switches on, a new article is published and the backlog is left alone", async ({ page }) => {
  await upload(page, jsonLines(articles(2)));
  await open(page, "/settings/automation");
  const summary = page.getByRole("article", { name: "summary" });
  await expect(summary.getByRole("status")).toHaveText("Off");
  for (const box of await summary.getByRole("checkbox").all()) await box.check();
  await summary.getByLabel("Daily cap").fill("１.５");
  await button(summary, "Save").click();
  await expect(summary.getByRole("status")).toHaveText("Runs and publishes automatically");
  await expect(summary).toContainText("$0.00 / $1.50");

  await upload(page, jsonLines(articles(3)));
  const feed = async (): Promise<unknown> => (await page.request.get("/api/v1/tasks/summary/changes")).json();
  await expect.poll(feed).toMatchObject({ changes: [{ id: "notes/3", change: "published" }] });
  await open(page, "/settings/automation");
  await expect(link(summary, "#1 · Finished")).toBeVisible();
});

test("saving an old tab leaves a cap that someone has lowered since", async ({ page }) => {
  await open(page, "/settings/automation");
  await expect(await page.request.patch("/api/v1/tasks/summary/automation", { data: { daily_cap_usd: 1 } })).toBeOK();

  const summary = page.getByRole("article", { name: "summary" });
  await summary.getByRole("checkbox").first().check();
  await button(summary, "Save").click();
  await expect(summary.getByRole("status")).toHaveText("Runs automatically, and waits for review");
  await expect(summary).toContainText("$0.00 / $1.00");
});
