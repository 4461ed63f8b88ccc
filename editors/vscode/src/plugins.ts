/** Commands for skillcar's extensions: the plugin folders that hold skills, not VS Code's own. */

import type { ActivationChoice, ActivationScope, Extension } from "skillcar-client";
import { window } from "vscode";

import type { Folder } from "./folders.js";
import { confirm, inform } from "./messages.js";
import { phrase } from "./wording.js";

export async function editActivation(folder: Folder, extension: Extension): Promise<void> {
  const current = { workspace: extension.workspaceActivation ?? "inherit", default: extension.defaultActivation };
  const choice = (label: string, scope: ActivationScope, state: ActivationChoice) => {
    return { label, scope, state, description: current[scope] === state ? "current" : undefined };
  };
  const choices = [
    choice("Active in this workspace", "workspace", "enabled"),
    choice("Inactive in this workspace", "workspace", "disabled"),
    choice("Follow the default in this workspace", "workspace", "inherit"),
    choice("Active by default", "default", "enabled"),
    choice("Inactive by default", "default", "disabled"),
  ];
  const picked = await window.showQuickPick(choices, { title: `Activation of ${extension.name}` });
  if (!picked) return;
  await folder.call("extension/setActivation", { extension: extension.id, scope: picked.scope, state: picked.state });
}

export async function updateExtension(folder: Folder, { id }: Extension): Promise<void> {
  const { name, version } = (await folder.call("extension/update", { extension: id })).extension;
  inform(`Reloaded ${phrase([name, version], " ")}.`);
}

export async function removeExtension(folder: Folder, extension: Extension): Promise<void> {
  const detail = "Its skills and their switches leave every workspace. The folder is not touched.";
  if (await confirm(`Remove the extension ${extension.name}?`, detail, "Remove")) {
    await folder.call("extension/remove", { extension: extension.id });
  }
}
