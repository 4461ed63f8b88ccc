/** The window's folders. Each has a session of its own, which reads and writes that folder's choices. */

import type { Api, Method, Params, Result } from "skillcar-client";
import { Disposable, EventEmitter, type Uri, window, workspace, type WorkspaceFolder } from "vscode";

import { type Call, fetchListing, type Listing } from "./listing.js";
import { messageOf, withoutIcons } from "./messages.js";
import type { Server } from "./server.js";

/** One folder, for as long as one server process runs. */
export class Folder {
  readonly id: string;
  readonly name: string;
  readonly path: string;
  /** What the server last said, or why it could not say. Both are absent at first. */
  listing: Listing | undefined;
  failure: string | undefined;
  readonly #api: Api;
  readonly #onListed: () => void;
  #session: string | undefined;
  #lastRefresh = Promise.resolve();
  #isRefreshWaiting = false;

  constructor({ uri, name }: WorkspaceFolder, api: Api, onListed: () => void) {
    this.id = uri.toString();
    this.name = name;
    this.path = uri.fsPath;
    this.#api = api;
    this.#onListed = onListed;
  }

  get session(): string | undefined {
    return this.#session;
  }

  readonly call: Call = async <M extends Method>(method: M, params?: Params<M>): Promise<Result<M>> => {
    // Without a session, the server would answer for the window's first folder.
    if (!this.#session) throw new Error(this.failure ?? `the skills of ${this.name} are still being read`);
    const inSession = { ...params, session: this.#session } as Params<M>;
    return this.#api.call(method, inSession);
  };

  /** Resolves once the listing shows all that has happened so far. A burst of calls shares one request. */
  refresh(): Promise<void> {
    if (this.#isRefreshWaiting) return this.#lastRefresh;
    this.#isRefreshWaiting = true;
    return (this.#lastRefresh = this.#lastRefresh.then(() => {
      this.#isRefreshWaiting = false;
      return this.#list();
    }));
  }

  async close(): Promise<void> {
    await this.#lastRefresh;
    // This fails only if the session never opened, or has ended with its server.
    await this.call("session/close").catch(() => undefined);
  }

  async #list(): Promise<void> {
    try {
      const options = { cwd: this.path, trusted: workspace.isTrusted };
      this.#session ??= (await this.#api.call("session/open", options)).session;
      [this.listing, this.failure] = [await fetchListing(this.call, workspace.isTrusted), undefined];
    } catch (error) {
      [this.listing, this.failure] = [undefined, messageOf(error)];
    }
    this.#onListed();
  }
}

/** Keeps one {@link Folder} for each of the window's folders, and its listing current. */
export class Folders implements Disposable {
  readonly #changed = new EventEmitter<void>();
  /** A listing has changed, or the set of folders has. */
  readonly onChanged = this.#changed.event;
  readonly #server: Server;
  readonly #subscriptions: Disposable;
  #folders: Folder[] = [];

  constructor(server: Server) {
    this.#server = server;
    this.#subscriptions = Disposable.from(
      server.onChanged(() => this.#follow([])),
      workspace.onDidChangeWorkspaceFolders(() => this.#follow(this.#folders)),
      server.onCatalogChanged(({ session }) => this.#folders.find((it) => it.session === session)?.refresh()),
    );
  }

  get all(): readonly Folder[] {
    return this.#folders;
  }

  /** The folder whose skills a document sees: its own, else the first. */
  of(document: Uri | undefined): Folder | undefined {
    const id = document && workspace.getWorkspaceFolder(document)?.uri.toString();
    return this.#folders.find((folder) => folder.id === id) ?? this.#folders[0];
  }

  /** The folder for a command that names none. The user is asked if there are several. */
  async pick(): Promise<Folder | undefined> {
    if (this.#folders.length === 0) throw new Error("the server is not running in a folder; see the Skills view");
    if (this.#folders.length === 1) return this.#folders[0];
    const choices = this.#folders.map((folder) => ({ label: withoutIcons(folder.name), folder }));
    return (await window.showQuickPick(choices, { title: "For which folder?" }))?.folder;
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }

  /** `open` holds the folders that have a session with the present server. */
  #follow(open: Folder[]): void {
    const { api } = this.#server;
    const create = (source: WorkspaceFolder, api: Api) => new Folder(source, api, () => this.#changed.fire());
    const sources = workspace.workspaceFolders?.filter(({ uri }) => uri.scheme === "file") ?? [];
    const find = ({ uri }: WorkspaceFolder) => open.find(({ id }) => id === uri.toString());
    this.#folders = api ? sources.map((source) => find(source) ?? create(source, api)) : [];
    for (const folder of open) if (!this.#folders.includes(folder)) void folder.close();
    for (const folder of this.#folders) if (!open.includes(folder)) void folder.refresh();
    this.#changed.fire();
  }
}
