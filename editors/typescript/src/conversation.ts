/** All that one conversation needs of skillcar, turn by turn. It restarts a server that has died or hung. */

import { EventEmitter } from "node:events";
import { resolve } from "node:path";

import { type CallOptions, withDeadline } from "./deadline.js";
import { RefusedError, ServerGoneError, SkillcarError, TimeoutError } from "./errors.js";
import { type HeldSkill, HeldSkills } from "./held-skills.js";
import type { Completions, Handshake, Loaded, OpenParams, Problem, Prompt, Reference, Skill } from "./protocol.js";
import { runTool, SEARCH_TOOL, type ToolResult } from "./tools.js";
import type { Workspace } from "./workspace.js";

export interface ConversationOptions extends OpenParams {
  /** The most characters that the list of skills may take. The default is 20,000. */
  budget?: number;
  /** The `held` that was saved when this conversation last ran. */
  held?: readonly HeldSkill[];
}

export interface TurnOptions extends CallOptions {
  /** Decides whether the skills that the user named are delivered. They are verified after it answers. */
  approve?: (skills: readonly Loaded[]) => boolean | Promise<boolean>;
}

/** How the skills stand, as the model and the person should hear it. */
export interface Outlook {
  /** The list of skills, for the system prompt. It is empty if there are none. */
  listing: string;
  /** A sentence for the model about each held skill that was revoked or has come back. */
  updates: string[];
  /** What to show the person. Keep it from the model, as it may say how to lift a switch. */
  notices: string[];
}

export interface Turn extends Outlook {
  /** Whether `listing` differs from the last turn's. It is true in the first. */
  listingChanged: boolean;
  /** The skills that the user named, verified just now. */
  skills: Loaded[];
  /** What to send after the user's text, as user messages: the updates, then each skill's content. */
  context: string[];
}

/** What a conversation needs of its client. */
export interface Restartable {
  readonly handshake: Handshake;
  workspace(place: OpenParams): Workspace;
  restart(options: { force: boolean }): Promise<void>;
}

interface Events {
  /** A held skill can no longer be used. Take back the tools and hooks that were granted for it. */
  revoked: [HeldSkill];
  restored: [HeldSkill];
}

const DEFAULT_BUDGET = 20_000;
/** How often a skill is loaded before one that keeps changing is given up. */
const LOAD_ATTEMPTS = 3;

export class Conversation extends EventEmitter<Events> {
  /** The conversation's session, for any other call, such as `session/update`. */
  readonly workspace: Workspace;
  readonly #client: Restartable;
  readonly #budget: number;
  readonly #cwd: string;
  readonly #held: HeldSkills;
  readonly #touched = new Set<string>();
  /** How many of the touched paths a process has been told of. */
  #reported = { epoch: "", count: 0 };
  /** The epoch and generation at which the held skills were last checked. */
  #checkedAt = "";
  #listing = "";
  #deliveredListing: string | undefined;
  #problems = new Set<string>();
  readonly #notices = new Set<string>();

  constructor(client: Restartable, { budget = DEFAULT_BUDGET, held = [], ...place }: ConversationOptions) {
    super();
    this.#client = client;
    this.#budget = budget;
    this.#cwd = place.cwd ?? place.origin ?? ".";
    this.#held = new HeldSkills(held);
    this.workspace = client.workspace(place);
    this.workspace.on("changed", ({ revoked, restored }) => {
      // If this check fails, the next turn makes it again.
      if (revoked.length > 0 || restored.length > 0) this.#checkHeld().catch(() => undefined);
    });
  }

  /** The skills in the conversation. Save this with the transcript, and pass it back to resume. */
  get held(): HeldSkill[] {
    return this.#held.all;
  }

