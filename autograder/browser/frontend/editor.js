// CodeMirror, with one state for each file, so that each keeps its cursor and what can be undone.

import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap, completeAnyWord, completionKeymap }
  from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { python, pythonLanguage } from "@codemirror/lang-python";
import { HighlightStyle, bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, Prec } from "@codemirror/state";
import { EditorView, drawSelection, highlightActiveLine, highlightActiveLineGutter, keymap, lineNumbers }
  from "@codemirror/view";
import { tags } from "@lezer/highlight";

/** @import { Text } from "@codemirror/state" */

const NOT_TYPED = Annotation.define();

const COLOURS = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: "var(--keyword)" },
  { tag: tags.string, color: "var(--string)" },
  { tag: tags.number, color: "var(--number)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
  { tag: [tags.function(tags.definition(tags.variableName)), tags.definition(tags.className)],
    color: "var(--accent)", fontWeight: "600" },
]);

const COMMON = [
  lineNumbers(),
  history(),
  drawSelection(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSelectionMatches(),
  syntaxHighlighting(COLOURS),
  Prec.highest(keymap.of([{ key: "Mod-Enter", run: () => true }])), // it grades
  keymap.of([...defaultKeymap, ...searchKeymap, ...historyKeymap]),
];

/** @param {string} text */
function forPython(text) {
  return [
    python(),
    indentUnit.of(/^\t/m.test(text) ? "\t" : "    "),
    indentOnInput(),
    bracketMatching(),
    closeBrackets(),
    // Enter always starts a new line: a suggestion that it took would change correct code unseen.
    autocompletion({ defaultKeymap: false, icons: false }),
    pythonLanguage.data.of({ autocomplete: completeAnyWord }),
    Prec.high(keymap.of([
      ...closeBracketsKeymap,
      ...completionKeymap.filter(({ key }) => key !== "Enter"),
      { key: "Tab", run: acceptCompletion },
      indentWithTab,
    ])),
  ];
}

export class Editor {
  #view;
  #edits;
  /** @type {Map<string, EditorState>} */
  #states = new Map();
  #shown = "";

  /**
   * @param {HTMLElement} parent
   * @param {Record<"type" | "undoReplacement", (name: string, text: string) => void>} edits one hears of each edit
   */
  constructor(parent, edits) {
    this.#view = new EditorView({ parent });
    this.#edits = edits;
  }

  /**
   * Show a file. If its text has changed elsewhere, the part that differs is replaced. That is a step
   * of its own for Ctrl+Z, since the earlier steps make sense only in the earlier text.
   * @type {(name: string, text: string, readOnly: boolean) => void}
   */
  show(name, text, readOnly) {
    if (name !== this.#shown) {
      this.#states.set(this.#shown, this.#view.state);
      this.#view.setState(this.#states.get(name) ?? this.#newState(name, text, readOnly));
      this.#view.dispatch({ effects: EditorView.scrollIntoView(this.#view.state.selection.main, { y: "center" }) });
      this.#shown = name;
    }
    const before = this.#view.state.doc.toString();
    if (before !== text) {
      const annotations = [NOT_TYPED.of(true), isolateHistory.of("full")];
      this.#view.dispatch({ changes: difference(before, text), annotations });
    }
  }

  /**
   * Select a line. If edits have moved it, take the nearest one that has its `text`.
   * @param {number} number
   */
  goTo(number, text = "") {
    const { doc } = this.#view.state;
    const wanted = Math.max(1, Math.min(number, doc.lines));
    let nearest = null;
    for (let at = 1; text && at <= doc.lines; at++) {
      const isNearer = !nearest || Math.abs(at - wanted) < Math.abs(nearest - wanted);
      if (isNearer && doc.line(at).text === text) nearest = at;
    }
    const line = doc.line(nearest ?? wanted);
    const anchor = line.to - line.text.trimStart().length;
    const effects = EditorView.scrollIntoView(line.from, { y: "center", xMargin: 20 });
    this.#view.dispatch({ selection: { anchor }, effects });
    this.focus();
  }

  focus() {
    this.#view.focus();
  }

  /** @type {(name: string, text: string, readOnly: boolean) => EditorState} */
  #newState(name, text, readOnly) {
    /** @type {Text | null} the last text that came from elsewhere */
    let replacement = null;
    const listener = EditorView.updateListener.of(({ docChanged, transactions, startState, state }) => {
      if (!docChanged) return;
      const isUndo = transactions.some((each) => each.isUserEvent("undo"));
      if (transactions.some((each) => each.annotation(NOT_TYPED))) replacement = state.doc;
      else if (isUndo && replacement?.eq(startState.doc)) this.#edits.undoReplacement(name, state.doc.toString());
      else this.#edits.type(name, state.doc.toString());
    });
    const attributes = { "aria-label": name, "aria-describedby": "editor-keys" };
    const extensions = [
      COMMON,
      name.endsWith(".py") ? forPython(text) : EditorView.lineWrapping,
      EditorState.readOnly.of(readOnly),
      EditorView.contentAttributes.of(attributes),
      listener,
    ];
    return EditorState.create({ doc: text, extensions });
  }
}

/**
 * @param {string} before
 * @param {string} after
 */
function difference(before, after) {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before[start] === after[start]) start++;
  let end = 0;
  while (end < shorter - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  return { from: start, to: before.length - end, insert: after.slice(start, after.length - end) };
}
