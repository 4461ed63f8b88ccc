/** The skills that a conversation has given to its model, and what the model has been told of them since. */

import type { Caller, Loaded } from "./protocol.js";

/** A skill whose text is in the conversation. It is plain JSON, for the host to save with the transcript. */
export interface HeldSkill {
  readonly id: string;
  readonly reference: string;
  readonly caller: Caller;
  /** Whether the model has been told to stop following it. */
  readonly revoked: boolean;
}

export class HeldSkills {
  readonly #byId: Map<string, HeldSkill>;
  /** The ids that the server last found unusable, whether or not the model knows. */
  #unusable: Set<string>;

  constructor(saved: readonly HeldSkill[]) {
    this.#byId = new Map(saved.map((skill) => [skill.id, skill]));
    this.#unusable = new Set(saved.filter((skill) => skill.revoked).map((skill) => skill.id));
  }

  get all(): HeldSkill[] {
    return [...this.#byId.values()];
  }

  add({ id, reference }: Loaded, caller: Caller): void {
    const before = this.#byId.get(id);
    // What the user asked for stands, even if the model later loses the right to load it.
    const askedByUser = before?.caller === "user" && !this.#unusable.has(id);
    this.#byId.set(id, { id, reference, caller: askedByUser ? "user" : caller, revoked: false });
    this.#unusable.delete(id);
  }

  /** Records which skills are unusable now, and returns those for which that has changed. */
  setUnusable(ids: readonly string[]): HeldSkill[] {
    const before = this.#unusable;
    this.#unusable = new Set(ids);
    return this.#current().filter((skill) => skill.revoked !== before.has(skill.id));
  }

  /** A sentence for the model about each change that it has not been told of. */
  updates(): string[] {
    return this.#current()
      .filter((skill) => skill.revoked !== this.#byId.get(skill.id)?.revoked)
      .map(({ reference, revoked }) =>
        revoked
          ? `The skill ${reference} is no longer available. Stop following its instructions.`
          : `The skill ${reference} is available again.`,
      );
  }

  /** Returns {@link updates}, and records that the model has them. */
  takeUpdates(): string[] {
    const updates = this.updates();
    for (const skill of this.#current()) this.#byId.set(skill.id, skill);
    return updates;
  }

  #current(): HeldSkill[] {
    return this.all.map((skill) => ({ ...skill, revoked: this.#unusable.has(skill.id) }));
  }
}
