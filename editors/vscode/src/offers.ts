/** What the extension offers unasked, each thing once. Nothing happens unless the user accepts. */

import { realpath } from "node:fs/promises";

import { type ExtensionContext, type Memento, workspace } from "vscode";

import { connect, connectable, namesOf } from "./agents.js";
import type { Folder, Folders } from "./folders.js";
import { inform, report } from "./messages.js";
import { listed } from "./wording.js";

export function makeOffers(folders: Folders, { globalState, workspaceState }: ExtensionContext): void {
  const [first, ...others] = folders.all;
  if (!first?.listing || !workspace.isTrusted) return;
  offerRoots(first, others, workspaceState).catch(report);
  // Without skills there is nothing to connect an agent to, so the one offer is kept for a better moment.
  if (first.listing.skills.length > 0) offerAgents(first, globalState).catch(report);
}

async function offerRoots(first: Folder, others: Folder[], memory: Memento): Promise<void> {
  const fresh = await takeFresh(
    memory,
    "offeredFolders",
    others.map(({ path }) => path),
  );
  const folders: { name: string; path: string }[] = [];
  for (const folder of others.filter((it) => fresh.includes(it.path))) {
    const path = await realpath(folder.path).catch(() => undefined);
    if (path && !first.listing?.roots.some((root) => root.path === path)) folders.push({ name: folder.name, path });
  }
  if (folders.length === 0) return;

  const names = listed(folders.map(({ name }) => name));
  const run = async () => {
    for (const { path } of folders) await first.call("root/add", { path }).catch(report);
  };
  const question = `Use the skills of ${names} in ${first.name} too? Agents that use skillcar there will see them.`;
  inform(question, { label: "Add as Roots", run }, { label: "No" });
}

async function offerAgents(folder: Folder, memory: Memento): Promise<void> {
  const fresh = await takeFresh(memory, "offeredAgents", folder.listing?.agents.map(({ id }) => id) ?? []);
  if (fresh.length === 0) return;
  const agents = (await connectable(folder)).filter((id) => fresh.includes(id));
  if (agents.length === 0) return;
  const question = `Connect ${namesOf(folder, agents)}? A connected agent has the skills that are on here, and no others.`;
  inform(question, { label: "Connect…", run: () => connect(folder, agents) }, { label: "No" });
}

/** The names that were never offered. They count as offered from now on. */
async function takeFresh(memory: Memento, key: string, names: string[]): Promise<string[]> {
  const offered = memory.get<string[]>(key, []);
  const fresh = names.filter((name) => !offered.includes(name));
  if (fresh.length > 0) await memory.update(key, [...offered, ...fresh]);
  return fresh;
}
