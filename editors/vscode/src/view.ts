/**
 * The Skills view: keeps its page in step with the folders, and acts on what the page reports.
 *
 * It is a webview because VS Code's own tree has no filter box, and drops the clicks that fall during a refresh.
 */

import { isDeepStrictEqual } from "node:util";

import {
  commands,
  Disposable,
  Uri,
  type Webview,
  type WebviewView,
  type WebviewViewProvider,
  window,
  workspace,
} from "vscode";

import type { Folder, Folders } from "./folders.js";
import { totals } from "./listing.js";
import type { FromPage, Row, ToPage } from "./page/messages.js";
import { folderItem, type Item, itemsOf, remark } from "./rows.js";
import { SwitchQueue } from "./switch-queue.js";
import type { Subject } from "./switches.js";
import { counted, withoutBackticks } from "./wording.js";

const VIEW_ID = "skillcar.skills";

export class SkillsView implements WebviewViewProvider, Disposable {
  readonly #folders: Folders;
  readonly #extensionUri: Uri;
  readonly #switches = new SwitchQueue();
  readonly #subscriptions: Disposable;
  /** It is present once the page listens. */
  #view: WebviewView | undefined;
  /** What the page shows, in its order. */
  #shown = new Map<string, Subject>();
  #wantsFilterFocus = false;

  constructor(folders: Folders, extensionUri: Uri) {
    this.#folders = folders;
    this.#extensionUri = extensionUri;
    this.#subscriptions = Disposable.from(
      window.registerWebviewViewProvider(VIEW_ID, this, { webviewOptions: { retainContextWhenHidden: true } }),
      folders.onChanged(() => this.#update()),
    );
  }

  resolveWebviewView(view: WebviewView): void {
    const { webview } = view;
    webview.options = { enableScripts: true, localResourceRoots: [this.#extensionUri] };
    webview.onDidReceiveMessage((message: FromPage) => this.#receive(view, message));
    view.onDidChangeVisibility(() => this.#update());
    view.onDidDispose(() => (this.#view = undefined));
    webview.html = page(webview, this.#extensionUri);
  }

  /** What the rows with these ids stand for. Those that have gone are left out. */
  subjects(ids: string[]): Subject[] {
    return ids.flatMap((id) => this.#shown.get(id) ?? []);
  }

  async focusFilter(): Promise<void> {
    await commands.executeCommand(`${VIEW_ID}.focus`);
    this.#wantsFilterFocus = !this.#view;
    this.#post({ type: "focusFilter" });
  }

  foldAll(): void {
    this.#post({ type: "foldAll" });
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }

  #receive(view: WebviewView, message: FromPage): void {
    switch (message.type) {
      case "ready":
        this.#view = view;
        this.#shown = new Map();
        this.#update();
        if (this.#wantsFilterFocus) void this.focusFilter();
        break;
      case "switch":
        void this.#switch(this.subjects(message.rows), message.on, message.number);
        break;
      case "run":
        void commands.executeCommand(`skillcar.${message.command}`, message.target);
    }
  }

  async #switch(subjects: Subject[], on: boolean, number: number): Promise<void> {
    await this.#switches.add(subjects, on);
    await Promise.all([...new Set(subjects.map(({ folder }) => folder))].map((folder) => folder.refresh()));
    this.#post({ type: "settled", number });
  }

  #update(): void {
    if (!this.#view?.visible) return;
    const [before, now] = [this.#shown, subjectsOf(this.#folders.all)];
    this.#shown = now;
    const isChanged = (row: Row) => !isDeepStrictEqual(row, before.get(row.id)?.row);
    const rows = [...now.values()].map(({ row }) => row).filter(isChanged);
    const order = isDeepStrictEqual([...now.keys()], [...before.keys()]) ? undefined : [...now.keys()];
    this.#post({ type: "update", rows, order, summary: summaryOf(this.#folders.all) });
  }

  #post(message: ToPage): void {
    void this.#view?.webview.postMessage(message);
  }
}

/** Every row of every folder by its id, which begins with its parent's. */
function subjectsOf(folders: readonly Folder[]): Map<string, Subject> {
  const subjects = new Map<string, Subject>();
  const add = (item: Item, folder: Folder, parent?: string) => {
    const id = `${parent ?? folder.id}/${item.row.id}`;
    subjects.set(id, { ...item, row: { ...item.row, id, parent }, folder });
    for (const child of item.children ?? []) add(child, folder, id);
  };
  for (const folder of folders) {
    const { name, listing, failure } = folder;
    const problem = failure && `The skills could not be listed: ${withoutBackticks(failure)}`;
    const items = listing ? itemsOf(listing) : problem ? [remark("failure", problem, { tone: "error" })] : [];
    for (const item of folders.length > 1 ? [folderItem(name, listing, items)] : items) add(item, folder);
  }
  return subjects;
}

function summaryOf(folders: readonly Folder[]): string {
  if (!workspace.isTrusted) return "Trust this workspace to use its skills and to change switches.";
  if (folders.length > 1) return `${counted(folders.length, "folder")}, each with its own choices`;
  const [{ listing, failure } = {}] = folders;
  if (listing) return totals(listing.skills);
  return failure ? "" : "Reading the skills…";
}

function page(webview: Webview, extensionUri: Uri): string {
  const address = (path: string) => webview.asWebviewUri(Uri.joinPath(extensionUri, path)).toString();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
  return `<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${policy}">
        <link rel="stylesheet" href="${address("media/view.css")}">
      </head>
      <body>
        <input id="filter" aria-label="Filter skills" placeholder="Filter by words, @on, @off or @claude">
        <div id="summary" role="status"></div>
        <div id="list" role="tree" aria-label="Skills" aria-multiselectable="true" tabindex="0"></div>
        <script src="${address("dist/page.js")}"></script>
      </body>
    </html>`;
}
