/** A copy of one workspace's `catalog/list` that keeps itself current by asking only for differences. */

import { EventEmitter } from "node:events";

import type { Problem, Skill, SkillList } from "./protocol.js";
import type { Session } from "./session.js";

/** Never changed once it is handed out. */
export interface CatalogSnapshot {
  readonly epoch: string;
  readonly generation: number;
  /** The skills that are on and not shadowed, sorted by reference. */
  readonly skills: readonly Skill[];
  readonly problems: readonly Problem[];
}

/** For display only: being listed here is no permission to use a skill. */
export class LiveCatalog extends EventEmitter<{ updated: [CatalogSnapshot]; failed: [unknown] }> {
  readonly #session: () => Promise<Session>;
  #current: CatalogSnapshot;

  private constructor(session: () => Promise<Session>, first: CatalogSnapshot) {
    super();
    this.#session = session;
    this.#current = first;
  }

  static async load(session: () => Promise<Session>): Promise<LiveCatalog> {
    return new LiveCatalog(session, await fetchSnapshot(await session()));
  }

  get current(): CatalogSnapshot {
    return this.#current;
  }

  /** Asks now, without waiting for a notification. A reply that a newer one has overtaken is dropped. */
  async refresh(): Promise<CatalogSnapshot> {
    const next = await fetchSnapshot(await this.#session(), this.#current);
    // A process has ended, and its calls have failed, before the next starts: another epoch is a later one.
    if (next.epoch !== this.#current.epoch || next.generation > this.#current.generation) {
      this.#current = next;
      this.emit("updated", next);
    }
    return this.#current;
  }
}

async function fetchSnapshot(session: Session, held?: CatalogSnapshot): Promise<CatalogSnapshot> {
  const { epoch } = session.api.handshake;
  const base = held?.epoch === epoch ? held : undefined;
  const list = await session.call("catalog/list", { since: base?.generation });
  return {
    epoch,
    generation: list.generation,
    skills: list.partial && base ? patched(base.skills, list) : list.skills,
    problems: list.problems ?? base?.problems ?? [],
  };
}

function patched(skills: readonly Skill[], { skills: changed, removed = [] }: SkillList): readonly Skill[] {
  const outdated = new Set([...removed, ...changed.map((skill) => skill.id)]);
  if (outdated.size === 0) return skills;
  // The server orders by UTF-8 bytes, which `<` on strings does not.
  return [...skills.filter((skill) => !outdated.has(skill.id)), ...changed]
    .map((skill) => ({ skill, key: Buffer.from(skill.reference) }))
    .sort((a, b) => a.key.compare(b.key))
    .map(({ skill }) => skill);
}
