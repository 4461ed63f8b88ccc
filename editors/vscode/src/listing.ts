/** All that the view and the status bar show of one folder, and the sums over it. */

import type { AgentInfo, Extension, Method, Params, Problem, Result, Root, Skill } from "skillcar-client";

import { counted } from "./wording.js";

/** Calls a method in one folder's session. */
export type Call = <M extends Method>(method: M, params?: Params<M>) => Promise<Result<M>>;

export interface Listing {
  skills: Skill[];
  problems: Problem[];
  roots: Root[];
  /** The switch over all roots. */
  additionalRoots: boolean;
  extensions: Extension[];
  profile: string | undefined;
  /** The agents that are present or connected. */
  agents: AgentInfo[];
  /** It is false in an untrusted window, where no row offers a change. */
  writable: boolean;
}

/** If a change falls between these calls, its notification brings another listing. */
export async function fetchListing(call: Call, writable: boolean): Promise<Listing> {
  const [{ skills, problems = [] }, { roots, additionalRoots }, { extensions }, { active }, all] = await Promise.all([
    call("catalog/list", { all: true }),
    call("root/list"),
    call("extension/list"),
    call("profile/list"),
    call("agent/list"),
  ]);
  const agents = all.agents.filter(({ present, connected }) => present || connected);
  return { skills, problems, roots, additionalRoots, extensions, profile: active, agents, writable };
}

export function isOn(skill: Skill): boolean {
  return skill.enabled && !skill.shadowedBy;
}

export function isInsertable(skill: Skill): boolean {
  return isOn(skill) && skill.userInvocable && !skill.reserved;
}

/** About what the model pays, in every request, to be told of these skills. */
export function tokensOf(skills: Skill[]): number {
  const told = skills.filter((skill) => isOn(skill) && skill.modelInvocable && !skill.pathGated);
  return told.reduce((sum, skill) => sum + skill.tokens, 0);
}

export function countOn(skills: Skill[]): string {
  return `${skills.filter(isOn).length.toLocaleString("en")} of ${skills.length.toLocaleString("en")} on`;
}

export function totals(skills: Skill[]): string {
  return `${countOn(skills)} · about ${counted(tokensOf(skills), "token")}`;
}
