/** Switching skills, and saying why one is off, with a button that switches it on. */

import { basename, dirname } from "node:path";

import type { Skill, SwitchedSkill, SwitchScope, SwitchState } from "skillcar-client";
import { commands, Uri, window, workspace } from "vscode";

import { connect, disconnect, warnOfAgentsThatKeep } from "./agents.js";
import type { Folder } from "./folders.js";
import { confirm, inform, type Offer, report, showDetails, warn } from "./messages.js";
import type { Item } from "./rows.js";
import { counted, withoutAdvice } from "./wording.js";

/** A row of the view, with the folder whose choices it shows. */
export interface Subject extends Item {
  folder: Folder;
}

/** The most that `switch/set` takes in one call. */
const MAX_SKILLS_PER_CALL = 10_000;

/** Does what the checkboxes of these rows stand for. */
export async function flip(subjects: Subject[], on: boolean): Promise<void> {
  for (const { folder, root, extension, agent } of subjects) {
    // One row's failure must not cost the others their switch.
    if (root) await folder.call("root/update", { root: root.id, skillsEnabled: on }).catch(report);
    if (extension) await activate(folder, extension.id, on).catch(report);
    if (agent) await (on ? connect(folder, [agent.id]) : disconnect(folder, [agent.id])).catch(report);
  }
  await switchSkills(subjects, on ? "on" : "off");
}

/** Gives the skills among `subjects` one state, each in its own folder. */
export async function switchSkills(subjects: Subject[], state: SwitchState, scope?: SwitchScope): Promise<void> {
  for (const folder of new Set(subjects.map(({ folder }) => folder))) {
    const skills = subjects.flatMap((it) => (it.folder === folder && it.skill && !it.skill.shadowedBy ? it.skill : []));
    for (let start = 0; start < skills.length; start += MAX_SKILLS_PER_CALL) {
      await switchIn(folder, skills.slice(start, start + MAX_SKILLS_PER_CALL), state, scope);
    }
  }
}

async function switchIn(folder: Folder, skills: Skill[], state: SwitchState, scope?: SwitchScope): Promise<void> {
  const params = { skills: skills.map(({ reference }) => ({ skill: reference, state })), scope };
  // Switching off writes only its own scope, and choosing the shared scope is consent to it.
  if (state !== "off" && scope !== "workspace") {
    const shared = (await folder.call("switch/set", { ...params, dryRun: true })).files.find(isSharedSettings);
    const detail = `This changes ${shared ?? ""}, which everyone who uses the repository shares.`;
    if (shared && !(await confirm("Change the repository's settings?", detail, "Change"))) return;
  }
  const result = await folder.call("switch/set", params);
  warnOfAgentsThatKeep(folder, result.stillIn ?? []);

  // A reset may well leave a skill off, as its default says. That is news only if nothing changed.
  const unmoved = state === "default" && result.changed ? [] : result.skills.filter(({ detail }) => detail);
  const only = unmoved.length === 1 && skills.find(({ reference }) => reference === unmoved[0]?.reference);
  if (only) await sayWhy(warn, folder, only, unmoved[0]?.detail ?? "");
  else if (unmoved.length > 0) warnOfSeveral(unmoved);
}

function isSharedSettings(path: string): boolean {
  return basename(path) === "settings.json" && basename(dirname(path)) === ".skillcar";
}

function warnOfSeveral(skills: SwitchedSkill[]): void {
  const lines = skills.map(({ reference, detail = "" }) => `${reference}: ${withoutAdvice(detail)}`);
  warn(`${counted(skills.length, "skill")} could not be switched as you asked.`, showDetails(lines));
}

export async function explain(folder: Folder, skill: Skill): Promise<void> {
  const { candidates } = await folder.call("catalog/explain", { name: skill.reference });
  await sayWhy(inform, folder, skill, candidates.find(({ path }) => path === skill.path)?.detail ?? "it is gone");
}

async function sayWhy(say: typeof inform, folder: Folder, skill: Skill, detail: string): Promise<void> {
  const offer = await remedy(folder, skill);
  if (offer) say(`${skill.reference}: ${withoutAdvice(detail)}`, offer);
  else say(`${skill.reference}: ${detail}`);
}

/** The button that lifts what restricts a skill, if the user can lift it. */
async function remedy(folder: Folder, skill: Skill): Promise<Offer | undefined> {
  const { reference, shadowedBy, disabledReason, source } = skill;
  const open = (label: string, path: string) => ({ label, run: () => window.showTextDocument(Uri.file(path)) });
  if (shadowedBy) return open("Open the Other Skill", shadowedBy);
  if (!workspace.isTrusted) {
    return { label: "Manage Trust", run: () => commands.executeCommand("workbench.trust.manage") };
  }
  if (disabledReason === "settings_unreadable") {
    const problem = folder.listing?.problems.find(({ code }) =>
      ["settings_unreadable", "state_unreadable"].includes(code),
    );
    return problem && open("Open the File", problem.path);
  }
  if (disabledReason === "inactive_extension") {
    return { label: "Activate the Extension", run: () => activate(folder, source.id ?? "", true) };
  }
  // The server alone knows which scope can lift a restriction, so each is tried without writing.
  for (const scope of ["personal", "user"] as const) {
    const trial = await folder.call("switch/set", { skills: [{ skill: reference, state: "on" }], scope, dryRun: true });
    if (trial.files.length === 0 || trial.skills[0]?.detail) continue;
    const action = skill.enabled ? "Let the Model Use It" : "Switch On";
    const label = scope === "user" ? `${action} in User Settings` : action;
    return { label, run: () => switchIn(folder, [skill], "on", scope) };
  }
  return undefined;
}

async function activate(folder: Folder, extension: string, on: boolean): Promise<void> {
  await folder.call("extension/setActivation", { extension, state: on ? "enabled" : "disabled", scope: "workspace" });
}
