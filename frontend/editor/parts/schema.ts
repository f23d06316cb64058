import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { isolateHistory } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { type Action, type Diagnostic, setDiagnostics } from "@codemirror/lint";
import type { ChangeSpec, EditorState, Transaction, TransactionSpec } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

import { Editor, prose } from "./editor";

/** The module that frontend/linter compiles to. */
export interface Linter {
  default(options: { module_or_path: string }): Promise<unknown>;
  Linted: new (source: string, mode: string, language: string) => Linted;
}

interface Linted {
  marks(): Uint32Array;
  findings(): string;
  explain(mark: number): string;
  locate(group: number, example: number): Uint32Array;
  changes(change: string): string;
  parts(): string;
  rules(): string;
  free(): void;
}

interface Explanation {
  rule: string;
  message: string;
  fix: string | null;
  changes: ChangeSpec | null;
}

/** CodeMirror's names for an error, a finding that lowering mends, and a warning. */
const SEVERITIES = ["error", "info", "warning"] as const;

/** Lints in the very update that draws a keystroke, so findings are never behind the text. */
export class SchemaEditor extends Editor {
  private mode = "native";
  private linted?: { doc: EditorState["doc"]; result: Linted };
  private reported = "";

  constructor(
    area: HTMLTextAreaElement,
    onText: (text: string) => void,
    private readonly linter: Linter,
    private readonly onFindings: (findings: string) => void,
  ) {
    super(area, onText, [
      json(),
      syntaxHighlighting(classHighlighter),
      bracketMatching(),
      closeBrackets(),
      indentOnInput(),
      keymap.of(closeBracketsKeymap),
    ]);
  }

  setMode(mode: string): void {
    this.mode = mode;
    this.outsideComposition(() => this.lintNow());
  }

  /** Makes a `SchemaChange` as one step to undo. Throws the reason if it cannot be made. */
  change(change: string): void {
    apply(this.view, JSON.parse(this.current().changes(change)) as ChangeSpec);
  }

  reveal(group: number, example: number): void {
    const [anchor = 0, head] = this.current().locate(group, example);
    this.view.dispatch({ selection: { anchor, head }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.view.focus();
  }

  parts(): string {
    return (this.linted?.result ?? this.current()).parts();
  }

  rules(): string {
    return (this.linted?.result ?? this.current()).rules();
  }

  override destroy(): void {
    super.destroy();
    this.linted?.result.free();
    this.linted = undefined;
  }

  protected afterEdit(state: EditorState, text: string): Transaction[] {
    if (!this.view.compositionStarted) return [state.update(this.lint(state, text).marks)];
    this.outsideComposition(() => {
      this.lintNow();
      // The page reads `parts` after a change, and until now they were those of the text before.
      this.onText(text);
    });
    return [];
  }

  /** Positions are only ever taken from a lint of the text as it stands. */
  private current(): Linted {
    return this.linted?.doc === this.view.state.doc ? this.linted.result : this.lintNow();
  }

  private lintNow(): Linted {
    const { marks, result } = this.lint(this.view.state, this.view.state.doc.toString());
    this.view.dispatch(marks);
    return result;
  }

  private lint(state: EditorState, text: string): { marks: TransactionSpec; result: Linted } {
    const result = new this.linter.Linted(text, this.mode, document.documentElement.lang);
    this.linted?.result.free();
    this.linted = { doc: state.doc, result };

    const findings = result.findings();
    if (findings !== this.reported) this.onFindings((this.reported = findings));

    const numbers = result.marks();
    const marks: Mark[] = [];
    for (let at = 0; at < numbers.length; at += 3) {
      const severity = SEVERITIES[numbers[at + 2] ?? 0] ?? "error";
      marks.push(new Mark(numbers[at] ?? 0, numbers[at + 1] ?? 0, severity, at / 3, this.explain));
    }
    return { marks: setDiagnostics(state, marks), result };
  }

  private readonly explain = (mark: number): Explanation | undefined => {
    if (this.linted?.doc !== this.view.state.doc) return undefined;
    return JSON.parse(this.linted.result.explain(mark)) as Explanation;
  };
}

/** A finding's underline. Its words stay in the linter until a tooltip asks for them. */
class Mark implements Diagnostic {
  constructor(
    readonly from: number,
    readonly to: number,
    readonly severity: Diagnostic["severity"],
    private readonly index: number,
    private readonly explain: (mark: number) => Explanation | undefined,
  ) {}

  get message(): string {
    return this.explain(this.index)?.message ?? "";
  }

  get source(): string | undefined {
    return this.explain(this.index)?.rule;
  }

  get actions(): Action[] {
    const name = this.explain(this.index)?.fix;
    const fix = (view: EditorView): void => {
      apply(view, this.explain(this.index)?.changes ?? []);
    };
    return name ? [{ name, apply: fix }] : [];
  }

  renderMessage(): Node {
    return prose(this.message);
  }
}

function apply(view: EditorView, changes: ChangeSpec): void {
  if (!view.state.readOnly) view.dispatch({ changes, annotations: isolateHistory.of("full") });
}
