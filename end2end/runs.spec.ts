import { expect, open, test } from "./support/fixtures";
import { articles, button, confirm, expectRunState, jsonLines, link, section, upload } from "./support/steps";

test.use({ sandbox: { arguments: ["--job-seconds", "10"] } });

test.beforeEach(async ({ page, signIn }) => {
  await signIn();
  await upload(page, jsonLines(articles(130)));
});

test("the selection lives in the URL, and the plan follows it", async ({ page }) => {
  const plan = (count: string) => page.getByRole("heading", { name: `Plan for ${count}` });
  await open(page, "/runs/new");
  await page.getByLabel("Task").selectOption("summary");
  await expect(plan("130 articles")).toBeVisible();
  await expect(page.getByRole("radio", { name: /^Batch/ })).toBeChecked();

  await page.getByRole("textbox", { name: "Tag" }).fill("queues");
  await page.keyboard.press("Enter");
  await expect(plan("65 articles")).toBeVisible();
  await expect(page.getByRole("radio", { name: /at least 100 records/ })).toBeDisabled();
  await expect(page.getByRole("radio", { name: /Recommended/ })).toBeChecked();

  await page.goBack();
  await expect(plan("130 articles")).toBeVisible();
  await expect(page.getByRole("textbox", { name: "Tag" })).toHaveValue("");
  await expect(page.getByRole("radio", { name: /^Batch/ })).toBeChecked();

  await page.getByLabel("Only these ids").fill("notes/1\n notes/2 \n");
  await page.keyboard.press("Tab");
  await expect(plan("2 articles")).toBeVisible();
  await open(page, page.url());
  await expect(plan("2 articles")).toBeVisible();
  await expect(page.getByLabel("Only these ids")).toHaveValue(/notes\/2/);

  await open(page, "/runs/new?task=summary&tag=unused");
  await expect(page.getByText("Nothing is due")).toBeVisible();
});

test("a mistyped count or cap launches nothing", async ({ page }) => {
  await open(page, "/runs/new?task=summary&pick=newest");
  await page.getByLabel("How many").fill("ten");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("How many");
  await expect(button(page, "Launch")).toHaveCount(0);

  await page.getByLabel("How many").fill("１０");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Plan for 10 articles" })).toBeVisible();
  await page.getByLabel("Cap in US dollars").fill("five");
  await button(page, "Launch").click();
  await expect(page.getByRole("alert")).toContainText("Cap in US dollars");

  await link(page.getByRole("navigation"), "Runs").click();
  await expect(page.getByText("Nothing has run yet")).toBeVisible();
});

test("a pilot stops at its cap, goes on when that is raised, and leads to the rest", async ({ page }) => {
  await open(page, "/runs/new?task=summary&pick=newest&count=20");
  await page.getByLabel("Cap in US dollars").fill("0.04");
  await button(page, "Launch").click();
  await expect(page.getByText("Paused at the cap")).toBeVisible();
  await expect(section(page, "Progress")).toContainText("Cap $0.04");

  await button(page, "Raise cap").click();
  await page.getByRole("dialog").getByLabel("Cap in US dollars").fill("5");
  await page.keyboard.press("Enter");
  await expectRunState(page, "Finished");
  await expect(section(page, "Progress")).toContainText("Usable 20");

  await link(page, "Run the rest").click();
  await expect(page.getByRole("heading", { name: "Plan for 110 articles" })).toBeVisible();
});

test("a run can be paused, resumed and cancelled", async ({ page }) => {
  await open(page, "/runs/new?task=summary&route=batch");
  await button(page, "Launch").click();
  await button(page, "Pause").click();
  await expectRunState(page, "Paused");
  await expect(page.getByText("Paused on request")).toBeVisible();

  await button(page, "Resume").click();
  await expectRunState(page, "Running");
  await confirm(page, "Cancel run");
  await expectRunState(page, "Cancelled");
  await expect(section(page, "Progress")).toContainText("Pending 0");
});

test.describe("when the model refuses", () => {
  test.use({ sandbox: { arguments: ["--fault", "refused"] } });

  test("the failed item can be tried again", async ({ page }) => {
    await open(page, "/runs/new?task=summary&ids=notes%2F1");
    await button(page, "Launch").click();
    await expectRunState(page, "Finished");
    await expect(section(page, "Progress")).toContainText("Failed 1");
    await expect(link(page, "2 attempts")).toBeVisible();

    await button(page, "Retry failed").click();
    await expect(link(page, "4 attempts")).toBeVisible();
  });
});
