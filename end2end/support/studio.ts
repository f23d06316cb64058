import type { Locator, Page } from "@playwright/test";

import { expect, open } from "./fixtures";
import { link, section } from "./steps";

/** Opens a task's page, and waits until its editors have been upgraded. */
export async function openStudio(page: Page, path = "/studio/summary"): Promise<void> {
  await open(page, path);
  await expect(page.locator(".findings").locator("[role=status] .badge")).toBeAttached();
}

export function editor(page: Page, file: string): Locator {
  return page.locator(`.cm-content[aria-label="${file}"]`);
}

export function findings(page: Page): Locator {
  return section(page, "Findings");
}

export async function tab(page: Page, name: string): Promise<void> {
  const target = link(page.locator(".pane"), name);
  await target.click();
  await expect(target).toHaveAttribute("aria-current");
}

/** Pastes over all of a file. */
export async function replace(page: Page, file: string, text: string): Promise<void> {
  await editor(page, file).press("ControlOrMeta+a");
  await editor(page, file).evaluate((content, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    content.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, text);
}

export async function append(page: Page, file: string, text: string): Promise<void> {
  await editor(page, file).press("ControlOrMeta+End");
  await page.keyboard.insertText(text);
}

export async function expectSaved(page: Page): Promise<void> {
  await expect(page.locator(".saving")).toHaveText("Autosaved");
}
