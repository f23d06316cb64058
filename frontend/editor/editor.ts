// All the script that the Studio needs. app/src/studio/shim.rs declares these exports for Rust.

import type { Editor } from "./parts/editor";
import { type Linter, SchemaEditor } from "./parts/schema";
import { TemplateEditor } from "./parts/template";

export { postForEvents, readFiles } from "./parts/transfers";

let linter: Linter;

/** Downloads the linter. From then on, editing and linting need no network. */
export async function loadLinter(script: string, wasm: string): Promise<void> {
  const module = (await import(script)) as Linter;
  await module.default({ module_or_path: wasm });
  linter = module;
}

export function openSchema(
  area: HTMLTextAreaElement,
  onText: (text: string) => void,
  onFindings: (findings: string) => void,
): Editor {
  return new SchemaEditor(area, onText, linter, onFindings);
}

export function openTemplate(area: HTMLTextAreaElement, onText: (text: string) => void): Editor {
  return new TemplateEditor(area, onText);
}
