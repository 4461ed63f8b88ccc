/** The server as a host owns it: started, called, restarted and closed. */

import { EventEmitter } from "node:events";
import { resolve } from "node:path";

import type { Api, Arguments, Method, Params, Result } from "./api.js";
import { Conversation, type ConversationOptions } from "./conversation.js";
import { ServerGoneError, UnsupportedError } from "./errors.js";
import { ServerProcess, type SpawnOptions } from "./process.js";
import type { CatalogChanged, Handshake, OpenParams } from "./protocol.js";
import { type Owner, Workspace } from "./workspace.js";

interface Events {
  /** The catalog of any session has changed. */
  changed: [CatalogChanged];
  /** The process has ended unasked. Calls fail until `restart()`, which a conversation calls by itself. */
  crashed: [ServerGoneError];
  restarted: [Handshake];
}

export class Skillcar extends EventEmitter<Events> {
  readonly #options: SpawnOptions;
  readonly #byCwd = new Map<string, Workspace>();
  // `spawn` sets both before anyone else holds the client.
  #process!: ServerProcess;
  #api!: Api;
  #restarting: Promise<void> | undefined;
  #closed = false;

  private constructor(options: SpawnOptions) {
    super();
    this.#options = options;
    // Each open workspace listens.
    this.setMaxListeners(0);
  }

  /** Starts `skillcar serve`. */
  static async spawn(options: SpawnOptions = {}): Promise<Skillcar> {
    const client = new Skillcar(options);
    await client.#start();
    return client;
  }

  /** The epoch and features of the current process. */
  get handshake(): Handshake {
    return this.#api.handshake;
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  /** Calls any method. One that needs a session is simpler to call on a {@link Workspace}. */
  call<M extends Method>(method: M, ...params: Arguments<Params<M>>): Promise<Result<M>> {
    return this.#api.call(method, ...params);
  }

  /** The workspace around a folder, trusted as the client is. The same folder gives the same handle. */
  workspaceByCwd(folder = "."): Workspace {
    const cwd = absolute(folder);
    let workspace = this.#byCwd.get(cwd);
    if (!workspace || workspace.closed) {
      workspace = this.workspace({ cwd, trusted: this.#options.trusted ?? true });
      this.#byCwd.set(cwd, workspace);
    }
    return workspace;
  }

  /** A handle with a session of its own, as each conversation needs for its receipts and revocations. */
  workspace(place: OpenParams): Workspace {
    const owner: Owner = {
      api: () => this.#api,
      follow: (onChanged, onRestarted) => {
        this.on("changed", onChanged).on("restarted", onRestarted);
        return () => this.off("changed", onChanged).off("restarted", onRestarted);
      },
    };
    return new Workspace(owner, place);
  }

  /** A conversation with a session of its own. It is about the current folder unless `options` name another. */
  conversation(options: Partial<ConversationOptions> = {}): Conversation {
    if (!this.handshake.features.includes("session_options")) {
      throw new UnsupportedError("a conversation needs the feature session_options; upgrade skillcar");
    }
    const cwd = absolute(options.cwd ?? options.origin ?? ".");
    return new Conversation(this, { ...options, cwd, trusted: options.trusted ?? this.#options.trusted ?? true });
  }

  /**
   * Replaces the process, alive or dead, and so begins a new epoch. No call is sent again.
   * With `force`, the calls under way are not waited for.
   */
  restart({ force = false } = {}): Promise<void> {
    this.#restarting ??= this.#replace(force).finally(() => (this.#restarting = undefined));
    return this.#restarting;
  }

  /** Ends the process for good. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#restarting?.catch(() => undefined);
    await this.#process.stop();
  }

  async #replace(force: boolean): Promise<void> {
    if (this.#closed) throw new ServerGoneError("this client is closed; spawn another");
    await (force ? this.#process.kill() : this.#process.stop());
    await this.#start();
    this.emit("restarted", this.handshake);
  }

  async #start(): Promise<void> {
    const process = new ServerProcess(this.#options, (change) => this.emit("changed", change));
    this.#api = await process.initialize();
    this.#process = process;
    void process.ended.then((error) => {
      if (!process.wasStopped) this.emit("crashed", error);
    });
  }
}

/** The server expands `~/` itself. */
function absolute(folder: string): string {
  return folder.startsWith("~/") ? folder : resolve(folder);
}
