import { expect, open, test } from "./support/fixtures";
import { button, confirm, expectRunState, jsonLines, link, section } from "./support/steps";
import { expectSaved, openStudio, replace } from "./support/studio";

test("from an edited prompt, through an experiment and blind votes, to a launch", async ({ page, signIn }) => {
  await signIn();
  // The sandbox puts the title in its summary, so this makes the candidate's outputs recognisable.
  await openStudio(page, "/studio/summary?edit=user");
  await replace(page, "user.md", "<title>改訂版 {{ article.title }}</title>\n<body>{{ article.body }}</body>");
  await expectSaved(page);
  await confirm(page, "Save version");
  await expect(page.locator(".page-header")).toContainText("Version 2");
  await open(page, "/runs/new?task=summary");
  await expect(page.getByText("No experiment has judged v2.")).toBeVisible();

  await link(page, "New experiment").click();
  await page.getByLabel("Sample size").fill("20");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Plan for 20 articles" })).toBeVisible();
  await button(page, "Launch experiment").click();
  await expect(section(page, "Verdict")).toContainText("Different", { timeout: 100_000 });
  await section(page, "Changed most").locator("summary").first().click();
  await expect(section(page, "Changed most").locator("ins").first()).toBeVisible();

  await link(section(page, "Runs"), "#3 summary").click();
  await expect(page.getByText("This run is one arm of experiment #1")).toBeVisible();
  await expect(section(page, "Sign-off")).toHaveCount(0);
  await link(page, "See the experiment").click();

  await link(page, "Vote on pairs").click();
  for (let left = 20; left > 0; left--) {
    await expect(page.getByText(new RegExp(`^${left} pairs? left`))).toBeVisible();
    const candidateIsLeft = (await section(page, "Left").innerText()).includes("改訂版");
    await page.keyboard.press(candidateIsLeft ? "ArrowLeft" : "ArrowRight");
  }
  await expect(page.getByText("No pair is left")).toBeVisible();

  await link(page, "See the verdict").click();
  await expect(section(page, "Verdict")).toContainText("Better");
  await expect(section(page, "Blind preference")).toContainText("100%");
  await link(page, "Plan a run").click();
  await expect(page.locator(".latest-verdict")).toContainText("Better");
  await button(page, "Launch").click();
  await expectRunState(page, "Finished");
});

test("one click sets up native against prompt mode", async ({ page, signIn }) => {
  await signIn("engineer");
  await open(page, "/experiments/new?task=evaluation");
  await link(page, "Native against prompt mode").click();
  await expect(page.getByRole("row", { name: /^Candidate/ })).toContainText("prompt");
  await expect(page.getByRole("row", { name: /^Baseline again/ })).toContainText("native");
});

test.describe("when articles have no title", () => {
  test.use({ sandbox: { arguments: [] } });

  test("an experiment calls them by their ids", async ({ page, context: { request }, signIn }) => {
    await signIn();
    const untitled = [1, 2].map((n) => ({ id: `untitled-${n}`, body: `第${n}回は、キューの再試行を扱います。` }));
    await request.post("/api/v1/articles/import", { data: jsonLines(untitled) });
    const { source } = (await (await request.get("/api/v1/tasks/summary")).json()) as { source: object };
    const user = "<title>改訂版</title>\n<body>{{ article.body }}</body>";
    await request.post("/api/v1/tasks/summary/versions", { data: { source: { ...source, user } } });
    const data = { task: "summary", baseline: { version: 1 }, candidate: { version: 2 } };
    await expect(await request.post("/api/v1/experiments", { data })).toBeOK();

    await open(page, "/experiments/1");
    await expect(section(page, "Changed most").locator("summary").first()).toContainText("untitled-");
    await link(page, "Vote on pairs").click();
    await expect(section(page, "Article").getByRole("heading")).toContainText("untitled-");
  });
});
