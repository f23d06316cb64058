// Times the Studio on a schema of 200 properties. Run it on a release build:
//
//     KATACHI_BIN=target/release/katachi npm run bench

import type { Page } from "@playwright/test";

import { expect, test } from "../support/fixtures";
import { editor, findings, openStudio, replace } from "../support/studio";

const WARM_UP = 100;
const MEASURED = 300;

const KINDS = [
  { type: "string", description: "記事の要点を一文で。", maxLength: 200 },
  { type: "integer", description: "A score", minimum: 1, maximum: 5 },
  { type: "array", items: { type: "string" }, minItems: 1 },
  { type: "string", enum: ["low", "medium", "high"] },
];
const properties = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`field_${n}`, KINDS[n % KINDS.length]]));
const SCHEMA = JSON.stringify({ title: "", type: "object", properties, required: Object.keys(properties) }, null, 2);

/** Milliseconds for one key: inside the linter, and from the key's event to the page's findings. */
interface Sample {
  linter: number;
  whole: number;
}

declare global {
  interface Window {
    samples: Sample[];
  }
}

test("keystroke to findings", async ({ page, signIn }) => {
  await signIn();
  await instrument(page);
  await openStudio(page);
  await replace(page, "schema.json", SCHEMA);
  await expect(findings(page).getByRole("article", { name: "string-length" })).toBeVisible();

  // Into the key `title`, where each letter makes a finding appear and its deletion makes it go.
  for (const key of ["ControlOrMeta+Home", "ArrowDown", "Home", "ArrowRight"]) {
    await editor(page, "schema.json").press(key);
  }
  await page.evaluate(() => (window.samples = []));
  for (let n = 0; n < WARM_UP + MEASURED; n++) {
    await page.keyboard.press(n % 2 === 0 ? "x" : "Backspace");
    await page.waitForFunction((count) => window.samples.length === count, n + 1);
  }

  const samples = (await page.evaluate(() => window.samples)).slice(WARM_UP);
  console.log(`200 properties, ${Buffer.byteLength(SCHEMA)} bytes, ${MEASURED} keystrokes that each change the findings`);
  report("Text to findings, in the linter", samples.map(({ linter }) => linter));
  report("Key event to findings on the page", samples.map(({ whole }) => whole));
});

/** Times the linter's exports from outside, and each key until the list of findings has changed. */
async function instrument(page: Page): Promise<void> {
  // Only an isolated page gets a clock finer than 0.1 ms.
  await page.route("/studio/summary", async (route) => {
    const response = await route.fetch();
    const isolation = { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };
    await route.fulfill({ response, headers: { ...response.headers(), ...isolation } });
  });
  await page.addInitScript(() => {
    window.samples = [];
    let [pressed, linter] = [0, 0];
    const timed = (call: (...args: unknown[]) => unknown) => (...args: unknown[]): unknown => {
      const start = performance.now();
      const result = call(...args);
      linter += performance.now() - start;
      return result;
    };
    const instantiate = WebAssembly.instantiateStreaming.bind(WebAssembly);
    WebAssembly.instantiateStreaming = async (...args) => {
      const { module, instance } = await instantiate(...args);
      const exports = Object.entries(instance.exports).map(([name, it]): [string, WebAssembly.ExportValue] => [
        name,
        name.includes("linted") && typeof it === "function" ? timed(it as () => unknown) : it,
      ]);
      return { module, instance: { exports: Object.fromEntries(exports) } };
    };

    addEventListener("keydown", () => ([pressed, linter] = [performance.now(), 0]), { capture: true });
    new MutationObserver((changes) => {
      if (!pressed || !changes.some(({ target }) => (target as Element).closest(".findings"))) return;
      window.samples.push({ linter, whole: performance.now() - pressed });
      pressed = 0;
    }).observe(document, { subtree: true, childList: true });
  });
}

function report(name: string, times: number[]): void {
  const at = (share: number): string => times.toSorted((a, b) => a - b)[Math.floor(share * times.length)]?.toFixed(2) ?? "";
  console.log(`${name.padEnd(34)} median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms`);
}
