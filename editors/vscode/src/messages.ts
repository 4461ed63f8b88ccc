/** Notifications and list entries. Names and descriptions come from other people's files, and must stay text. */

import { window } from "vscode";

/** A notification or a prompt turns `[label](command:…)` into a link that runs the command. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** A quick pick turns `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export async function inform(text: string, ...buttons: string[]): Promise<string | undefined> {
  return window.showInformationMessage(withoutLinks(text), ...buttons);
}

export async function warn(text: string, ...buttons: string[]): Promise<string | undefined> {
  return window.showWarningMessage(withoutLinks(text), ...buttons);
}

export function report(error: unknown): void {
  void window.showErrorMessage(withoutLinks(`Skillcar: ${messageOf(error)}`));
}

export async function confirm(question: string, detail: string, button: string): Promise<boolean> {
  return (await window.showWarningMessage(question, { modal: true, detail }, button)) === button;
}

export async function pickFolder(title: string, openLabel: string): Promise<string | undefined> {
  const picked = await window.showOpenDialog({ title, openLabel, canSelectFiles: false, canSelectFolders: true });
  return picked?.[0]?.fsPath;
}
