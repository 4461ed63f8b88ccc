/** Adding whatever a folder holds: a repository of skills, a plugin or a marketplace. */

import { window } from "vscode";

import type { Folder } from "./folders.js";
import { inform, type Offer, showDetails, warn } from "./messages.js";
import { rootName } from "./rows.js";
import { counted, listed, phrase } from "./wording.js";

export async function pickAndAdd(folder: Folder): Promise<void> {
  const picked = await window.showOpenDialog({
    title: "Add a repository of skills, a plugin or a marketplace",
    openLabel: "Add Skills",
    canSelectFiles: false,
    canSelectFolders: true,
  });
  if (picked?.[0]) await add(folder, picked[0].fsPath);
}

export async function add(folder: Folder, path: string): Promise<void> {
  const { roots, extensions, leftOut, changed } = await folder.call("source/add", { path });
  const plugins = extensions.length > 3 ? [counted(extensions.length, "extension")] : extensions.map((it) => it.name);
  const names = listed([...roots.map(rootName), ...plugins]);
  const outcome = changed ? `Added ${names} to ${folder.name}.` : `${folder.name} already has ${names}.`;

  const offers: Offer[] = [];
  if (extensions.some(({ defaultActivation }) => defaultActivation === "disabled")) {
    const run = async () => {
      await folder.call("source/add", { path, everywhere: true });
      inform(`From now on ${listed(plugins)} ${extensions.length === 1 ? "is" : "are"} active in every workspace.`);
    };
    offers.push({ label: "Use in Every Workspace", run });
  }
  if (leftOut.length > 0) offers.push(showDetails(leftOut.map(({ path, detail }) => `${path}: ${detail}`)));
  const text = phrase([outcome, leftOut.length > 0 && `That leaves out ${counted(leftOut.length, "item")}.`], " ");
  (leftOut.length > 0 ? warn : inform)(text, ...offers);
}
