/** The window's one server process, which serves both the language features and the view. */

import { Api, type CatalogChanged, type InitializationOptions } from "skillcar-client";
import { type CancellationToken, commands, EventEmitter, window, workspace } from "vscode";
import { LanguageClient, type MessageSignature, type Middleware, State } from "vscode-languageclient/node";

import { findBinary } from "./binary.js";
import { report, warn } from "./messages.js";

/** The context key `skillcar.status`, by which the manifest picks the view's welcome text. */
type Status = "starting" | "ready" | "missing" | "outdated" | "stopped";

/** What the view needs of the server. */
const FEATURES = ["switches", "profiles", "agents", "source_add", "connect"];

const LANGUAGES = ["markdown", "plaintext", "skill", "prompt", "instructions", "chatagent"];
const DOCUMENTS = [
  ...["file", "untitled"].flatMap((scheme) => LANGUAGES.map((language) => ({ scheme, language }))),
  { scheme: "file", pattern: "**/{.skillcar,skillcar}/settings.json" },
];

/** A request that a restart or a crash has cut off is no news: VS Code asks again once the server is back. */
class QuietClient extends LanguageClient {
  override handleFailedRequest<T>(
    type: MessageSignature,
    token: CancellationToken | undefined,
    error: unknown,
    defaultValue: T,
    ...rest: boolean[]
  ): T {
    return this.isRunning() ? super.handleFailedRequest(type, token, error, defaultValue, ...rest) : defaultValue;
  }
}

export class Server {
  readonly log = window.createOutputChannel("Skillcar", { log: true });
  readonly #changed = new EventEmitter<void>();
  /** The process has started or ended. */
  readonly onChanged = this.#changed.event;
  readonly #catalogChanged = new EventEmitter<CatalogChanged>();
  readonly onCatalogChanged = this.#catalogChanged.event;
  readonly #extensionPath: string;
  readonly #middleware: Middleware;
  #client: LanguageClient | undefined;
  #api: Api | undefined;
  #lifecycle = Promise.resolve();

  constructor(extensionPath: string, middleware: Middleware) {
    this.#middleware = middleware;
    this.#extensionPath = extensionPath;
  }

  /** It is present while the server runs. */
  get api(): Api | undefined {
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
      offerToSetPath(setting);
      return;
    }
    this.log.info(`Starting ${command}`);
    const initializationOptions: InitializationOptions = { trusted: workspace.isTrusted };
    // The library restarts a server that dies, unless it dies five times in three minutes.
    const client = new QuietClient(
      "skillcar",
      "Skillcar",
      { command, args: ["serve"] },
      { documentSelector: DOCUMENTS, initializationOptions, outputChannel: this.log, middleware: this.#middleware },
    );
    this.#client = client;
    client.onNotification("catalog/changed", (change: CatalogChanged) => this.#catalogChanged.fire(change));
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
      if (FEATURES.every((feature) => api.handshake.features.includes(feature))) this.#publish("ready", api);
      else this.#publish("outdated");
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

function offerToSetPath(setting: string): void {
  const text = setting
    ? `The setting skillcar.path is "${setting}", which is not a program. Correct it, or clear it to search PATH.`
    : 'The skillcar binary was not found. Run "cargo install --path ." in a checkout of skillcar, or set skillcar.path.';
  warn(text, {
    label: "Set Path",
    run: () => commands.executeCommand("workbench.action.openSettings", "skillcar.path"),
  });
}
