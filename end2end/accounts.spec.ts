import type { Page } from "@playwright/test";

import { ADMIN, expect, hydrated, open, test } from "./support/fixtures";
import { articles, button, jsonLines, link } from "./support/steps";

const PASSWORD = "plum rain on tiles";

test.use({ sandbox: { arguments: [] } });

async function choosePassword(page: Page, password: string, again = password): Promise<void> {
  await page.getByLabel("New password").fill(password);
  await page.getByLabel("Repeat it").fill(again);
  await page.getByLabel("Repeat it").press("Enter");
}

async function signInAs(page: Page, name: string, password: string): Promise<void> {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password", { exact: true }).fill(password);
  await button(page, "Sign in").click();
}

test.describe("without scripts", () => {
  test.use({ javaScriptEnabled: false });

  test("the first admin sets up, signs out, and signs in back to where they were", async ({ page, katachi }) => {
    await page.goto(katachi.setUpLink);
    await page.getByLabel("Name").fill("lead");
    await choosePassword(page, PASSWORD, "a slip of the finger");
    await expect(page.getByRole("alert")).toHaveText("The two passwords differ.");
    await page.getByLabel("Name").fill("lead");
    await choosePassword(page, PASSWORD);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("Overview");

    await button(page, "Sign out").click();
    await page.goto(katachi.setUpLink);
    await expect(page.getByRole("alert")).toContainText("expired or was already used");

    await page.goto("/articles?q=cache");
    await expect(page.getByRole("button", { name: /Admin/ })).toHaveCount(0);
    await signInAs(page, "lead", "a guess");
    await expect(page.getByRole("alert")).toHaveText("The name or the password is wrong.");
    await signInAs(page, "lead", PASSWORD);
    await expect(page).toHaveURL("/articles?q=cache");
  });
});

test("an admin invites, promotes, disables and resets a person, and the log tells it", async ({ page, browser, signIn }) => {
  await signIn();
  await open(page, "/settings/people");
  await page.getByLabel("Name", { exact: true }).fill("desk");
  await button(page, "Invite").click();
  const invitation = await page.getByLabel("Link for desk").inputValue();
  const row = page.getByRole("row", { name: /^desk/ });
  await expect(row).toContainText("Invited");
  await expect(page.getByLabel("Name", { exact: true })).toHaveValue("");

  const desk = await browser.newPage();
  await desk.goto(invitation);
  await expect(desk.getByLabel("Name")).toHaveValue("desk");
  await choosePassword(desk, PASSWORD);
  await expect(desk.locator(".viewer")).toContainText("Editor");

  const dialog = page.getByRole("dialog");
  await button(row, "Change role").click();
  await dialog.getByLabel("Role").selectOption("engineer");
  await button(dialog, "Change role").click();
  await expect(row.getByRole("cell").nth(1)).toHaveText("Prompt engineer");

  await button(row, "Disable").click();
  await button(dialog, "Disable").click();
  await expect(row.getByRole("cell").nth(2)).toHaveText("Disabled");
  await desk.reload();
  await expect(desk).toHaveURL(/sign-in/);
  await desk.close();

  await button(row, "Enable").click();
  await button(row, "Reset").click();
  await button(dialog, "Reset").click();
  expect(await page.getByLabel("Link for desk").inputValue()).not.toBe(invitation);

  await link(page, "Audit log").click();
  await expect(page.getByRole("row", { name: /Reset an account/ })).toContainText("desk");
  await page.getByLabel("Action").selectOption("Changed a role");
  await expect(page).toHaveURL(/action=set-role/);
  await page.reload();
  await expect(page.locator("tbody tr")).toHaveText([/admin.*Changed a role.*desk.*From: Editor.*To: Prompt engineer/]);
  await hydrated(page);
  await page.getByLabel("Who").fill("desk");
  await page.getByLabel("Who").press("Enter");
  await expect(page.getByText("No entry matches")).toBeVisible();
});

test.describe("in Japanese", () => {
  test.use({ locale: "ja-JP" });

  test("the log words its details, and tells of a switch that went off", async ({ page, katachi, signIn }) => {
    await signIn();
    await page.request.post("/api/v1/articles/import", { data: jsonLines(articles(1)) });
    await katachi.command("run", "summary", "--route", "on-demand", "--yes");
    await page.request.patch("/api/v1/tasks/summary/automation", { data: { runs: false } });

    await open(page, "/settings/audit");
    const rows = page.locator("tbody tr");
    await expect(rows.filter({ hasText: "自動化の変更" })).toContainText("自動実行：いいえ");
    await expect(rows.filter({ hasText: "インポート" })).toContainText("追加：1");

    await page.getByLabel("操作した人").fill("（コマンドライン）");
    await page.getByLabel("操作した人").press("Enter");
    await expect(rows).toHaveText([/（コマンドライン）.*タスク：summary.*経路：オンデマンド.*上限なし/]);
  });
});

test("a token is shown once, and works until it is revoked", async ({ page, request, signIn }) => {
  await signIn();
  await open(page, "/settings/tokens");
  await page.getByLabel("Label").fill("Nightly export");
  await button(page, "Create token").click();
  const token = await page.getByLabel("Your new token").inputValue();
  await expect(page.getByLabel("Label")).toHaveValue("");
  await button(page, "Copy").click();
  await expect(page.getByText("Copied")).toBeVisible();
  const status = async (): Promise<number> =>
    (await request.get("/api/v1/me", { headers: { Authorization: `Bearer ${token}` } })).status();
  expect(await status()).toBe(200);

  await open(page, "/settings/tokens");
  expect(await page.content()).not.toContain(token);
  await button(page.getByRole("row", { name: /Nightly export/ }), "Revoke").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await expect(page.getByText("No tokens yet")).toBeVisible();
  expect(await status()).toBe(401);

  await link(page, "Read the API reference").click();
  await page.getByText("Launches a run, which spends money.").click();
  await expect(link(page, "Launch")).toBeVisible();
});

test("changing a password needs the current one", async ({ page, signIn }) => {
  await signIn();
  await open(page, "/settings/password");
  await page.getByLabel("Current password").fill("a guess");
  await choosePassword(page, PASSWORD);
  await expect(page.getByRole("alert")).toHaveText("The name or the password is wrong.");
  await page.getByLabel("Current password").fill(ADMIN.password);
  await choosePassword(page, PASSWORD);
  await expect(page.getByText("Your password was changed.")).toBeVisible();

  await button(page, "Sign out").click();
  await signInAs(page, ADMIN.name, PASSWORD);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Overview");
});
