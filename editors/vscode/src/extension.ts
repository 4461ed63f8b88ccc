/** The entry point: wires the server, the view and the commands to the window. */

import { type ExtensionContext, workspace } from "vscode";

import { registerCommands } from "./commands.js";
import { Folders } from "./folders.js";
import { Prompt } from "./insert.js";
import { MovedFileSaver } from "./moved-files.js";
import { makeOffers } from "./offers.js";
import { Server } from "./server.js";
import { showStatus } from "./status.js";
import { SkillsView } from "./view.js";

let running: Server | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const saver = new MovedFileSaver();
  const server = (running = new Server(context.extensionPath, saver.middleware));
  const folders = new Folders(server);
  const view = new SkillsView(folders, context.extensionUri);
  const prompt = new Prompt();
  context.subscriptions.push(
    server.log,
    saver,
    folders,
    view,
    prompt,
    showStatus(folders),
    ...registerCommands(server, folders, view, prompt),
    folders.onChanged(() => makeOffers(folders, context)),
    // Trust is given at start-up, so that it covers the session of every folder.
    workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("skillcar.path") && server.restart()),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
