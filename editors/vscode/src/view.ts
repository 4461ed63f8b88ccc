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

export class SkillsView implements TreeDataProvider<Row>, Disposable {
  readonly #changed = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly #server: Server;
  readonly #tree: TreeView<Row>;
  readonly #subscriptions: Disposable;

  constructor(server: Server) {
    this.#server = server;
    this.#tree = window.createTreeView("skillcar.skills", {
      treeDataProvider: this,
      // A root's checkbox is its own switch, not the sum of its skills'.
      manageCheckboxStateManually: true,
      showCollapseAll: true,
    });
    this.#subscriptions = Disposable.from(
      this.#tree,
      // VS Code merges a burst of these, and asks a hidden view for nothing.
      server.onChanged(() => this.#changed.fire()),
      this.#tree.onDidChangeCheckboxState(({ items }) => {
        for (const [row, state] of items) void this.#switch(row, state === TreeItemCheckboxState.Checked);
      }),
    );
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    if (parent) return parent.children?.() ?? [];
    const { api } = this.#server;
    try {
      const listing = api && (await fetchListing(api));
      this.#tree.message = listing && headline(listing);
      return listing ? topRows(listing) : [];
    } catch (error) {
      this.#tree.message = `The skills could not be listed: ${messageOf(error)}`;
      return [];
    }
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

  async #switch(row: Row, on: boolean): Promise<void> {
    try {
      await setSwitch(this.#server.requireApi(), row, on);
    } catch (error) {
      report(error);
    }
    // A switch that was refused or overruled notifies nobody, and its box must spring back.
    this.#changed.fire();
  }
}

/** If a change falls between these calls, its notification brings another refresh. */
async function fetchListing(api: Api): Promise<Listing> {
  const [{ skills, problems = [] }, { roots, additionalRoots }, { extensions }] = await Promise.all([
    api.call("catalog/list", { all: true }),
    api.call("root/list"),
    api.call("extension/list"),
  ]);
  return { skills, problems, roots, additionalRoots, extensions, writable: workspace.isTrusted };
}

function headline({ writable, additionalRoots }: Listing): string | undefined {
  if (!writable) return "Trust this workspace to use its skills and to change switches.";
  return additionalRoots ? undefined : "All roots are switched off. Each keeps its own choice.";
}
