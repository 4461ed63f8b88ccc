/** Commands for skillcar's extensions: the plugin folders that hold skills, not VS Code's own. */

import type { ActivationChoice, ActivationScope, Api, Extension } from "skillcar-client";
import { window } from "vscode";

import { confirm, pickFolder } from "./messages.js";

export async function addExtension(api: Api): Promise<void> {
  const path = await pickFolder("Add a plugin folder's skills to every workspace", "Add Extension");
  if (path) await api.call("extension/add", { path });
}

export async function editActivation(api: Api, extension: Extension): Promise<void> {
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
  await api.call("extension/setActivation", { extension: extension.id, scope: picked.scope, state: picked.state });
}

export async function removeExtension(api: Api, extension: Extension): Promise<void> {
  const detail = "Its skills and their switches leave every workspace. The folder is not touched.";
  if (await confirm(`Remove the extension ${extension.name}?`, detail, "Remove")) {
    await api.call("extension/remove", { extension: extension.id });
  }
}
