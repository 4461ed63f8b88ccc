/** An input box whose answer the server judges. */

import { RefusedError } from "skillcar-client";
import { type InputBoxOptions, window } from "vscode";

import { asPlainText } from "./messages.js";

/** The server alone knows what is valid, so its refusal becomes the next prompt. */
export async function askUntilAccepted(box: InputBoxOptions, save: (value: string) => Promise<unknown>): Promise<void> {
  const value = await window.showInputBox(box);
  if (value === undefined) return;
  try {
    await save(value);
  } catch (error) {
    if (!(error instanceof RefusedError)) throw error;
    await askUntilAccepted({ ...box, value, prompt: asPlainText(error.message) }, save);
  }
}
