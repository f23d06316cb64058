import type { Locator, Page } from "@playwright/test";

import { expect, open } from "./fixtures";

export interface Article {
  id: string;
  title: string;
  body: string;
  [field: string]: unknown;
}

/** Short, distinct articles, the last of them the newest. */
export function articles(count: number): Article[] {
  return Array.from({ length: count }, (_, index) => ({
    id: `notes/${index + 1}`,
    title: `運用ノート ${index + 1}`,
    body: `## 背景\n\n第${index + 1}回は、キューの再試行を扱います。失敗した処理は間隔を広げて再送します。`,
    lang: "ja",
    tags: [index % 2 === 0 ? "queues" : "storage"],
    published_at: new Date(Date.UTC(2024, 0, 1 + index)).toISOString(),
  }));
}

export function jsonLines(records: unknown[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join("");
}

/** Chooses a file on the import page, which then previews it. */
export async function chooseFile(page: Page, content: string | Buffer, name: string): Promise<void> {
  const file = { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) };
  await page.locator("input[type=file]").setInputFiles(file);
}

/** Imports a file through the pages, and ends on the list of articles. */
export async function upload(page: Page, content: string): Promise<void> {
  await open(page, "/import");
  await chooseFile(page, content, "articles.jsonl");
  await button(page, "Import").click();
  await expect(page.getByRole("status").filter({ hasText: "added" })).toContainText(" 0 rejected");
  await link(page, "Show all articles").click();
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

export function link(within: Page | Locator, name: string): Locator {
  return within.getByRole("link", { name, exact: true });
}

export function section(page: Page, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

/** Presses a button that asks first, and agrees. */
export async function confirm(page: Page, name: string): Promise<void> {
  await button(page, name).click();
  await button(page.getByRole("dialog"), name).click();
}

export async function expectRunState(page: Page, state: string): Promise<void> {
  await expect(page.locator(".page-header").getByRole("status")).toHaveText(state, { timeout: 200_000 });
}
