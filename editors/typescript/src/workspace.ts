/** A host's handle on one workspace. It opens its session on first use, and again after a restart. */

import { EventEmitter } from "node:events";

import type { Api, Result } from "./api.js";
import { withDeadline } from "./deadline.js";
import { RefusedError, ServerGoneError } from "./errors.js";
import { LiveCatalog } from "./live-catalog.js";
import type {
  CatalogChanged,
  ExtensionStateUpdate,
  OpenParams,
  OperationAccepted,
  OperationFinished,
  UpdateSessionParams,
  WorkspaceExtensionState,
} from "./protocol.js";
import { Session, type SessionArguments, type SessionMethod } from "./session.js";

/** What a workspace needs of its client. */
export interface Owner {
  /** The current process. */
  api(): Api;
  /** Subscribes to every session's changes and to restarts, until the function returned is called. */
  follow(onChanged: (change: CatalogChanged) => void, onRestarted: () => void): () => void;
}

interface StateOptions {
  /** Refuses the batch if the extension has been updated since. */
  ifArtifactGeneration?: number;
  /** With false, the reply is only an id for `operation/get`. */
  wait?: boolean;
}

/** What `session/update` replaces, other than trust. */
const LASTING_OPTIONS = ["cwd", "agent", "profile", "directories", "roots", "disabled", "reservedNames"] as const;

export class Workspace extends EventEmitter<{ changed: [CatalogChanged] }> {
  readonly #owner: Owner;
  readonly #unfollow: () => void;
  /** How the next session is opened: where, and with what trust and options, the last one left off. */
  readonly #place: OpenParams;
  #opening: { api: Api; session: Promise<Session> } | undefined;
  #catalog: Promise<LiveCatalog> | undefined;
  #lastWordOnTrust: boolean | undefined;
  #closed = false;

  constructor(owner: Owner, place: OpenParams) {
    super();
    this.#owner = owner;
    this.#place = { ...place };
    this.#unfollow = owner.follow(
      (change) => void this.#onChanged(change),
      () => this.#refreshCatalog(),
    );
  }

  get closed(): boolean {
    return this.#closed;
  }

  /** Calls a method in this workspace's session. Calls take effect in the order made. */
  async call<M extends SessionMethod>(method: M, ...[params, options = {}]: SessionArguments<M>): Promise<Result<M>> {
    const update = (method === "session/update" ? params : undefined) as UpdateSessionParams | undefined;
    const session = this.#session();
    // Trust that was withdrawn stays withdrawn, even if the process dies before it answers.
    if (update?.trusted === false) this.#place.trusted = false;
    if (update?.trusted !== undefined) this.#lastWordOnTrust = update.trusted;
    const result = await withDeadline(method, options, async (signal) => {
      const args = [params, { ...options, signal }] as SessionArguments<M>;
      return (await session).call(method, ...args);
    });
    if (update) this.#remember(update);
    return result;
  }

  /** The workspace's folder, as the server found it. */
  async origin(): Promise<string> {
    return (await this.#session()).opened.workspace;
  }

  /** The default, the override and the outcome for each skill of an extension, given by id or name. */
  extensionState(extension: string): Promise<WorkspaceExtensionState> {
    return this.call("extension/getState", { extension });
  }

  /** Merges overrides in one commit. It never writes settings: a server without `extension_state` is an error. */
  setExtensionState(
    id: string,
    update: ExtensionStateUpdate,
    options: StateOptions & { wait: false },
  ): Promise<OperationAccepted>;
  setExtensionState(
    id: string,
    update: ExtensionStateUpdate,
    options?: StateOptions & { wait?: true },
  ): Promise<OperationFinished>;
  setExtensionState(extension: string, update: ExtensionStateUpdate, options?: StateOptions) {
    return this.call("extension/setState", { extension, update, ...options });
  }

  /** The one live catalog of this handle. It follows changes and restarts until the handle is closed. */
  catalog(): Promise<LiveCatalog> {
    this.#catalog ??= LiveCatalog.load(() => this.#session()).catch((error: unknown) => {
      this.#catalog = undefined;
      throw error;
    });
    return this.#catalog;
  }

  /** Releases the session and its watches. */
  async close(): Promise<void> {
    const opening = this.#opening;
    this.#closed = true;
    this.#opening = undefined;
    this.#unfollow();
    const session = await opening?.session.catch(() => undefined);
    await session?.close().catch((error: unknown) => {
      if (!(error instanceof ServerGoneError)) throw error;
    });
  }

  /** Keeps what an update changed, for the session that follows a restart. */
  #remember(update: UpdateSessionParams): void {
    if (update.trusted && this.#lastWordOnTrust) this.#place.trusted = true;
    for (const option of LASTING_OPTIONS) {
      if (update[option] !== undefined) Object.assign(this.#place, { [option]: update[option] });
    }
  }

  #session(): Promise<Session> {
    if (this.#closed) throw new RefusedError({ code: "unknown_session", message: "this workspace handle is closed" });
    const api = this.#owner.api();
    if (this.#opening?.api !== api) this.#opening = { api, session: this.#open(api) };
    return this.#opening.session;
  }

  async #open(api: Api): Promise<Session> {
    try {
      const opened = await api.call("session/open", { ...this.#place });
      // From here on the origin is fixed, wherever the cwd goes.
      this.#place.origin = opened.workspace;
      return new Session(api, opened);
    } catch (error) {
      if (this.#opening?.api === api) this.#opening = undefined;
      throw error;
    }
  }

  async #onChanged(change: CatalogChanged): Promise<void> {
    if (this.#opening?.api !== this.#owner.api()) return;
    const session = await this.#opening.session.catch(() => undefined);
    if (session?.opened.session !== change.session) return;
    this.#refreshCatalog();
    this.emit("changed", change);
  }

  #refreshCatalog(): void {
    this.#catalog?.then(
      (catalog) => catalog.refresh().catch((error: unknown) => catalog.emit("failed", error)),
      // Whoever asked for the catalog has this error.
      () => undefined,
    );
  }
}
