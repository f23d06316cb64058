import type { Route } from "@playwright/test";

import { expect, hydrated, open, test } from "./support/fixtures";
import { button, confirm, expectRunState, link, section } from "./support/steps";

test("a newcomer launches a batch run in three clicks, then publishes and undoes it", async ({ page }) => {
  await open(page, "/");
  await expect(page.getByText("Outputs are simulated")).toBeVisible();

  await page.getByRole("button", { name: /Admin/ }).click();
  await link(page.getByRole("article", { name: "summary" }), "Run").click();
  await button(page, "Launch").click();

  await expectRunState(page, "Finished");
  await expect(page.locator(".page-header")).toContainText("Batch");
  await expect(section(page, "Progress")).toContainText("Usable 112");
  await expect(section(page, "Batch jobs")).toContainText("Completed");

  await confirm(page, "Publish");
  await expect(page.getByText(/Published 1[01]\d outputs\./)).toBeVisible();
  await confirm(page, "Undo publishing");
  await expect(page.getByText(/Took back 1[01]\d outputs\./)).toBeVisible();

  await link(page, "Overview").click();
  await expect(page.getByRole("article", { name: "summary" })).toContainText("Awaiting review 112");
});

test("the language follows the browser until it is switched", async ({ page, signIn }) => {
  await signIn();
  const japanese = await page.request.get("/", { headers: { "Accept-Language": "fr, ja-JP;q=0.8, en;q=0.5" } });
  expect(await japanese.text()).toContain('<html lang="ja"');

  await open(page, "/runs");
  await button(page, "日本語").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("実行");
  await hydrated(page);
  await link(page, "記事").click();
  await expect(page).toHaveTitle("記事 · Katachi");
  await open(page, "/");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("概要");
});

test("an editor is offered nothing that needs an admin", async ({ page, signIn, tolerate }) => {
  await signIn("editor");
  await open(page, "/");
  await expect(page.getByRole("article", { name: "summary" })).toContainText("112 due");
  await expect(link(page, "Run")).toHaveCount(0);

  await open(page, "/articles");
  await expect(page.getByRole("link", { name: "Import articles" })).toHaveCount(0);

  await open(page, "/runs/new?task=summary");
  await expect(page.getByText("Only an admin can launch a run.")).toBeVisible();
  await expect(button(page, "Launch")).toHaveCount(0);

  await link(page, "Settings").click();
  await expect(page.getByRole("table", { name: "Models and prices" })).toBeVisible();
  await expect(link(page, "Add a model")).toHaveCount(0);
  await expect(link(page, "Password")).toHaveCount(0);

  tolerate(/status of 403/);
  expect(await open(page, "/settings")).toBe(403);
  await expect(page.getByText("This needs the Admin role.")).toBeVisible();
});

test("what does not exist is a 404 that says so", async ({ page, signIn, tolerate }) => {
  tolerate(/status of 404/);
  await signIn();
  for (const [path, text] of [
    ["/nowhere", "There is no page here"],
    ["/articles/unknown", "There is no article “unknown”."],
    ["/runs/9", "There is no run “9”."],
    ["/runs/nine", "There is no run “nine”."],
    ["/runs/new?task=unknown", "There is no task “unknown”."],
  ] as const) {
    expect(await open(page, path), path).toBe(404);
    await expect(page.getByRole("heading", { name: text })).toBeVisible();
  }
});

test("each page has a nonce of its own, and assets never change", async ({ page, signIn }) => {
  await signIn();
  const [first, second] = [await page.request.get("/"), await page.request.get("/")];
  const policy = first.headers()["content-security-policy"];
  expect(policy).toContain("default-src 'none'");
  expect(policy).not.toContain("unsafe-inline");
  expect(policy).not.toEqual(second.headers()["content-security-policy"]);

  const wasm = await page.request.get(/\/assets\/\w{16}\/katachi\.wasm/.exec(await first.text())?.[0] ?? "");
  expect(wasm.headers()["content-type"]).toBe("application/wasm");
  expect(wasm.headers()["cache-control"]).toContain("immutable");
});

test("a page whose code has gone, as after an upgrade, offers to reload", async ({ page, signIn, tolerate }) => {
  tolerate(/404|WebAssembly/);
  await signIn();
  await open(page, "/");
  await page.route("**/*.wasm", (route) => route.fulfill({ status: 404 }));
  await link(page, "Settings").click();
  await expect(page.getByText("This page could not be loaded")).toBeVisible();

  await page.unrouteAll();
  await button(page, "Reload").click();
  await expect(section(page, "AWS connection")).toBeVisible();
});

test("a server that is out of reach is reported once, and never as an empty queue", async ({ page, signIn, tolerate }) => {
  tolerate(/net::ERR_FAILED/);
  await signIn("editor");
  await open(page, "/");
  await page.route("**/console/**", (route) => route.abort());
  await link(page, "Review").click();
  await expect(page.getByRole("alert")).toHaveText(/^Cannot reach Katachi\.Check your connection/);
  await expect(page.getByText("Nothing left to read")).toHaveCount(0);
  await page.unrouteAll();
  await button(page, "Try again").click();
  await expect(page.getByText("Nothing left to read")).toBeVisible();
});

test("a page of several reads fails once, and one retry brings all of it", async ({ page, signIn, tolerate }) => {
  tolerate(/net::ERR_FAILED/);
  await signIn("editor");
  await open(page, "/review/checks");
  await page.route("**/console/**", (route) => route.abort());
  await link(page, "Outputs").click();
  await expect(page.getByRole("alert")).toHaveCount(1);
  await page.unrouteAll();
  await button(page, "Try again").click();
  await expect(page.getByLabel("Status")).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("the page that is being left is busy until the next one's code has come", async ({ page, signIn }) => {
  await signIn("editor");
  await open(page, "/");
  const held: Route[] = [];
  await page.route("**/*.wasm", (route) => void held.push(route));
  await link(page, "Review").click();
  await expect(page.getByRole("main")).toHaveAttribute("aria-busy", "true");
  await expect(async () => {
    await Promise.all(held.splice(0).map((route) => route.continue()));
    expect(await page.getByRole("main").getAttribute("aria-busy")).toBeNull();
  }).toPass();
});
