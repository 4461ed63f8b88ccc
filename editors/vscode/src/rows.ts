/** What the Skills view shows, as plain data. Nothing here knows VS Code. */

import { basename, dirname } from "node:path";

import type { AgentInfo, Extension, Problem, Reason, Root, Scope, Skill } from "skillcar-client";

import { countOn, isInsertable, isOn, type Listing, tokensOf, totals } from "./listing.js";
import type { Button, Row } from "./page/messages.js";
import { counted, listed, phrase, withoutBackticks } from "./wording.js";

/** A row, and what it stands for. Its id is unique among its siblings. */
export interface Item {
  row: Row;
  children?: Item[];
  opens?: { path: string; line?: number };
  skill?: Skill;
  root?: Root;
  extension?: Extension;
  agent?: AgentInfo;
}

const MAX_ROWS_UNFOLDED = 50;

const SCOPES: Record<Scope, string> = {
  system: "system",
  systemDefaults: "system default",
  user: "user",
  workspace: "workspace",
  personal: "personal",
};

const REASONS: Partial<Record<Reason, string>> = {
  hard: "off",
  default: "off by default",
  profile: "not in the profile",
  inactive_extension: "extension is inactive",
  untrusted: "workspace is not trusted",
  settings_unreadable: "settings cannot be read",
  workspace_missing: "workspace is gone",
};

/** The reasons that a checkbox can lift. */
const LIFTABLE: (Reason | undefined)[] = [undefined, "hard", "default", "profile"];

const INSERT: Button = { command: "insertReference", label: "Insert", title: "Insert Reference" };
const WHY: Button = { command: "explain", label: "Why?", title: "Why Is It On or Off?" };
const SEARCH: Button = { command: "searchRoot", label: "Search", title: "Search the Whole Folder for Skills" };

export function itemsOf(listing: Listing): Item[] {
  const bySource = new Map<string, Skill[]>();
  for (const skill of listing.skills) {
    const key = `${skill.source.kind}:${skill.source.id ?? ""}`;
    const skills = bySource.get(key) ?? [];
    skills.push(skill);
    bySource.set(key, skills);
  }
  const sources: Item[] = [
    { row: { id: "project:", kind: "group", label: "Project" } },
    { row: { id: "user:", kind: "group", label: "User" } },
    ...listing.roots.map((root, index) => rootItem(root, index, listing)),
    ...listing.extensions.map((extension) => extensionItem(extension, listing.writable)),
  ];
  return [
    profileItem(listing),
    ...agentsGroup(listing),
    ...sources.map((source) => withSkills(source, bySource.get(source.row.id) ?? [], listing)),
    ...problemsGroup(listing.problems),
  ];
}

/** The row above a folder's others, in a window that has several folders. */
export function folderItem(name: string, listing: Listing | undefined, children: Item[]): Item {
  const skills = listing?.skills ?? [];
  const row: Row = { id: "folder", kind: "group", label: name, note: listing && countOn(skills) };
  return { row: { ...row, tokens: tokensOf(skills), tooltip: totals(skills), tags: skillTags(listing) }, children };
}

export function remark(id: string, label: string, more: Partial<Row> = {}): Item {
  return { row: { id, kind: "remark", label, tooltip: label, ...more } };
}

export function rootName(root: Root): string {
  return root.alias ?? (root.path ? basename(root.path) : root.id);
}

function profileItem({ profile, writable }: Listing): Item {
  const choose = { command: "chooseProfile", label: "Choose", title: "Choose Profile" };
  const actions = writable ? { command: choose.command, buttons: [choose] } : {};
  const tooltip = "While a profile is active, the skills outside it are off.";
  return remark("profile", "Profile", { note: profile ?? "none", tooltip, ...actions });
}

function agentsGroup(listing: Listing): Item[] {
  if (listing.agents.length === 0) return [];
  const note = `${listing.agents.filter(({ connected }) => connected).length} of ${listing.agents.length} connected`;
  const row: Row = { id: "agents", kind: "group", label: "Agents", note };
  return [{ row, children: listing.agents.map((agent) => agentItem(agent, listing.writable)) }];
}

function agentItem(agent: AgentInfo, writable: boolean): Item {
  const { gaps = [], outdatedFiles = [] } = agent;
  const effect = agent.connected
    ? "It obeys the switches here."
    : "It ignores the switches here until it is connected.";
  const row: Row = {
    id: agent.id,
    kind: "agent",
    label: agent.name,
    note: phrase([
      agent.connected ? "connected" : "not connected",
      outdatedFiles.length > 0 && "needs a sync",
      gaps.length > 0 && counted(gaps.length, "gap"),
    ]),
    description: counted(agent.skills, "skill"),
    tooltip: `It has ${counted(agent.skills, "skill")}, for about ${counted(agent.tokens, "token")}.\n${effect}`,
    tone: gaps.length + outdatedFiles.length > 0 ? "warning" : undefined,
    tokens: agent.tokens,
    checked: writable ? agent.connected : undefined,
    tags: writable ? [agent.connected ? "connected" : "unconnected"] : [],
    startsFolded: true,
  };
  const children = gaps.map(({ reference, detail, fixable }, index) =>
    remark(`gap:${index}`, phrase([reference, withoutBackticks(detail)], ": "), fixable ? { tone: "warning" } : {}),
  );
  return { row, children, agent };
}

function withSkills(source: Item, skills: Skill[], listing: Listing): Item {
  const { row } = source;
  if (skills.length === 0) return { ...source, row: { ...row, note: row.note ?? "no skills" } };
  return {
    ...source,
    row: {
      ...row,
      note: phrase([row.note, countOn(skills)]),
      tooltip: phrase([row.tooltip, totals(skills)], "\n"),
      tokens: tokensOf(skills),
      tags: [...(row.tags ?? []), ...skillTags(listing)],
      startsFolded: skills.length > MAX_ROWS_UNFOLDED,
    },
    children: skills.map((skill) => skillItem(skill, listing)),
  };
}

