/** Sorts a host's own skills into those that skillcar governs and those that only the host knows. */

import { type Conversation, type Skill, SkillcarError } from "skillcar-client";

import { realPath } from "./sidecar.js";

/** A skill as its host found it. One that is built in has no path. */
export interface HostSkill {
  name: string;
  description?: string;
  path?: string;
}

/** Every skill of the catalog, whether on or off. */
export class KnownSkills {
  readonly #conversation: Conversation;
  #byName: Map<string, Skill[]> | undefined;
  #isStale = true;

  constructor(conversation: Conversation) {
    this.#conversation = conversation;
    conversation.workspace.on("changed", () => (this.#isStale = true));
  }

  get all(): Skill[] {
    return [...(this.#byName?.values() ?? [])].flat();
  }

  /** Lists the skills again if they have changed. While skillcar is down, the last list stands. */
  async refresh(): Promise<void> {
    if (!this.#isStale) return;
    this.#isStale = false;
    try {
      const byName = new Map<string, Skill[]>();
      for (const skill of await this.#conversation.list({ all: true })) {
        const name = skill.name.toLowerCase();
        byName.set(name, [...(byName.get(name) ?? []), skill]);
      }
      this.#byName = byName;
    } catch (error) {
      this.#isStale = true;
      if (!(error instanceof SkillcarError)) throw error;
    }
  }

  /** The reference that stands for a host's skill: that of the same file, else of the skill that holds its name. */
  referenceOf({ name, path }: HostSkill): string | undefined {
    // Until a list has come, any skill might be off.
    if (!this.#byName) return `/${name}`;
    const namesakes = this.#byName.get(name.toLowerCase()) ?? [];
    const sameFile = (skill: Skill) => path && (skill.path === path || realPath(skill.path) === realPath(path));
    return (namesakes.find(sameFile) ?? namesakes.find((skill) => !skill.reference.includes(":")))?.reference;
  }

  /** The skills that would be lost if the host's listing were dropped whole. */
  hostOnly<T extends HostSkill>(skills: readonly T[]): T[] {
    return skills.filter((skill) => this.referenceOf(skill) === undefined);
  }
}

/** skillcar's listing, followed by the skills that only the host knows. */
export function joinListings(listing: string, hostOnly: readonly HostSkill[]): string {
  const lines = hostOnly.map(({ name, description = "" }) => `- /${name}: ${description}`.replace(/\s+/g, " "));
  return [listing || (lines.length > 0 ? "Skills:" : "No skills are available."), ...lines].join("\n");
}

/** The skill among `skills` that the model's call of the load tool names, with or without the slash. */
export function requestedSkill<T extends HostSkill>(skills: readonly T[], input: { name?: unknown }): T | undefined {
  return skills.find(({ name }) => input.name === name || input.name === `/${name}`);
}
