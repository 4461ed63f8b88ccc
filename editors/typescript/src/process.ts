/** One `skillcar serve` process, from spawn to exit. */

import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";

import {
  CancellationToken,
  createMessageConnection,
  type MessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-jsonrpc/node";

import { Api, type Transport, typedError } from "./api.js";
import { defaultCommand } from "./binary.js";
import { ServerGoneError } from "./errors.js";
import type { CatalogChanged, InitializationOptions } from "./protocol.js";

export interface SpawnOptions extends Pick<InitializationOptions, "trusted" | "reservedNames"> {
  /** Defaults to the binary of the npm package `skillcar`, else to `skillcar` on `PATH`. */
  command?: string;
  /** Replaces this process's environment. */
  env?: NodeJS.ProcessEnv;
  /** Receives the server's log, which otherwise goes to this process's stderr. */
  onLog?: (text: string) => void;
  /** The milliseconds that a call may take, unless it gives its own `timeout`. The default is 30,000. */
  timeout?: number;
}

const CALL_TIMEOUT_MS = 30_000;
const START_TIMEOUT_MS = 30_000;
/** Longer than the server waits for the state lock, so that accepted operations finish. */
const STOP_TIMEOUT_MS = 10_000;

export class ServerProcess implements Transport {
  /** Settles when the process has ended, with the error that calls get from then on. */
  readonly ended: Promise<ServerGoneError>;
  readonly #child: ChildProcessByStdio<Writable, Readable, Readable>;
  readonly #connection: MessageConnection;
  readonly #options: SpawnOptions;
  #wasStopped = false;

  constructor(options: SpawnOptions, onChanged: (change: CatalogChanged) => void) {
    const { command = defaultCommand(), env, onLog = (text: string) => process.stderr.write(text) } = options;
    this.#options = options;
    this.#child = spawn(command, ["serve"], { env, windowsHide: true });
    this.#child.stderr.setEncoding("utf8").on("data", onLog);

    const reader = new StreamMessageReader(this.#child.stdout);
    // Its timer would keep the host alive for good after a crash in mid-message.
    reader.partialMessageTimeout = 0;
    this.#connection = createMessageConnection(reader, new StreamMessageWriter(this.#child.stdin));
    this.#connection.onNotification("catalog/changed", onChanged);
    this.#connection.listen();

    this.ended = new Promise<ServerGoneError>((resolve) => {
      this.#child.on("error", (cause) => {
        resolve(
          new ServerGoneError(`cannot run ${command}; install skillcar, or give its path as \`command\``, { cause }),
        );
      });
      this.#child.on("close", (status, signal) => {
        resolve(new ServerGoneError(`${command} ended with ${signal ?? `status ${String(status)}`}`));
      });
    }).finally(() => this.#connection.dispose());
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  get wasStopped(): boolean {
    return this.#wasStopped;
  }

  /** Shakes hands, and opens no session. If that fails, no process is left behind. */
  async initialize(): Promise<Api> {
    const { trusted, reservedNames, timeout = CALL_TIMEOUT_MS } = this.#options;
    const params = { processId: process.pid, capabilities: {}, initializationOptions: { trusted, reservedNames } };
    const timer = this.#killAfter(START_TIMEOUT_MS);
    try {
      const { capabilities } = (await this.sendRequest("initialize", params)) as { capabilities: object };
      await this.#connection.sendNotification("initialized", {});
      return new Api(this, capabilities, timeout);
    } catch (error) {
      await this.kill();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  async sendRequest(method: string, params: object, token = CancellationToken.None): Promise<unknown> {
    try {
      return await this.#connection.sendRequest(method, params, token);
    } catch (error) {
      const typed = typedError(error);
      // How the process ended says more than the broken pipe does.
      throw typed instanceof ServerGoneError ? await this.ended : typed;
    }
  }

  /** Lets the requests already sent finish, then ends the process. */
  async stop(): Promise<void> {
    this.#wasStopped = true;
    const timer = this.#killAfter(STOP_TIMEOUT_MS);
    try {
      await this.#connection.sendRequest("shutdown");
      await this.#connection.sendNotification("exit");
    } catch {
      this.#child.kill();
    }
    await this.ended;
    clearTimeout(timer);
  }

  /** Ends the process at once. Its writes are atomic, so none is left half done. */
  async kill(): Promise<void> {
    this.#wasStopped = true;
    this.#child.kill("SIGKILL");
    await this.ended;
  }

  #killAfter(milliseconds: number): NodeJS.Timeout {
    return setTimeout(() => this.#child.kill("SIGKILL"), milliseconds);
  }
}
