/** Offers, once for each, to register the window's other folders as roots. They never become roots unasked. */

import { realpath } from "node:fs/promises";

import { type Memento, workspace } from "vscode";

import { inform, report } from "./messages.js";
import type { Server } from "./server.js";

const OFFERED = "offeredFolders";

export async function offerFoldersAsRoots(server: Server, memory: Memento): Promise<void> {
  const { api } = server;
  const offered = memory.get<string[]>(OFFERED, []);
  const others = workspace.workspaceFolders?.slice(1) ?? [];
  const fresh = others.filter(({ uri }) => uri.scheme === "file" && !offered.includes(uri.fsPath));
  if (!api || !workspace.isTrusted || fresh.length === 0) return;
  await memory.update(OFFERED, [...offered, ...fresh.map(({ uri }) => uri.fsPath)]);

  const registered = new Set((await api.call("root/list")).roots.map((root) => root.path));
  const folders = [];
  for (const { name, uri } of fresh) {
    const path = await realpath(uri.fsPath).catch(() => undefined);
    if (path && !registered.has(path)) folders.push({ name, path });
  }
  if (folders.length === 0) return;

  const names = new Intl.ListFormat("en").format(folders.map(({ name }) => name));
  const question = `Use the skills of ${names} in this workspace? Agents that use skillcar here will see them too.`;
  if ((await inform(question, "Add as Roots", "No")) !== "Add as Roots") return;
  for (const { path } of folders) await server.requireApi().call("root/add", { path }).catch(report);
}
