/** Notifications and list entries. Names and descriptions come from other people's files, and must stay text. */

import { window } from "vscode";

import { firstLines, withoutBackticks } from "./wording.js";

/** A button of a notification. */
export interface Offer {
  label: string;
  run?: () => PromiseLike<unknown>;
}

/** A dialog cannot scroll on every platform. */
const MAX_DETAIL_LINES = 20;

/** A notification or a prompt turns `[label](command:…)` into a link that runs the command. */
export function asPlainText(text: string): string {
  return withoutBackticks(text).replaceAll("](", "]\u200b(");
}

/** A quick pick or the status bar turns `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** It returns at once, since a notification may stay unanswered. */
export function inform(text: string, ...offers: Offer[]): void {
  void runChosen(window.showInformationMessage(asPlainText(text), ...offers.map(({ label }) => label)), offers);
}

export function warn(text: string, ...offers: Offer[]): void {
  void runChosen(window.showWarningMessage(asPlainText(text), ...offers.map(({ label }) => label)), offers);
}

export function report(error: unknown): void {
  void window.showErrorMessage(asPlainText(`Skillcar: ${messageOf(error)}`));
}

/** The button that shows what is too long for a notification. */
export function showDetails(lines: string[]): Offer {
  const detail = withoutBackticks(firstLines(lines, MAX_DETAIL_LINES));
  return { label: "Details", run: () => window.showInformationMessage("Skillcar", { modal: true, detail }) };
}

export async function confirm(question: string, detail: string, button: string): Promise<boolean> {
  const options = { modal: true, detail: withoutBackticks(detail) };
  return (await window.showWarningMessage(asPlainText(question), options, button)) === button;
}

async function runChosen(answer: Thenable<string | undefined>, offers: Offer[]): Promise<void> {
  const chosen = await answer;
  try {
    await offers.find(({ label }) => label === chosen)?.run?.();
  } catch (error) {
    report(error);
  }
}
