/** The entry point: wires the server, the view and the commands to the window. */

import { type ExtensionContext, workspace } from "vscode";

import { registerCommands } from "./commands.js";
import { report } from "./messages.js";
import { offerFoldersAsRoots } from "./offer.js";
import { Server } from "./server.js";
import { SkillsView } from "./view.js";

let running: Server | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const server = (running = new Server(context.extensionPath));
  const offer = () => void offerFoldersAsRoots(server, context.workspaceState).catch(report);
  context.subscriptions.push(
    server.log,
    new SkillsView(server),
    ...registerCommands(server),
    server.onChanged(offer),
    workspace.onDidChangeWorkspaceFolders(offer),
    // Trust is given at start-up, so that it covers the session of every folder.
    workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("skillcar.path") && server.restart()),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
