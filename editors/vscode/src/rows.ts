/** What the Skills view shows, as plain data. Nothing here knows VS Code. */

import { basename, dirname } from "node:path";

import type { Extension, Problem, Reason, Root, Roots, Scope, Skill } from "skillcar-client";

export interface Listing extends Omit<Roots, "generation"> {
  skills: Skill[];
  problems: Problem[];
  extensions: Extension[];
  /** False in an untrusted window, where no row offers a change. */
  writable: boolean;
}

export interface Row {
  /** Unique and stable, so that selection and folding outlive a refresh. */
  id: string;
  label: string;
  description?: string;
  tooltip?: string;
  /** A codicon. */
  icon: string;
  /** Absent if the row cannot be switched from here. */
  checked?: boolean;
  /** The manifest's menus match on these. */
  tags?: (string | false)[];
  opens?: { path: string; line?: number };
  /** Rows are made only for the branches that are open. */
  children?: () => Row[];
  expanded?: boolean;
  skill?: Skill;
  root?: Root;
  extension?: Extension;
}

/** VS Code sends all of a branch's rows to the window on each refresh, so long lists are split. */
const PAGE_SIZE = 200;
const MAX_ROWS_EXPANDED = 30;
const MAX_DESCRIPTION_CHARS = 120;

const SCOPES: Record<Scope, string> = {
  system: "system",
  systemDefaults: "system default",
  user: "user",
  workspace: "workspace",
};

const REASONS: Partial<Record<Reason, string>> = {
  hard: "off in workspace settings",
  default: "off",
  inactive_extension: "extension is inactive",
  untrusted: "workspace is not trusted",
  settings_unreadable: "settings cannot be read",
};

export function topRows(listing: Listing): Row[] {
  const bySource = new Map<string, Skill[]>();
  for (const skill of listing.skills) {
    const key = `${skill.source.kind}:${skill.source.id ?? ""}`;
    const skills = bySource.get(key) ?? [];
    skills.push(skill);
    bySource.set(key, skills);
  }
  const withSkills = (row: Row): Row => {
    const skills = bySource.get(row.id) ?? [];
    const description = [row.description, skills.length > 0 ? count(skills) : !row.description && "no skills"];
    const toRow = (skill: Skill) => skillRow(skill, row.id, listing.writable);
    return { ...row, description: phrase(description), ...branch(row.id, skills, toRow) };
  };
  const sources: Row[] = [
    { id: "project:", label: "Project", icon: "repo" },
    { id: "user:", label: "User", icon: "account" },
    ...listing.roots.map((root, index) => rootRow(root, index, listing)),
    ...listing.extensions.map((extension) => extensionRow(extension, listing.writable)),
  ];
  // A shadowed skill has a row of its own that says so.
  const problems = listing.problems.filter(({ code }) => code !== "shadowed");
  return [...sources.map(withSkills), ...problemRows(problems)];
}

export function rootName(root: Root): string {
  return root.alias ?? (root.path ? basename(root.path) : root.id);
}

function rootRow(root: Root, index: number, { roots, additionalRoots, writable }: Listing): Row {
  const valid = root.state !== "invalid";
  const available = root.state === "available";
  return {
    id: `root:${root.id}`,
    label: rootName(root),
    description: phrase([
      root.aliasId && `/${root.aliasId}:…`,
      !available && root.state,
      root.skillsEnabled === false ? "off" : !additionalRoots && "all roots are off",
      root.access !== "inherit" && root.access,
    ]),
    tooltip: phrase([root.path, root.detail], "\n"),
    icon: available ? "root-folder" : "warning",
    checked: writable && valid ? root.skillsEnabled : undefined,
    tags: writable
      ? ["root", valid && "validRoot", index > 0 && "movesUp", index < roots.length - 1 && "movesDown"]
      : [],
    root,
  };
}

