import { expect, open, test } from "./support/fixtures";
import { articles, button, chooseFile, expectRunState, jsonLines, link, section } from "./support/steps";

test.use({ sandbox: { arguments: [] }, locale: "ja-JP" });

test("the Overview leads a new installation to its first published output, in Japanese", async ({ page, signIn }) => {
  const guide = section(page, "はじめの手順");
  const takeStep = async (label: string) => {
    await link(page.getByRole("navigation"), "概要").click();
    await link(guide.locator("[aria-current=step]"), label).click();
  };
  await signIn();

  await test.step("what needs articles asks for them", async () => {
    for (const path of ["/runs/new?task=summary", "/experiments/new"]) {
      expect(await open(page, path)).toBe(200);
      await expect(link(page, "記事をインポート")).toBeVisible();
    }
  });

  await test.step("import", async () => {
    await takeStep("記事をインポート");
    await chooseFile(page, "ID,原稿\n1,本文です。\n", "記事.csv");
    await expect(page.getByRole("alert")).toContainText("body に対応する列がありません");
    await chooseFile(page, jsonLines([...articles(3), ...articles(1), { body: "本文" }]), "記事.jsonl");
    await button(page, "インポート").click();
    await expect(page.locator(".notice td.main")).toHaveText([/notes\/1 は.*重複しています/, "id がないか、空です"]);
  });

  await test.step("try the prompt", async () => {
    await takeStep("スタジオを開く");
    await button(page, "試す").click();
    await expect(page.locator(".call .meta")).toContainText("有効");
  });

  await test.step("run a pilot", async () => {
    await takeStep("見積もりを見る");
    await page.getByLabel("上限額").fill("0.001");
    await button(page, "開始する").click();
    await expect(page.getByText(/上限額を \$[\d.]+ 以上にする必要があります/)).toBeVisible();
    await takeStep("進み具合を見る");
    await button(page, "上限額を引き上げる").click();
    await page.getByRole("dialog").getByLabel("上限額").fill("5");
    await page.keyboard.press("Enter");
    await expectRunState(page, "完了");
  });

  await test.step("review and publish", async () => {
    await takeStep("レビューを始める");
    await button(page, "編集").click();
    await page.getByLabel("summary_ja").fill("あ".repeat(163));
    await expect(page.getByRole("alert").first()).toContainText("summary_ja が163文字あり、上限の160文字を超えています。");
    await button(page, "編集を破棄").click();
    await button(page, "承認").click();
    await expect(page.locator(".desk-bar")).toContainText("承認済み");
    await link(page, "概要").click();
    await expect(page.getByRole("article", { name: "summary" })).toContainText("公開済み 1");
    await expect(guide).toHaveCount(0);
  });
});
