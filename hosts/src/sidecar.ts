/** The skillcar process behind an adapter, and the workspace that it was installed for. */

import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";

import { type Conversation, type ConversationOptions, Skillcar } from "skillcar-client";

/** What the installer tells an adapter. */
export interface AdapterOptions {
  /** The one workspace in which the adapter acts. */
  workspace: string;
  /** The binary. If it is gone, `skillcar` on `PATH` is tried. */
  command?: string;
  /** Variables to lay over the host's own, so that skillcar finds the user's folders. Null removes one. */
  env?: Record<string, string | null>;
}

/** A person is waiting, so a hung server is replaced sooner than the client's default would. */
const TIMEOUT_MS = 10_000;

export class Sidecar {
  readonly #options: AdapterOptions;
  readonly #workspace: string;
  #client: Promise<Skillcar> | undefined;

  constructor(options: AdapterOptions) {
    this.#options = options;
    this.#workspace = realPath(options.workspace);
  }

  /** Whether `cwd` lies in the workspace and in no repository inside it. Other workspaces thus start no process. */
  contains(cwd: string): boolean {
    let folder = realPath(cwd);
    while (folder !== this.#workspace) {
      if (folder === dirname(folder) || existsSync(join(folder, ".git"))) return false;
      folder = dirname(folder);
    }
    return true;
  }

  /**
   * Opens a conversation. There is none in another workspace, nor if skillcar cannot start, which `notify` is told.
   * The host then keeps its own skills.
   */
  async open(
    options: ConversationOptions & { cwd: string },
    notify: (notice: string) => void,
  ): Promise<Conversation | undefined> {
    if (!this.contains(options.cwd)) return undefined;
    try {
      const client = await (this.#client ??= this.#spawn());
      const conversation = client.conversation(options);
      // Outside git, only the server knows whether a subfolder is a workspace of its own.
      if (realPath(await conversation.origin()) === this.#workspace) return conversation;
      await conversation.close();
    } catch (error) {
      notify(`skillcar did not start, so its switches and roots do not apply: ${(error as Error).message}`);
    }
    return undefined;
  }

  async close(): Promise<void> {
    const client = await this.#client?.catch(() => undefined);
    this.#client = undefined;
    await client?.close();
  }

  async #spawn(): Promise<Skillcar> {
    const { command, env } = this.#options;
    const variables = Object.entries({ ...process.env, ...env }).filter(([, value]) => value !== null);
    try {
      return await Skillcar.spawn({
        command: command && existsSync(command) ? command : "skillcar",
        env: Object.fromEntries(variables) as NodeJS.ProcessEnv,
        timeout: TIMEOUT_MS,
        // The log would be drawn over the host's screen.
        onLog: () => undefined,
      });
    } catch (error) {
      this.#client = undefined;
      throw error;
    }
  }
}

/** `path` with its links resolved, or as it is if it does not exist. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
