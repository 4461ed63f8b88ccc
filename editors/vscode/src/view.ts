/** The Skills view: keeps a VS Code tree in step with the server. */

import type { Api } from "skillcar-client";
import {
  Disposable,
  EventEmitter,
  Range,
  ThemeIcon,
  type TreeDataProvider,
  TreeItem,
  TreeItemCheckboxState,
  TreeItemCollapsibleState,
  type TreeView,
  Uri,
  window,
  workspace,
} from "vscode";

import { messageOf, report } from "./messages.js";
import { type Listing, type Row, topRows } from "./rows.js";
import type { Server } from "./server.js";
import { setSwitch } from "./switches.js";

const VIEW_ID = "skillcar.skills";

/** The top rows, and the catalog that they were made from. */
interface Shown {
  rows: Row[];
  api?: Api;
  generation?: number;
}

export class SkillsView implements TreeDataProvider<Row>, Disposable {
  readonly #changed = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly #server: Server;
  readonly #tree: TreeView<Row>;
  readonly #subscriptions: Disposable;
  #shown: Shown = { rows: [] };
  #syncing = Promise.resolve();

  constructor(server: Server) {
    this.#server = server;
    this.#tree = window.createTreeView(VIEW_ID, {
      treeDataProvider: this,
      // A root's checkbox is its own switch, not the sum of its skills'.
      manageCheckboxStateManually: true,
      showCollapseAll: true,
    });
    this.#subscriptions = Disposable.from(
      this.#tree,
      server.onChanged(() => this.#sync()),
      this.#tree.onDidChangeVisibility(() => this.#sync()),
      this.#tree.onDidChangeCheckboxState(({ items }) => {
        for (const [row, state] of items) void this.#switch(row, state === TreeItemCheckboxState.Checked);
      }),
    );
  }

  /** Never waits: VS Code drops every click between a change event and this answer. */
  getChildren(parent?: Row): Row[] {
    return parent ? (parent.children?.() ?? []) : this.#shown.rows;
  }

  getTreeItem(row: Row): TreeItem {
    const { None, Collapsed, Expanded } = TreeItemCollapsibleState;
    const { Checked, Unchecked } = TreeItemCheckboxState;
    const line = (row.opens?.line ?? 1) - 1;
    return Object.assign(new TreeItem(row.label), {
      id: row.id,
      description: row.description,
      tooltip: row.tooltip,
      iconPath: new ThemeIcon(row.icon),
      contextValue: row.tags?.filter(Boolean).join(" "),
      collapsibleState: row.children ? (row.expanded ? Expanded : Collapsed) : None,
      checkboxState: row.checked === undefined ? undefined : row.checked ? Checked : Unchecked,
      accessibilityInformation: { label: `${row.label}, ${row.description ?? ""}` },
      command: row.opens && {
        title: "Open",
        command: "vscode.open",
        arguments: [Uri.file(row.opens.path), { selection: new Range(line, 0, line, 0) }],
      },
    } satisfies Partial<TreeItem>);
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }

  /** One at a time, so that a burst of changes finds the view current and costs little. */
  #sync(): Promise<void> {
    this.#syncing = this.#syncing
      .then(() => this.#catchUp())
      .catch((error: unknown) => this.#show({ rows: [] }, `The skills could not be listed: ${messageOf(error)}`));
    return this.#syncing;
  }

  async #catchUp(): Promise<void> {
    const { api } = this.#server;
    if (!api) this.#show({ rows: [] });
    if (!api || !this.#tree.visible) return;
    const { generation, roots, additionalRoots } = await api.call("root/list");
    if (api === this.#shown.api && generation === this.#shown.generation) return;
    // If a change falls between these calls, its notification brings another round.
    const [{ skills, problems = [] }, { extensions }] = await window.withProgress(
      { location: { viewId: VIEW_ID } },
      () => Promise.all([api.call("catalog/list", { all: true }), api.call("extension/list")]),
    );
    const listing = { skills, problems, roots, additionalRoots, extensions, writable: workspace.isTrusted };
    this.#show({ rows: topRows(listing), api, generation }, headline(listing));
  }

  #show(shown: Shown, message?: string): void {
    this.#shown = shown;
    this.#tree.message = message;
    this.#changed.fire();
  }

  async #switch(row: Row, on: boolean): Promise<void> {
    const before = this.#shown;
    try {
      await setSwitch(this.#server.requireApi(), row, on);
    } catch (error) {
      report(error);
    }
    await this.#sync();
    // A switch that was refused or overruled may change nothing, and its box must spring back.
    if (this.#shown === before) this.#changed.fire();
  }
}

function headline({ writable, additionalRoots }: Listing): string | undefined {
  if (!writable) return "Trust this workspace to use its skills and to change switches.";
  return additionalRoots ? undefined : "All roots are switched off. Each keeps its own choice.";
}
