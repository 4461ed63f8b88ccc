/** The window's one server process, which serves both the language features and the view. */

import { Api, type CatalogChanged, type InitializationOptions, ServerGoneError } from "skillcar-client";
import { commands, EventEmitter, window, workspace } from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node";

import { findBinary } from "./binary.js";
import { report, warn } from "./messages.js";

/** The context key `skillcar.status`, by which the manifest picks the view's welcome text. */
type Status = "starting" | "ready" | "noFolder" | "missing" | "stopped";

const LANGUAGES = ["markdown", "plaintext", "skill", "prompt", "instructions", "chatagent"];
const DOCUMENTS = [
  ...["file", "untitled"].flatMap((scheme) => LANGUAGES.map((language) => ({ scheme, language }))),
  { scheme: "file", pattern: "**/{.skillcar,skillcar}/settings.json" },
];

export class Server {
  readonly log = window.createOutputChannel("Skillcar", { log: true });
  readonly #changed = new EventEmitter<void>();
  /** The catalog has changed, or the process has. */
  readonly onChanged = this.#changed.event;
  readonly #extensionPath: string;
  #client: LanguageClient | undefined;
  #api: Api | undefined;
  #lifecycle = Promise.resolve();

  constructor(extensionPath: string) {
    this.#extensionPath = extensionPath;
  }

  /** Present while the server runs and has a session for the window's first folder. */
  get api(): Api | undefined {
    return this.#api;
  }

  requireApi(): Api {
    if (!this.#api) throw new ServerGoneError("the server is not running in a folder; see the Skills view");
    return this.#api;
  }

  /** Starts the server afresh, with the setting and the trust that hold now. */
  restart(): Promise<void> {
    return this.#inTurn(async () => {
      await this.#stop();
      await this.#start();
    });
  }

  stop(): Promise<void> {
    return this.#inTurn(() => this.#stop());
  }

  #inTurn(step: () => Promise<void>): Promise<void> {
    return (this.#lifecycle = this.#lifecycle.then(step).catch(report));
  }

  async #start(): Promise<void> {
    const setting = workspace.getConfiguration("skillcar").get("path", "").trim();
    const command = await findBinary(setting, this.#extensionPath);
    if (!command) {
      this.#publish("missing");
      void offerToSetPath(setting);
      return;
    }
    this.log.info(`Starting ${command}`);
    const initializationOptions: InitializationOptions = { trusted: workspace.isTrusted };
    // The library restarts a server that dies, unless it dies five times in three minutes.
    const client = new LanguageClient(
      "skillcar",
      "Skillcar",
      { command, args: ["serve"] },
      { documentSelector: DOCUMENTS, initializationOptions, outputChannel: this.log },
    );
    this.#client = client;
    client.onNotification("catalog/changed", ({ session }: CatalogChanged) => {
      if (session === this.#api?.handshake.session) this.#changed.fire();
    });
    client.onDidChangeState(({ newState }) => {
      if (client !== this.#client) return;
      if (newState === State.Running) this.#connect(client);
      else this.#publish(newState === State.Starting ? "starting" : "stopped");
    });
    // The library has told the user why.
    await client.start().catch(() => this.#publish("stopped"));
  }

  #connect(client: LanguageClient): void {
    try {
      const api = new Api(client, client.initializeResult?.capabilities ?? {});
      if (api.handshake.session === undefined) this.#publish("noFolder");
      else this.#publish("ready", api);
    } catch (error) {
      report(error);
      void this.stop().then(() => this.#publish("stopped"));
    }
  }

  async #stop(): Promise<void> {
    const client = this.#client;
    this.#client = undefined;
    this.#publish("starting");
    // A server that will not stop is killed, and must not keep the next from starting.
    await client?.dispose().catch((error: unknown) => this.log.warn("The server did not stop cleanly", error));
  }

  #publish(status: Status, api?: Api): void {
    this.#api = api;
    void commands.executeCommand("setContext", "skillcar.status", status);
    void commands.executeCommand("setContext", "skillcar.writable", status === "ready" && workspace.isTrusted);
    this.#changed.fire();
  }
}

async function offerToSetPath(setting: string): Promise<void> {
  const text = setting
    ? `The setting skillcar.path is "${setting}", which is not a program. Correct it, or clear it to search PATH.`
    : 'The skillcar binary was not found. Run "cargo install --path ." in a checkout of skillcar, or set skillcar.path.';
  if (await warn(text, "Set Path")) await commands.executeCommand("workbench.action.openSettings", "skillcar.path");
}
