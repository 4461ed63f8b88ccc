/** Binds each command of the manifest to its function. */

import type { SwitchScope, SwitchState } from "skillcar-client";
import { commands, type Disposable } from "vscode";

import { connect, disconnect, pickAndConnect, sync } from "./agents.js";
import type { Folder, Folders } from "./folders.js";
import { pickReference, type Prompt } from "./insert.js";
import { isInsertable } from "./listing.js";
import { report } from "./messages.js";
import type { Target } from "./page/messages.js";
import { editActivation, removeExtension, updateExtension } from "./plugins.js";
import { chooseProfile, removeProfile, saveProfile } from "./profiles.js";
import { editAccess, editAlias, editAliasId, moveRoot, removeRoot, toggleRoots } from "./roots.js";
import type { Server } from "./server.js";
import { add, pickAndAdd } from "./sources.js";
import { explain, type Subject, switchSkills } from "./switches.js";
import type { SkillsView } from "./view.js";

/** What a command is given: rows by the view, a folder's id by the status bar, and nothing by the palette. */
type Argument = Partial<Target> & { folder?: string };

type Action = (argument: Argument) => unknown;

export function registerCommands(server: Server, folders: Folders, view: SkillsView, prompt: Prompt): Disposable[] {
  const clicked = ({ row }: Argument) => view.subjects(row ? [row] : [])[0];

  const onRow =
    <K extends keyof Subject>(key: K, act: (folder: Folder, value: NonNullable<Subject[K]>) => unknown): Action =>
    (argument) => {
      const subject = clicked(argument);
      const value = subject?.[key];
      return subject && value && act(subject.folder, value);
    };

  const onFolder =
    (act: (folder: Folder) => unknown): Action =>
    async (argument) => {
      const named = clicked(argument)?.folder ?? folders.all.find(({ id }) => id === argument.folder);
      const folder = named ?? (await folders.pick());
      return folder && act(folder);
    };

  const switching =
    (state: SwitchState, scope?: SwitchScope): Action =>
    ({ skills = [] }) =>
      switchSkills(view.subjects(skills), state, scope);

  const insertReference: Action = async ({ skills: ids }) => {
    if (ids) {
      const skills = view.subjects(ids).flatMap(({ skill }) => (skill && isInsertable(skill) ? skill : []));
      return prompt.insert(skills.map(({ reference }) => reference));
    }
    const folder = folders.of(prompt.uri) ?? (await folders.pick());
    const reference = folder && (await pickReference((await folder.call("catalog/list")).skills));
    if (reference) await prompt.insert([reference]);
  };

  const actions: Record<string, Action> = {
    insertReference,
    open: onRow("opens", (_, { path, line }) => prompt.openToRead(path, line)),
    explain: onRow("skill", explain),
    filter: () => view.focusFilter(),
    foldAll: () => view.foldAll(),

    switchOn: switching("on"),
    switchOff: switching("off"),
    makeUserOnly: switching("userOnly"),
    resetSkill: switching("default"),
    disableShared: switching("off", "workspace"),
    disableForUser: switching("off", "user"),
    resetForUser: switching("default", "user"),

    chooseProfile: onFolder(chooseProfile),
    saveProfile: onFolder(saveProfile),
    removeProfile: onFolder(removeProfile),

    addSource: onFolder(pickAndAdd),
    searchRoot: onRow("root", (folder, { path }) => path && add(folder, path)),
    toggleRoots: onFolder(toggleRoots),
    editAlias: onRow("root", editAlias),
    editAliasId: onRow("root", editAliasId),
    editAccess: onRow("root", editAccess),
    moveRootUp: onRow("root", (folder, root) => moveRoot(folder, root, "up")),
    moveRootDown: onRow("root", (folder, root) => moveRoot(folder, root, "down")),
    removeRoot: onRow("root", removeRoot),

    editActivation: onRow("extension", editActivation),
    updateExtension: onRow("extension", updateExtension),
    removeExtension: onRow("extension", removeExtension),

    connect: onFolder(pickAndConnect),
    connectAgent: onRow("agent", (folder, { id }) => connect(folder, [id])),
    connectTracked: onRow("agent", (folder, { id }) => connect(folder, [id], true)),
    disconnect: onRow("agent", (folder, { id }) => disconnect(folder, [id])),
    sync: onFolder(sync),

    restart: () => server.restart(),
    showLog: () => server.log.show(),
  };

  return Object.entries(actions).map(([name, action]) =>
    commands.registerCommand(`skillcar.${name}`, async (argument?: Argument | null) => {
      try {
        await action(argument ?? {});
      } catch (error) {
        report(error);
      }
    }),
  );
}
