import type { Response } from "@playwright/test";

import { expect, open, test } from "../support/fixtures";

/** A page of each area, since an area's Wasm is fetched when it is first opened. */
const PAGES = ["/", "/articles", "/studio/summary", "/review", "/runs/new", "/settings"];
const KINDS = { Wasm: ".wasm", script: ".js", CSS: ".css" };

test("what a first visit downloads", async ({ context, signIn }) => {
  await signIn();
  const weights = [];
  for (const path of PAGES) {
    const page = await context.newPage();
    const devtools = await context.newCDPSession(page);
    await devtools.send("Network.clearBrowserCache");
    const responses: Response[] = [];
    page.on("response", (response) => responses.push(response));
    expect(await open(page, path), path).toBe(200);
    await page.waitForLoadState("networkidle");

    const parts: Record<string, number> = {};
    for (const [kind, ending] of Object.entries(KINDS)) {
      const files = responses.filter((response) => new URL(response.url()).pathname.endsWith(ending));
      expect(files, `${kind} of ${path}`).not.toEqual([]);
      parts[`kB ${kind}`] = sum(await Promise.all(files.map(kilobytes)));
    }
    weights.push({ path, figures: { kB: sum(Object.values(parts)), ...parts } });
    await page.close();
  }

  const heaviest = weights.reduce((a, b) => (b.figures.kB > a.figures.kB ? b : a));
  const print = (step: string, figures: object | undefined): void => {
    console.log(`figures: ${JSON.stringify({ step, figures })}`);
  };
  print("weight, first page", weights[0]?.figures);
  print(`weight, heaviest page (${heaviest.path})`, heaviest.figures);
});

/** The size as it was sent. The file must be one that a browser may keep for good. */
async function kilobytes(response: Response): Promise<number> {
  expect(response.headers()["cache-control"], response.url()).toContain("immutable");
  const { responseBodySize } = await response.request().sizes();
  expect(responseBodySize, response.url()).toBeGreaterThan(0);
  return responseBodySize / 1000;
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
