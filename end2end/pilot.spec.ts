import { readFile } from "node:fs/promises";

import { expect, hydrated, open, test } from "./support/fixtures";
import { articles, button, confirm, expectRunState, jsonLines, link, section, upload } from "./support/steps";

test.use({
  sandbox: { arguments: ["--fault", "grammar-timeout=26", "--fault", "filtered=1", "--job-seconds", "20"] },
});

test("the published pilot ends with 1,000 usable outputs", async ({ page, katachi, signIn, tolerate }) => {
  await signIn();

  await test.step("import", async () => {
    await open(page, "/");
    await expect(link(page, "Import articles")).toBeVisible();
    await upload(page, jsonLines(articles(1000)));
  });

  await test.step("launch as a batch", async () => {
    await link(page, "Overview").click();
    await link(page.getByRole("article", { name: "summary" }), "Run").click();
    await expect(page.getByRole("heading", { name: "Plan for 1,000 articles" })).toBeVisible();
    await page.getByRole("radio", { name: /^Batch/ }).check();
    await button(page, "Launch").click();
    await expect(section(page, "Batch jobs")).toContainText("Submitted");
  });

  await test.step("reload, then lose the server", async () => {
    await page.reload();
    await hydrated(page);
    await expectRunState(page, "Running");

    tolerate(/net::ERR_/);
    await katachi.crash();
    await expect(page.getByText("Reconnecting to the server")).toBeVisible();
    await katachi.restart();
    await expect(page.getByText("Reconnecting to the server")).toBeHidden();
  });

  await test.step("only the failures were sent again", async () => {
    await expectRunState(page, "Finished");
    await expect(section(page, "Progress")).toContainText("Usable 1,000");
    const failures = section(page, "Failures by cause").locator("tbody tr");
    await expect(failures).toHaveCount(2);
    await expect(failures.filter({ hasText: "Transient error" }).getByRole("cell").nth(2)).toHaveText("26");
    await expect(failures.filter({ hasText: "Refused or filtered" }).getByRole("cell").nth(2)).toHaveText("1");

    await link(page, "Transient error").click();
    await expect(link(section(page, "Items"), "2 attempts")).toHaveCount(26);
    await link(page, "2 attempts").first().click();
    const attempts = page.getByRole("dialog", { name: "Attempts" });
    await expect(attempts).toContainText(/Attempt 1.*Transient error.*grammar.*Attempt 2.*Usable.*summary_ja/is);
    await page.keyboard.press("Escape");
    await expect(page).not.toHaveURL(/item=/);
  });

  await test.step("export", async () => {
    const download = page.waitForEvent("download");
    await confirm(page, "Export");
    const text = await readFile(await (await download).path(), "utf8");
    const lines = text.trimEnd().split("\n").map((line) => JSON.parse(line) as { id: string; status: string });
    expect(new Set(lines.filter((line) => line.status === "usable").map((line) => line.id)).size).toBe(1000);
  });

  await test.step("read both languages side by side", async () => {
    await section(page, "Items").getByRole("link", { name: /運用ノート/ }).first().click();
    await expect(section(page, "Article")).toContainText("キューの再試行");
    const rows = section(page, "Outputs").locator(".pair");
    await expect(rows.locator("dt")).toHaveText(["summary", "detail"]);
    for (const row of await rows.all()) {
      const [japanese, english] = [row.locator("[lang=ja]"), row.locator("[lang=en]")];
      await expect(japanese).toHaveText(/\p{Script=Hiragana}/u);
      await expect(english).toHaveText(/[a-z]+ [a-z]+/);
      const [left, right] = [await japanese.boundingBox(), await english.boundingBox()];
      expect(left?.y).toBe(right?.y);
      expect(left?.x).toBeLessThan(right?.x ?? 0);
    }
  });
});
