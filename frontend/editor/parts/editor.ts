import { defaultKeymap, history, historyKeymap, undo } from "@codemirror/commands";
import { linter, lintKeymap } from "@codemirror/lint";
import { EditorState, type Extension, type Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";

const COMPOSITION_POLL_MS = 60;

/** CodeMirror's own words, for the parts of it that are in use. */
const JAPANESE = {
  close: "閉じる",
  Completions: "入力候補",
  Diagnostics: "検出結果",
  "No diagnostics": "検出された問題はありません",
  "Selection deleted": "選択範囲を削除しました",
};

/** Left to Chromium, several lines typed at once, as by dictation, cost the text a blank line elsewhere. */
const typeLinesAtOnce = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || !data?.includes("\n") || view.state.readOnly) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

/** CodeMirror in place of a text area. It owns the text, and only ever reports it. */
export abstract class Editor {
  protected readonly view: EditorView;
  private waiting?: number;

  constructor(
    area: HTMLTextAreaElement,
    protected readonly onText: (text: string) => void,
    extensions: Extension,
  ) {
    const hadFocus = document.activeElement === area;
    this.view = new EditorView({
      doc: area.value,
      selection: hadFocus ? { anchor: area.selectionStart, head: area.selectionEnd } : undefined,
      extensions: [
        extensions,
        lineNumbers(),
        history(),
        typeLinesAtOnce,
        linter(null),
        keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
        EditorState.readOnly.of(area.readOnly),
        EditorState.phrases.of(document.documentElement.lang === "ja" ? JAPANESE : {}),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": area.getAttribute("aria-label") ?? "" }),
        EditorView.cspNonce.of(document.querySelector<HTMLElement>("script[nonce]")?.nonce ?? ""),
      ],
      dispatchTransactions: (transactions, view) => {
        const state = transactions.at(-1)?.state;
        if (!state || !transactions.some((transaction) => transaction.docChanged)) {
          view.update(transactions);
          return;
        }
        // The text is joined once, and an edit is drawn together with what follows from it.
        const text = state.doc.toString();
        view.update([...transactions, ...this.afterEdit(state, text)]);
        onText(text);
      },
    });
    area.after(this.view.dom);
    area.hidden = true;
    if (hadFocus) this.view.focus();
  }

  protected abstract afterEdit(state: EditorState, text: string): Transaction[];

  undo(): void {
    undo(this.view);
  }

  destroy(): void {
    clearTimeout(this.waiting);
    this.view.destroy();
  }

  /** Redrawing the text under an input method would break off the word that it is converting. */
  protected outsideComposition(redraw: () => void): void {
    clearTimeout(this.waiting);
    if (!this.view.compositionStarted) {
      redraw();
      return;
    }
    this.waiting = window.setTimeout(() => {
      this.outsideComposition(redraw);
    }, COMPOSITION_POLL_MS);
  }
}

/** A message whose code is set in backticks. */
export function prose(message: string): Node {
  const line = document.createElement("span");
  message.split("`").forEach((piece, index) => {
    line.append(index % 2 === 0 ? piece : Object.assign(document.createElement("code"), { textContent: piece }));
  });
  return line;
}
