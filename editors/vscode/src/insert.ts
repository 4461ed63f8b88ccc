/** Puts references into the prompt that the user is writing, which need not be the active editor. */

import type { Skill } from "skillcar-client";
import {
  Disposable,
  env,
  Range,
  SnippetString,
  type Tab,
  TabInputText,
  type TextDocument,
  type TextEditor,
  TextEditorSelectionChangeKind,
  Uri,
  type ViewColumn,
  window,
} from "vscode";

import { isInsertable } from "./listing.js";
import { inform, withoutIcons } from "./messages.js";

const HEADER = /^\s*---[^\S\n]*\n.*?(\n---[^\n]*|$)/s;
const MAX_HEADER_LINES = 1000;

/** Remembers where the user last wrote. A file that the view opens is only being read, until they go into it. */
export class Prompt implements Disposable {
  #last: { document: TextDocument; column: ViewColumn } | undefined;
  readonly #beingRead = new Set<string>();
  readonly #subscriptions = Disposable.from(
    window.onDidChangeActiveTextEditor((editor) => this.#note(editor)),
    window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
      if (kind !== TextEditorSelectionChangeKind.Keyboard && kind !== TextEditorSelectionChangeKind.Mouse) return;
      this.#beingRead.delete(textEditor.document.uri.toString());
      this.#note(textEditor);
    }),
  );

  constructor() {
    this.#note(window.activeTextEditor);
  }

  get uri(): Uri | undefined {
    return this.#last?.document.uri;
  }

  /** Shows a file, and leaves the focus in the view. `line` counts from 1. */
  async openToRead(path: string, line?: number): Promise<void> {
    const uri = Uri.file(path);
    this.#beingRead.add(uri.toString());
    // A preview takes the place of another preview, which would close the prompt.
    const preview = !this.#tabs().some((tab) => tab.isPreview);
    const selection = line === undefined ? undefined : new Range(line - 1, 0, line - 1, 0);
    await window.showTextDocument(uri, { preview, preserveFocus: true, selection });
  }

  async insert(references: string[]): Promise<void> {
    const text = `${references.join(" ")} `;
    const last = this.#tabs().length > 0 ? this.#last : undefined;
    const editor = last && (await window.showTextDocument(last.document, last.column));
    if (!editor || isInHeader(editor)) {
      await env.clipboard.writeText(text);
      inform(`The cursor is in no prompt, so ${text}was copied to the clipboard.`);
      return;
    }
    const { start } = editor.selection;
    // A slash straight after a word is a path, not a reference.
    const gap = /\S/.test(editor.document.lineAt(start).text.charAt(start.character - 1)) ? " " : "";
    await editor.insertSnippet(new SnippetString().appendText(gap + text));
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }

  /** An editor with no column is a panel, such as the output, or a side of a comparison. */
  #note(editor: TextEditor | undefined): void {
    if (!editor?.viewColumn || this.#beingRead.has(editor.document.uri.toString()) || isInHeader(editor)) return;
    this.#last = { document: editor.document, column: editor.viewColumn };
  }

  #tabs(): Tab[] {
    const tabs = window.tabGroups.all.flatMap((group) => group.tabs);
    return tabs.filter(({ input }) => input instanceof TabInputText && input.uri.toString() === this.uri?.toString());
  }
}

export async function pickReference(skills: Skill[]): Promise<string | undefined> {
  const choices = skills.filter(isInsertable).map((skill) => ({
    label: skill.reference,
    description: withoutIcons(skill.description),
  }));
  return (await window.showQuickPick(choices, { title: "Insert a skill reference", matchOnDescription: true }))?.label;
}

/** A reference in a file's header would break it. */
function isInHeader({ document, selection }: TextEditor): boolean {
  // This runs at every keystroke, so it reads only the top of the file.
  const top = document.getText(new Range(0, 0, MAX_HEADER_LINES, 0));
  const header = HEADER.exec(top)?.[0];
  return header !== undefined && document.offsetAt(selection.start) <= header.length;
}
