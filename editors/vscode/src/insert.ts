/** Puts a skill's reference at the cursor. */

import type { Api, Skill } from "skillcar-client";
import { env, SnippetString, window } from "vscode";

import { inform, withoutIcons } from "./messages.js";
import { isInsertable } from "./rows.js";

export async function insertReference(api: Api, skill?: Skill): Promise<void> {
  const reference = skill?.reference ?? (await pickReference(api));
  if (!reference) return;
  const editor = window.activeTextEditor;
  if (!editor) {
    await env.clipboard.writeText(`${reference} `);
    void inform(`No editor is open, so ${reference} was copied to the clipboard.`);
    return;
  }
  const { document, selection, viewColumn } = editor;
  // A slash straight after a word is a path, not a reference.
  const gap = /\S/.test(document.lineAt(selection.start).text.charAt(selection.start.character - 1)) ? " " : "";
  const focused = await window.showTextDocument(document, viewColumn);
  await focused.insertSnippet(new SnippetString().appendText(`${gap}${reference} `));
}

async function pickReference(api: Api): Promise<string | undefined> {
  const choices = (await api.call("catalog/list")).skills.filter(isInsertable).map((skill) => ({
    label: skill.reference,
    description: withoutIcons(skill.description),
  }));
  return (await window.showQuickPick(choices, { title: "Insert a skill reference", matchOnDescription: true }))?.label;
}
