/** Commands that add, edit, reorder and remove roots. */

import { type Access, type Api, RefusedError, type Root } from "skillcar-client";
import { type InputBoxOptions, window } from "vscode";

import { confirm, inform, pickFolder, withoutLinks } from "./messages.js";
import { rootName } from "./rows.js";

const ACCESS: Record<Access, string> = {
  inherit: "As the agent may use the project",
  "read-write": "The agent may change files",
  "read-only": "The agent may only read. Choosing this switches the root's skills off until you tick it",
};

export async function addRoot(api: Api): Promise<void> {
  const path = await pickFolder("Add a repository's skills to this workspace", "Add Root");
  if (!path) return;
  const { root, revived } = await api.call("root/add", { path });
  if (revived) void inform(`${rootName(root)} is already a root.`);
}

export function editAlias(api: Api, root: Root): Promise<void> {
  const box = { title: "Display name (alias)", value: root.alias, prompt: "Leave it empty to show the folder's name." };
  return askUntilAccepted(box, (alias) => api.call("root/update", { root: root.id, alias }));
}

export function editAliasId(api: Api, root: Root): Promise<void> {
  const prompt = "References with the old prefix stop working at once.";
  const box = { title: "Reference prefix (aliasId)", value: root.aliasId, prompt };
  return askUntilAccepted(box, (aliasId) => api.call("root/update", { root: root.id, aliasId }));
}

export async function editAccess(api: Api, root: Root): Promise<void> {
  const choices = (Object.keys(ACCESS) as Access[]).map((access) => ({
    label: access,
    description: access === root.access ? "current" : undefined,
    detail: ACCESS[access],
  }));
  const picked = await window.showQuickPick(choices, { title: "Access, which the agent's host enforces" });
  if (picked) await api.call("root/update", { root: root.id, access: picked.label });
}

export async function moveRoot(api: Api, root: Root, direction: "up" | "down"): Promise<void> {
  const { roots } = await api.call("root/list");
  const index = roots.findIndex(({ id }) => id === root.id);
  if (direction === "up" && index === 0) return;
  await api.call("root/move", { root: root.id, before: roots[direction === "up" ? index - 1 : index + 2]?.id });
}

export async function removeRoot(api: Api, root: Root): Promise<void> {
  const detail = "Its skills leave this workspace. The folder is not touched.";
  if (await confirm(`Remove the root ${rootName(root)}?`, detail, "Remove")) {
    await api.call("root/remove", { root: root.id });
  }
}

/** The server alone knows what is valid, so its refusal becomes the next prompt. */
async function askUntilAccepted(box: InputBoxOptions, save: (value: string) => Promise<unknown>): Promise<void> {
  const value = await window.showInputBox(box);
  if (value === undefined) return;
  try {
    await save(value);
  } catch (error) {
    if (!(error instanceof RefusedError)) throw error;
    await askUntilAccepted({ ...box, value, prompt: withoutLinks(error.message) }, save);
  }
}