  /**
   * Prepares the next request to the model. `text` is what the person typed; leave it out between tool calls.
   * If skillcar fails, the turn has the last listing, no skills and a notice.
   */
  async turn(text = "", { approve, ...options }: TurnOptions = {}): Promise<Turn> {
    const skills = await this.#orNotice(options, async (signal) => {
      await this.#refresh(signal);
      return text ? this.#resolve(text, approve, signal) : [];
    });
    for (const skill of skills ?? []) this.#held.add(skill, "user");
    const updates = this.#held.takeUpdates();
    const listingChanged = this.#listing !== this.#deliveredListing;
    this.#deliveredListing = this.#listing;
    return {
      listing: this.#listing,
      listingChanged,
      updates,
      skills: skills ?? [],
      context: [...updates, ...(skills ?? []).map((skill) => skill.content)],
      notices: this.#takeNotices(),
    };
  }

  /** Like a turn with no text, for a request that leaves nothing in the transcript: the next turn repeats the updates. */
  async peek(options: CallOptions = {}): Promise<Outlook> {
    await this.#orNotice(options, (signal) => this.#refresh(signal));
    return { listing: this.#listing, updates: this.#held.updates(), notices: this.#takeNotices() };
  }

  /** Runs the model's call of one of `TOOLS`. */
  runTool(name: string, input: unknown, options: CallOptions = {}): Promise<ToolResult> {
    return runTool(this, name, input, options);
  }

  /** Loads and verifies a skill for the model. */
  async load(skill: string, args?: string, options: CallOptions = {}): Promise<Loaded> {
    const loaded = await this.#withRestart(options, async (signal) => {
      await this.#reportTouched(signal);
      for (let attempt = 0; attempt < LOAD_ATTEMPTS; attempt++) {
        const params = { skill, caller: "model", arguments: args } as const;
        const result = await this.workspace.call("invocation/load", params, { signal });
        if (await this.#verify(result.receipt ?? "", signal)) return result.skill;
      }
      throw keptChanging();
    });
    this.#held.add(loaded, "model");
    return loaded;
  }

  /** The skills that the model may load, best match first. */
  search(query: string, options: CallOptions = {}): Promise<Skill[]> {
    return this.#withRestart(options, async (signal) => {
      await this.#reportTouched(signal);
      return (await this.workspace.call("catalog/search", { query }, { signal })).skills;
    });
  }

  /** Completes the reference that ends at `offset`, by default the end of `text`. */
  complete(text: string, offset?: number, options: CallOptions = {}): Promise<Completions> {
    return this.#withRestart(options, (signal) =>
      this.workspace.call("catalog/complete", { text, offset }, { signal }),
    );
  }

  /** The conversation's catalog, for a menu. With `all`, it has the skills that are off or shadowed too. */
  list({ all = false } = {}, options: CallOptions = {}): Promise<Skill[]> {
    return this.#withRestart(options, async (signal) => {
      return (await this.workspace.call("catalog/list", { all }, { signal })).skills;
    });
  }

  /** The workspace's folder, as the server found it. */
  origin(options: CallOptions = {}): Promise<string> {
    return this.#withRestart(options, () => this.workspace.origin());
  }

  /** Records files that the agent has worked on, which wake the skills whose `paths` match. */
  touch(...paths: string[]): void {
    for (const path of paths) this.#touched.add(path.startsWith("~/") ? path : resolve(this.#cwd, path));
  }

  close(): Promise<void> {
    return this.workspace.close();
  }

  async #refresh(signal: AbortSignal): Promise<void> {
    await this.#reportTouched(signal);
    const { epoch } = this.#client.handshake;
    const prompt = await this.workspace.call("catalog/prompt", { budget: this.#budget }, { signal });
    this.#listing = listingOf(prompt);
    this.#noticeNewProblems(prompt.problems);
    const now = `${epoch} ${prompt.generation}`;
    if (this.#checkedAt !== now) await this.#checkHeld(signal);
    this.#checkedAt = now;
  }

  async #reportTouched(signal: AbortSignal): Promise<void> {
    const { epoch } = this.#client.handshake;
    const known = this.#reported.epoch === epoch ? this.#reported.count : 0;
    const count = this.#touched.size;
    if (known === count) return;
    try {
      await this.workspace.call("session/update", { touchedPaths: [...this.#touched].slice(known) }, { signal });
    } catch (error) {
      // Paths that are refused would be refused in every later turn too.
      if (!(error instanceof RefusedError)) throw error;
      this.#notices.add(error.message);
    }
    this.#reported = { epoch, count };
  }

  /** Asks which held skills are unusable. A new process learns of them by the same call. */
  async #checkHeld(signal?: AbortSignal): Promise<void> {
    const loaded = this.held.map(({ id, caller }) => ({ id, caller }));
    if (loaded.length === 0) return;
    const { revoked = [] } = await this.workspace.call("session/update", { loaded }, { signal });
    for (const skill of this.#held.setUnusable(revoked)) this.emit(skill.revoked ? "revoked" : "restored", skill);
  }

  async #resolve(text: string, approve: TurnOptions["approve"], signal: AbortSignal): Promise<Loaded[]> {
    for (let attempt = 0; attempt < LOAD_ATTEMPTS; attempt++) {
      const params = { messages: [{ source: "user", text }] };
      const { references, skills, receipt } = await this.workspace.call("invocation/resolve", params, { signal });
      for (const notice of references.flatMap(noticeOf)) this.#notices.add(notice);
      if (skills.length === 0 || (approve && !(await approve(skills)))) return [];
      if (await this.#verify(receipt, signal)) return skills;
      // Whatever spoilt the receipt may have changed the listing too.
      await this.#refresh(signal);
    }
    throw keptChanging();
  }

  async #verify(receipt: string, signal: AbortSignal): Promise<boolean> {
    return (await this.workspace.call("invocation/verify", { receipt }, { signal })).valid;
  }

  /** Runs `work`, and once more in a new process if this one has died or hung. Nothing here writes, so that is safe. */
  #withRestart<T>(options: CallOptions, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return withDeadline("the conversation", options, async (signal) => {
      const { epoch } = this.#client.handshake;
      try {
        return await work(signal);
      } catch (error) {
        if (signal.aborted || !(error instanceof ServerGoneError || error instanceof TimeoutError)) throw error;
        // Another conversation may have replaced the process already.
        if (this.#client.handshake.epoch === epoch) {
          await this.#client.restart({ force: true });
          this.#notices.add(`${error.message}, and was restarted.`);
        }
        return work(signal);
      }
    });
  }

  /** Like {@link #withRestart}, but a failure of skillcar becomes a notice. The caller's own stop is still thrown. */
  #orNotice<T>(options: CallOptions, work: (signal: AbortSignal) => Promise<T>): Promise<T | undefined> {
    return withDeadline("the turn", options, async (signal) => {
      try {
        return await this.#withRestart({ signal }, work);
      } catch (error) {
        if (signal.aborted || !(error instanceof SkillcarError)) throw error;
        this.#notices.add(`No skill could be loaded: ${error.message}`);
        return undefined;
      }
    });
  }

  #noticeNewProblems(problems: readonly Problem[]): void {
    const now = new Set(problems.map(({ path, line, message }) => `${path}${line ? `:${line}` : ""}: ${message}`));
    for (const problem of now) if (!this.#problems.has(problem)) this.#notices.add(problem);
    this.#problems = now;
  }

  #takeNotices(): string[] {
    const notices = [...this.#notices];
    this.#notices.clear();
    return notices;
  }
}

function listingOf({ text, omitted }: Prompt): string {
  if (omitted.length === 0) return text;
  return `${text}\nSkills not listed: ${omitted.length}. Find them with the tool ${SEARCH_TOOL}.`.trimStart();
}

/** An unknown word in mid-message is probably a path, but one that starts the message was meant as a skill. */
function noticeOf({ reference, start, detail, suggestions = [] }: Reference): string[] {
  if (detail) return [detail];
  if (start > 0 || suggestions.length === 0) return [];
  return [`${reference}: there is no such skill; did you mean ${suggestions.join(" or ")}?`];
}

function keptChanging(): RefusedError {
  return new RefusedError({ code: "stale", message: "a skill kept changing while it was loaded; try again" });
}
