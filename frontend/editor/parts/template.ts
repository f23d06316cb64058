import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import type { Transaction } from "@codemirror/state";
import { Decoration, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";

import { Editor, prose } from "./editor";

const FILTERS = ["excerpt", "default", "join", "length", "lower", "replace", "trim", "indent", "sort", "tojson"];

const TAGS = new MatchDecorator({
  regexp: /\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}/g,
  decoration: Decoration.mark({ class: "tok-tag" }),
});

const highlightTags = ViewPlugin.define(
  (view) => ({
    marks: TAGS.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = update.view.compositionStarted ? this.marks.map(update.changes) : TAGS.createDeco(update.view);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

/** Edits a template or a reference. What it may name, and what is wrong with it, come from the server. */
export class TemplateEditor extends Editor {
  private variables: string[] = [];

  constructor(area: HTMLTextAreaElement, onText: (text: string) => void) {
    const source = (context: CompletionContext): CompletionResult | null => complete(context, this.variables);
    super(area, onText, [highlightTags, autocompletion({ override: [source], icons: false })]);
  }

  /** Takes the JSON of the variables' names, and of each problem's line and message. */
  annotate(variables: string, problems: string): void {
    this.variables = JSON.parse(variables) as string[];
    this.outsideComposition(() => {
      const { state } = this.view;
      const marks = (JSON.parse(problems) as [number, string][]).map(([line, message]): Diagnostic => {
        const { from, to } = state.doc.line(Math.max(1, Math.min(line, state.doc.lines)));
        return { from, to, severity: "error", message, renderMessage: () => prose(message) };
      });
      this.view.dispatch(setDiagnostics(state, marks));
    });
  }

  protected afterEdit(): Transaction[] {
    return [];
  }
}

/** Offers variables inside a tag, and filters after a `|`. */
function complete(context: CompletionContext, variables: string[]): CompletionResult | null {
  const tag = context.matchBefore(/\{[{%][^{}]*/);
  const word = context.matchBefore(/[\w.]*/);
  if (!tag || !word) return null;
  const isFilter = /\|\s*\w*$/.test(tag.text);
  if (!word.text && !isFilter && !context.explicit && !/^\{\{\s*$/.test(tag.text)) return null;

  const names = isFilter ? FILTERS : [...columns(context, variables), ...variables.filter((it) => !it.includes("[]"))];
  return { from: word.from, options: names.map((label) => ({ label })), validFor: /^[\w.]*$/ };
}

/** After `for tag in references.tags`, the column `references.tags[].name` is `tag.name`. */
function columns(context: CompletionContext, variables: string[]): string[] {
  const loops = context.state.sliceDoc(0, context.pos).matchAll(/\bfor\s+(\w+)\s+in\s+([^\s|%]+)/g);
  return [...loops].flatMap(([, row = "", table = ""]) =>
    variables.filter((it) => it.startsWith(`${table}[]`)).map((it) => row + it.slice(`${table}[]`.length)),
  );
}