function skillTags(listing: Listing | undefined): string[] {
  return listing?.writable ? ["switchable"] : [];
}

function rootItem(root: Root, index: number, { roots, additionalRoots, writable }: Listing): Item {
  const [isValid, isAvailable, isEmpty] = [root.state !== "invalid", root.state === "available", root.skillCount === 0];
  const state = root.skillsEnabled === false ? "off" : !additionalRoots && "all roots are off";
  const tags = ["root", isValid && "validRoot", index > 0 && "movesUp", index < roots.length - 1 && "movesDown"];
  const row: Row = {
    id: `root:${root.id}`,
    kind: "group",
    label: rootName(root),
    note: optional([
      !isAvailable && root.state,
      state,
      root.access !== "inherit" && root.access,
      isEmpty && "no skills",
    ]),
    description: root.aliasId && `/${root.aliasId}:…`,
    tooltip: phrase([root.path, root.detail], "\n"),
    tone: isAvailable && !isEmpty ? undefined : "warning",
    checked: writable && isValid ? root.skillsEnabled : undefined,
    tags: writable ? present(tags) : [],
  };
  const reason = "No SKILL.md loads from its skill folders, such as skills or .agents/skills.";
  const empty = { ...remark("empty", reason, { buttons: writable ? [SEARCH] : [] }), root };
  return { row, root, children: isEmpty ? [empty] : detailOf(root) };
}

function extensionItem(extension: Extension, writable: boolean): Item {
  const { id, name, version, state, path, detail, installedBy = [] } = extension;
  const isActivated = (extension.workspaceActivation ?? extension.defaultActivation) === "enabled";
  const origin = installedBy.length > 0 && `installed by ${listed(installedBy)}`;
  const row: Row = {
    id: `extension:${id}`,
    kind: "group",
    label: name,
    note: optional([state !== "available" && state, !isActivated && "inactive"]),
    description: phrase([version, origin]),
    tooltip: phrase([path, origin, detail], "\n"),
    tone: state === "available" ? undefined : "warning",
    checked: writable ? isActivated : undefined,
    // Only the agent that installed a plugin can update or remove it.
    tags: writable ? present(["extension", !origin && "registered"]) : [],
  };
  return { row, extension, children: detailOf(extension) };
}

function detailOf({ detail }: Root | Extension): Item[] {
  return detail ? [remark("detail", withoutBackticks(detail))] : [];
}

function skillItem(skill: Skill, listing: Listing): Item {
  const { reference, path, shadowedBy, lockedScope, tokens } = skill;
  // A switch names a reference, so on a shadowed row it would hit the winner.
  const isSwitchable = listing.writable && !shadowedBy;
  const hasCheckbox = isSwitchable && !lockedScope && LIFTABLE.includes(skill.disabledReason);
  const agents = listing.agents.filter(({ id }) => skill.agents.includes(id));
  const note = noteOn(skill);
  const facts = [
    note,
    agents.length > 0 ? `In ${listed(agents.map(({ name }) => name))}` : "In no agent here",
    `About ${counted(tokens, "token")} when the model is told of it`,
    path,
    shadowedBy && `Shadowed by ${shadowedBy}`,
  ];
  const row: Row = {
    id: `${reference}:${path}`,
    kind: "skill",
    label: reference,
    note,
    description: skill.description,
    tooltip: `${skill.description}\n\n${phrase(facts, "\n")}`,
    tone: isOn(skill) ? undefined : "off",
    checked: hasCheckbox ? skill.enabled : undefined,
    tokens,
    agents: agents.map(({ id }) => id),
    states: present([isOn(skill) ? "on" : "off", isOn(skill) && !skill.modelInvocable && "user-only"]),
    tags: present(["skill", isInsertable(skill) && "usable", isSwitchable && "switchable"]),
    command: "open",
    buttons: [isInsertable(skill) ? INSERT : WHY],
  };
  return { row, skill, opens: { path } };
}

function noteOn(skill: Skill): string | undefined {
  if (skill.shadowedBy) return "shadowed";
  if (skill.lockedScope) return `locked by ${SCOPES[skill.lockedScope]} settings`;
  if (skill.disabledReason) return REASONS[skill.disabledReason] ?? skill.disabledReason;
  if (!skill.userInvocable) return skill.modelInvocable ? "model only" : "not invocable";
  return skill.modelInvocable ? undefined : "user only";
}

function problemsGroup(all: Problem[]): Item[] {
  // A shadowed skill has a row of its own that says so.
  const problems = all.filter(({ code }) => code !== "shadowed");
  if (problems.length === 0) return [];
  const children = problems.map(({ severity, message, path, line }, index) => {
    const description = withoutBackticks(message);
    const row = { description, tooltip: `${description}\n${path}`, tone: severity, command: "open" };
    return { ...remark(String(index), `${basename(dirname(path))}/${basename(path)}`, row), opens: { path, line } };
  });
  const note = problems.length.toLocaleString("en");
  const startsFolded = problems.length > MAX_ROWS_UNFOLDED;
  return [{ row: { id: "problems", kind: "group", label: "Problems", note, tone: "warning", startsFolded }, children }];
}

function present(words: (string | false)[]): string[] {
  return words.filter((word) => word !== false);
}

function optional(parts: (string | false | undefined)[]): string | undefined {
  return parts.some(Boolean) ? phrase(parts) : undefined;
}
