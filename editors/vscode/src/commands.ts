/** Binds each command of the manifest to its function. */

import type { Api } from "skillcar-client";
import { commands, type Disposable } from "vscode";

import { insertReference } from "./insert.js";
import { report } from "./messages.js";
import { addExtension, editActivation, removeExtension } from "./plugins.js";
import { addRoot, editAccess, editAlias, editAliasId, moveRoot, removeRoot } from "./roots.js";
import type { Row } from "./rows.js";
import type { Server } from "./server.js";
import { explain, setInSettings, toggleRoots } from "./switches.js";

type Action = (api: Api, row?: Row) => Promise<unknown> | undefined;

/** An action for the row that was clicked. */
function on<K extends "skill" | "root" | "extension">(
  kind: K,
  act: (api: Api, subject: NonNullable<Row[K]>) => Promise<unknown>,
): Action {
  return (api, row) => {
    const subject = row?.[kind];
    return subject ? act(api, subject) : undefined;
  };
}

const ACTIONS: Record<string, Action> = {
  insertReference: (api, row) => insertReference(api, row?.skill),
  explain: on("skill", explain),
  resetSkill: on("skill", (api, skill) => setInSettings(api, skill, "default", "workspace")),
  disableForUser: on("skill", (api, skill) => setInSettings(api, skill, "disabled", "user")),
  resetForUser: on("skill", (api, skill) => setInSettings(api, skill, "default", "user")),

  addRoot,
  toggleRoots,
  editAlias: on("root", editAlias),
  editAliasId: on("root", editAliasId),
  editAccess: on("root", editAccess),
  moveRootUp: on("root", (api, root) => moveRoot(api, root, "up")),
  moveRootDown: on("root", (api, root) => moveRoot(api, root, "down")),
  removeRoot: on("root", removeRoot),

  addExtension,
  editActivation: on("extension", editActivation),
  clearExtensionState: on("extension", (api, { id }) => api.call("extension/clearState", { extension: id })),
  updateExtension: on("extension", (api, { id }) => api.call("extension/update", { extension: id })),
  removeExtension: on("extension", removeExtension),
};

export function registerCommands(server: Server): Disposable[] {
  const register = ([name, action]: [string, Action]) =>
    commands.registerCommand(`skillcar.${name}`, async (row?: Row) => {
      try {
        await action(server.requireApi(), row);
      } catch (error) {
        report(error);
      }
    });
  return [
    ...Object.entries(ACTIONS).map(register),
    commands.registerCommand("skillcar.restart", () => server.restart()),
    commands.registerCommand("skillcar.showLog", () => server.log.show()),
  ];
}
