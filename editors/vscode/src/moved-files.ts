/**
 * Finishes a rename. VS Code saves the files that a rename edits, but looks for them at their old paths, so it
 * misses those in the folder that moved. The skill would keep its old name on disk while its references had the new.
 */

import { Disposable, type TextDocument, workspace } from "vscode";
import type { Middleware } from "vscode-languageclient";

import { report } from "./messages.js";

export class MovedFileSaver implements Disposable {
  /** The URIs of the files that the latest rename edits, if its folder has not moved yet. */
  #edited: string[] = [];
  /** Their URIs after the move. Their unsaved text may get there before the news of the move, or after it. */
  readonly #moved = new Set<string>();
  readonly #subscriptions = Disposable.from(
    workspace.onDidRenameFiles(({ files }) => {
      for (const { oldUri, newUri } of files) this.#follow(`${oldUri.toString()}/`, `${newUri.toString()}/`);
      this.#edited = [];
      for (const document of workspace.textDocuments) this.#saveIfMoved(document);
    }),
    workspace.onDidOpenTextDocument((document) => this.#saveIfMoved(document)),
    workspace.onDidChangeTextDocument(({ document }) => this.#saveIfMoved(document)),
  );

  readonly middleware: Middleware = {
    provideRenameEdits: async (document, position, newName, token, next) => {
      const rename = await next(document, position, newName, token);
      const saves = workspace.getConfiguration("files").get<boolean>("refactoring.autoSave");
      this.#edited = saves && rename ? rename.entries().map(([uri]) => uri.toString()) : [];
      return rename;
    },
  };

  dispose(): void {
    this.#subscriptions.dispose();
  }

  #follow(from: string, to: string): void {
    for (const uri of this.#edited) if (uri.startsWith(from)) this.#moved.add(to + uri.slice(from.length));
  }

  #saveIfMoved(document: TextDocument): void {
    if (document.isDirty && this.#moved.delete(document.uri.toString())) document.save().then(undefined, report);
  }
}