function extensionRow(extension: Extension, writable: boolean): Row {
  const available = extension.state === "available";
  const activated = (extension.workspaceActivation ?? extension.defaultActivation) === "enabled";
  return {
    id: `extension:${extension.id}`,
    label: extension.name,
    description: phrase([extension.version, !available && extension.state, !activated && "inactive"]),
    tooltip: phrase([extension.path, extension.detail], "\n"),
    icon: available ? "extensions" : "warning",
    checked: writable ? activated : undefined,
    tags: [writable && "extension"],
    extension,
  };
}

function skillRow(skill: Skill, source: string, writable: boolean): Row {
  const { shadowedBy, lockedScope, disabledReason } = skill;
  // A switch names a reference, so on a shadowed row it would hit the winner.
  const switchable = writable && !shadowedBy && [undefined, "hard", "default"].includes(disabledReason) && !lockedScope;
  const note = noteOn(skill);
  return {
    id: `${source}:${skill.reference}:${skill.path}`,
    label: skill.reference,
    description: phrase([note, skill.description.slice(0, MAX_DESCRIPTION_CHARS).replace(/\s+/g, " ")]),
    tooltip: phrase([skill.description, note, skill.path, shadowedBy && `Shadowed by ${shadowedBy}`], "\n"),
    icon: lockedScope ? "lock" : shadowedBy ? "layers" : switchable || skill.enabled ? "book" : "circle-slash",
    checked: switchable ? skill.enabled : undefined,
    tags: [
      "skill",
      isInsertable(skill) && "usable",
      switchable && "switchable",
      writable && lockedScope === "user" && "userLocked",
    ],
    opens: { path: skill.path },
    skill,
  };
}

export function isInsertable(skill: Skill): boolean {
  return skill.enabled && !skill.shadowedBy && skill.userInvocable && !skill.reserved;
}

function noteOn(skill: Skill): string | undefined {
  if (skill.shadowedBy) return "shadowed";
  if (skill.lockedScope) return `locked by ${SCOPES[skill.lockedScope]} settings`;
  if (skill.disabledReason) return REASONS[skill.disabledReason] ?? skill.disabledReason;
  if (!skill.userInvocable) return skill.modelInvocable ? "model only" : "not invocable";
  return skill.modelInvocable ? undefined : "user only";
}

function problemRows(problems: Problem[]): Row[] {
  if (problems.length === 0) return [];
  const toRow = ({ severity, message, path, line }: Problem, index: number): Row => ({
    id: `problem:${index}`,
    label: `${basename(dirname(path))}/${basename(path)}`,
    description: message,
    tooltip: `${message}\n${path}`,
    icon: severity,
    opens: { path, line },
  });
  const description = problems.length.toLocaleString("en");
  return [{ id: "problems", label: "Problems", description, icon: "warning", ...branch("problems", problems, toRow) }];
}

function branch<T>(id: string, items: T[], toRow: (item: T, index: number) => Row): Pick<Row, "children" | "expanded"> {
  if (items.length === 0) return {};
  if (items.length <= PAGE_SIZE)
    return { children: () => items.map(toRow), expanded: items.length <= MAX_ROWS_EXPANDED };
  const page = (_: unknown, number: number): Row => {
    const start = number * PAGE_SIZE;
    const slice = items.slice(start, start + PAGE_SIZE);
    const [first] = slice.slice(0, 1).map((item) => toRow(item, start));
    return {
      id: `${id}:page:${number}`,
      label: `${start + 1}–${start + slice.length}`,
      description: first && `from ${first.label}`,
      icon: "list-flat",
      children: () => slice.map((item, index) => toRow(item, start + index)),
    };
  };
  return { children: () => Array.from({ length: Math.ceil(items.length / PAGE_SIZE) }, page) };
}

function count(skills: Skill[]): string {
  const on = skills.filter((skill) => skill.enabled && !skill.shadowedBy).length;
  return `${on.toLocaleString("en")} of ${skills.length.toLocaleString("en")} on`;
}

function phrase(parts: (string | false | undefined)[], separator = " · "): string {
  return parts.filter(Boolean).join(separator);
}
