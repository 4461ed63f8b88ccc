/** Commands that edit, reorder, switch and remove roots. */

import type { Access, Root } from "skillcar-client";
import { window } from "vscode";

import { askUntilAccepted } from "./ask.js";
import type { Folder } from "./folders.js";
import { confirm, inform, warn } from "./messages.js";
import { rootName } from "./rows.js";

const ACCESS: Record<Access, string> = {
  inherit: "As the agent may use the project",
  "read-write": "The agent may change files",
  "read-only": "The agent may only read. Choosing this switches the root's skills off until you tick it",
};

export function editAlias(folder: Folder, root: Root): Promise<void> {
  const box = { title: "Display name (alias)", value: root.alias, prompt: "Leave it empty to show the folder's name." };
  return askUntilAccepted(box, (alias) => folder.call("root/update", { root: root.id, alias }));
}

export function editAliasId(folder: Folder, root: Root): Promise<void> {
  const prompt = "References with the old prefix stop working at once.";
  const box = { title: "Reference prefix (aliasId)", value: root.aliasId, prompt };
  return askUntilAccepted(box, (aliasId) => folder.call("root/update", { root: root.id, aliasId }));
}

export async function editAccess(folder: Folder, root: Root): Promise<void> {
  const choices = (Object.keys(ACCESS) as Access[]).map((access) => ({
    label: access,
    description: access === root.access ? "current" : undefined,
    detail: ACCESS[access],
  }));
  const picked = await window.showQuickPick(choices, { title: "Access, which the agent's host enforces" });
  if (picked) await folder.call("root/update", { root: root.id, access: picked.label });
}

export async function moveRoot(folder: Folder, root: Root, direction: "up" | "down"): Promise<void> {
  const { roots } = await folder.call("root/list");
  const index = roots.findIndex(({ id }) => id === root.id);
  if (direction === "up" && index === 0) return;
  await folder.call("root/move", { root: root.id, before: roots[direction === "up" ? index - 1 : index + 2]?.id });
}

export async function removeRoot(folder: Folder, root: Root): Promise<void> {
  const detail = "Its skills leave this workspace. The folder is not touched.";
  if (await confirm(`Remove the root ${rootName(root)}?`, detail, "Remove")) {
    await folder.call("root/remove", { root: root.id });
  }
}

/** The one switch over all roots, which leaves each root's own choice alone. */
export async function toggleRoots(folder: Folder): Promise<void> {
  const enabled = !(await folder.call("root/list")).additionalRoots;
  const { additionalRoots } = await folder.call("settings/setAdditionalRoots", { enabled });
  if (additionalRoots === enabled) inform(`Skills from roots are ${enabled ? "on" : "off"} in all workspaces.`);
  else warn("Roots stay off: the workspace or system settings set skills.additionalRoots to false.");
}
