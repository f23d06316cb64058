import { expect, open, test } from "./support/fixtures";
import { button, link, section } from "./support/steps";

test.use({ sandbox: { arguments: ["--bucket", "another"] } });

test.beforeEach(({ signIn }) => signIn());

test("the doctor finds a missing bucket, and writes the policies", async ({ page }) => {
  await open(page, "/settings");
  await expect(section(page, "AWS connection")).toContainText("s3://bucket/katachi");

  await button(page, "Check the connection").click();
  await expect(page.getByRole("alert")).toHaveText("Some checks failed.");
  await expect(page.getByRole("row", { name: /^Credentials/ })).toContainText("Passed");
  await expect(page.getByRole("row", { name: /^Batch files/ })).toContainText("Failed");
  await page.getByText("IAM policy for the identity").click();
  await expect(page.getByText("bedrock:CreateModelInvocationJob")).toBeVisible();
});

test("a new model has no price until it is given one", async ({ page }) => {
  await open(page, "/settings/models");
  await link(page, "Add a model").click();
  await page.getByLabel("Model id").fill("example.model-v1:0");
  await page.getByLabel("Name", { exact: true }).fill("Example");
  await page.getByLabel("Checked on").fill("2026-04-01");
  await button(page, "Save model").click();
  const row = page.getByRole("row", { name: /^Example/ });
  await expect(row).toContainText("No price");
  await expect(row).not.toContainText("$");

  await link(row, "Example").click();
  await page.getByLabel("Input", { exact: true }).fill("0.80");
  await button(page, "Save model").click();
  await expect(page.getByRole("alert")).toContainText("Check “Output”.");
  await page.getByLabel("Output", { exact: true }).fill("$4");
  await button(page, "Save model").click();
  await expect(row).toContainText("$0.80 / $4.00");
});

test("saving a model untouched changes nothing", async ({ page }) => {
  const models = async (): Promise<unknown> => (await page.request.get("/api/v1/models")).json();
  const before = await models();
  await open(page, "/settings/models");
  for (const name of ["Claude Haiku 4.5", "Claude Sonnet 4.5", "Claude Sonnet 5.5", "Nova Micro"]) {
    await link(page, name).click();
    await button(page, "Save model").click();
    await expect(page).toHaveURL(/models$/);
  }
  expect(JSON.stringify(before)).toContain("batch_input");
  expect(await models()).toEqual(before);
});

test("inference profiles are discovered on request", async ({ page }) => {
  await open(page, "/settings/models");
  await button(page, "Discover profiles").click();
  await expect(page.getByRole("table", { name: "Inference profiles" })).toContainText("global.anthropic.");
});
