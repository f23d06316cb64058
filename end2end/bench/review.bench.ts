import { createWriteStream } from "node:fs";
import { mkdir } from "node:fs/promises";
import { pipeline } from "node:stream/promises";

import { expect, open, test } from "../support/fixtures";
import { articles } from "../support/steps";

const OUTPUTS = Number(process.env.KATACHI_BENCH_OUTPUTS ?? 60_000);
const PRESSES = 100;
/** Far quicker than anyone reads. */
const PAUSE_MILLISECONDS = 150;

test.use({ sandbox: { arguments: ["--job-seconds", "1"] } });

test("from a key press to the next output", async ({ page, katachi, signIn }, testInfo) => {
  test.setTimeout(3_600_000);
  await mkdir(testInfo.outputDir, { recursive: true });
  const file = testInfo.outputPath("articles.jsonl");
  await pipeline(function* () {
    // About 10 kB each.
    for (const article of articles(OUTPUTS)) {
      const dated = { ...article, published_at: "2020-01-01" };
      yield `${JSON.stringify({ ...dated, body: `${article.body}\n\n`.repeat(75) })}\n`;
    }
  }, createWriteStream(file));
  await katachi.command("import", file);
  await katachi.command("run", "summary", "--route", "batch", "--yes");

  await signIn();
  const lanes = (await (await page.request.get("/api/v1/queue")).json()) as { outputs: number }[];
  expect(lanes.reduce((sum, lane) => sum + lane.outputs, 0)).toBe(OUTPUTS);
  await open(page, "/review");
  await expect(page.locator("[data-output]")).toBeVisible();

  const times: number[] = [];
  for (let press = 0; press < PRESSES; press++) {
    await page.waitForTimeout(PAUSE_MILLISECONDS);
    const watch = await page.evaluateHandle(watchNextPress);
    await page.keyboard.press("a");
    times.push(await watch.evaluate(({ milliseconds }) => milliseconds));
  }
  times.sort((a, b) => a - b);
  const at = (share: number): string => (times[Math.ceil(share * PRESSES) - 1] ?? NaN).toFixed(1);
  console.log(`${OUTPUTS} in the queue: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms`);
});

/** Times the next key press, from its own time stamp until the frame with another output is drawn. */
function watchNextPress(): { milliseconds: Promise<number> } {
  const shown = (): string | undefined => document.querySelector<HTMLElement>("[data-output]")?.dataset.output;
  const before = shown();
  const milliseconds = new Promise<number>((resolve) => {
    const onKey = ({ timeStamp }: KeyboardEvent): void => {
      const onFrame = (): void => {
        if ([undefined, before].includes(shown())) requestAnimationFrame(onFrame);
        else setTimeout(() => { resolve(performance.now() - timeStamp); });
      };
      requestAnimationFrame(onFrame);
    };
    addEventListener("keydown", onKey, { once: true, capture: true });
  });
  return { milliseconds };
}
