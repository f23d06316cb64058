import { expect, open, test } from "./support/fixtures";
import { articles, button, jsonLines, link, section, upload } from "./support/steps";

test.use({ sandbox: { arguments: [] } });

test.beforeEach(({ signIn }) => signIn());

test("search, filters and paging live in the URL", async ({ page }) => {
  await upload(page, jsonLines(articles(120)));
  const rows = page.getByRole("table", { name: "Articles" }).locator("tbody tr");
  await expect(rows).toHaveCount(50);

  await link(page, "#queues").first().click();
  await expect(page.getByLabel("Tag")).toHaveValue("queues");
  await link(page, "Next page").click();
  await expect(rows).toHaveCount(10);
  await open(page, page.url());
  await expect(rows).toHaveCount(10);

  await page.getByLabel("Search").fill("第77回");
  await page.keyboard.press("Enter");
  await expect(rows).toHaveText([/運用ノート 77/]);
  await page.getByLabel("Search").fill("100%25");
  await button(page, "Search").click();
  await expect(page.getByText("No article matches")).toBeVisible();
  await open(page, page.url());
  await expect(page.getByLabel("Search")).toHaveValue("100%25");
});

test("every id has a page, by link and by reload", async ({ page }) => {
  const ids = ["2024/01/a.b.html", "日本語 と 空白", "..", "a/../b", "50%20off", "back\\slash", "q?x=1#y+z", "-"];
  await upload(page, jsonLines(ids.map((id, index) => ({ id, title: `Title ${index}`, body: "Body" }))));
  for (const [index, id] of ids.entries()) {
    await link(page, `Title ${index}`).click();
    await expect(page.locator(".page-header .mono")).toHaveText(id);
    await open(page, page.url());
    await expect(page.locator(".page-header .mono")).toHaveText(id);
    await link(page.getByRole("main"), "Articles").click();
  }
});

test("an article's text stays text, and times are in the reader's zone", async ({ page }) => {
  const title = "</title><b id=planted>{n} & co";
  const url = "javascript:void(0)";
  const body = "<b id=planted onclick=void(0)>bold</b>";
  await upload(page, jsonLines([{ id: "a", title, url, body, published_at: "2024-03-31T20:00:00Z" }]));
  await open(page, "/articles/a");
  await expect(page).toHaveTitle(`${title} · Katachi`);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(title);
  await expect(section(page, "Article")).toContainText("bold");
  await expect(page.locator("#planted, [onclick], [href^=javascript]")).toHaveCount(0);
  await expect(page.locator("time")).toHaveText("2024-04-01");

  const html = await (await page.request.get("/articles/a")).text();
  expect(html).toContain("<title>&lt;/title>&lt;b id=planted>{n} &amp; co · Katachi</title>");
});

test("an article shows every task's output, and their history", async ({ page, katachi }) => {
  await upload(page, jsonLines(articles(1)));
  for (const task of ["evaluation", "tags", "summary"]) await katachi.command("run", task, "--yes");
  await katachi.command("publish", "3", "--yes");
  await upload(page, jsonLines([{ ...articles(1)[0], body: "本文を全面的に書き直しました。" }]));
  await katachi.command("run", "summary", "--yes");

  await link(page, "運用ノート 1").click();
  await link(page, "summary").click();
  const history = page.getByRole("table", { name: "History" }).locator("tbody tr");
  await expect(history).toHaveText([/Not published.*#4/, /Published.*Stale.*#3/]);
  await history.last().getByRole("link").first().click();
  await expect(page.locator(".outputs > .meta")).toContainText("Stale");

  await link(page, "evaluation").click();
  await expect(page.locator(".output .figure").first()).toHaveText(/^\d$/);
  await link(page, "tags").click();
  await expect(page.locator(".output li").first()).toBeVisible();
});

test.describe("when a reply had to be repaired", () => {
  test.use({ sandbox: { arguments: ["--fault", "overlong"] } });

  test("its flag is shown in the reader's language, and marks the field", async ({ page, katachi }) => {
    await upload(page, jsonLines(articles(1)));
    await katachi.command("run", "summary", "--yes");
    await link(page, "運用ノート 1").click();
    const flag = page.locator(".output .notice-title").first();
    await expect(flag).toContainText(/(summary|detail)_(ja|en)/);
    await expect(page.locator(".pair mark").first()).toBeVisible();

    await expect(flag).not.toContainText(/\p{Script=Han}/u);
    await button(page, "日本語").click();
    await expect(flag).toContainText(/\p{Script=Han}/u);
  });
});
