// The compiler checks that a key exists in both languages. These are the things it cannot see.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { expect, test } from "@playwright/test";

const APP = join(import.meta.dirname, "../app");

type Texts = string | { [key: string]: Texts };

function flatten(key: string, texts: Texts): [string, string][] {
  if (typeof texts === "string") return [[key, texts]];
  return Object.entries(texts).flatMap(([name, inner]) => flatten(`${key}.${name}`, inner));
}

function translations(language: string): Map<string, string> {
  const folder = join(APP, "locales", language);
  const read = (file: string) => JSON.parse(readFileSync(join(folder, file), "utf8")) as Texts;
  return new Map(readdirSync(folder).flatMap((file) => flatten(file.replace(".json", ""), read(file))));
}

function slots(text = ""): Set<string | undefined> {
  return new Set([...text.matchAll(/\{(\w+)/g)].map((match) => match[1]));
}

test("both languages fill in the same values", () => {
  const japanese = translations("ja");
  for (const [key, english] of translations("en")) {
    expect.soft(slots(japanese.get(key)), key).toEqual(slots(english));
  }
});

test("every translation is used", () => {
  const files = readdirSync(join(APP, "src"), { recursive: true, encoding: "utf8" });
  const sources = files.filter((file) => file.endsWith(".rs")).map((file) => readFileSync(join(APP, "src", file), "utf8"));
  const used = new Set([...sources.join("").matchAll(/\bt!\(\s*([\w.]+)/g)].map((match) => match[1]));
  expect([...translations("en").keys()].filter((key) => !used.has(key))).toEqual([]);
});
