/** Typed calls and typed errors over any connection to one server process. */

import {
  type CancellationToken,
  CancellationTokenSource,
  ConnectionError,
  ErrorCodes,
  ResponseError,
} from "vscode-jsonrpc";

import { type CallOptions, withDeadline } from "./deadline.js";
import { RefusedError, ServerGoneError, SkillcarError, UnsupportedError } from "./errors.js";
import type { ErrorData, Handshake, Methods } from "./protocol.js";

export type Method = keyof Methods;
export type Params<M extends Method> = Methods[M]["params"];
export type Result<M extends Method> = Methods[M]["result"];

/** The params and options of a call. The params may be left out when no field is required. */
export type Arguments<P> =
  Record<string, never> extends P ? [params?: P, options?: CallOptions] : [params: P, options?: CallOptions];

/** An initialised connection. VS Code's `LanguageClient` is one. */
export interface Transport {
  sendRequest(method: string, params: object, token: CancellationToken): Promise<unknown>;
}

const PROTOCOL = 1;

const FEATURE_OF: Partial<Record<Method, string>> = {
  "root/list": "multi_root",
  "root/add": "multi_root",
  "root/update": "multi_root",
  "root/move": "multi_root",
  "root/remove": "multi_root",
  "extension/getState": "extension_state",
  "extension/setState": "extension_state",
  "extension/clearState": "extension_state",
  "source/add": "source_add",
  "agent/connect": "connect",
  "agent/sync": "connect",
  "agent/disconnect": "connect",
  "switch/set": "switches",
  "profile/list": "profiles",
  "profile/use": "profiles",
  "profile/save": "profiles",
  "profile/remove": "profiles",
};

const CONNECTION_LOST = new Set<number>([
  ErrorCodes.MessageWriteError,
  ErrorCodes.PendingResponseRejected,
  ErrorCodes.ConnectionInactive,
]);

export class Api {
  readonly handshake: Handshake;
  readonly #transport: Transport;
  readonly #timeout: number;

  /** `capabilities` are those of the `initialize` result. `timeout` is for calls that give none. */
  constructor(transport: Transport, capabilities: { experimental?: unknown }, timeout = Infinity) {
    const handshake = (capabilities.experimental as { skillcar?: Handshake } | undefined)?.skillcar;
    if (handshake?.protocol !== PROTOCOL) {
      const found = handshake ? `speaks protocol ${handshake.protocol}` : "is not skillcar";
      throw new UnsupportedError(`the server ${found}; install a skillcar that speaks protocol ${PROTOCOL}`);
    }
    this.handshake = handshake;
    this.#transport = transport;
    this.#timeout = timeout;
  }

  async call<M extends Method>(method: M, ...[params, options]: Arguments<Params<M>>): Promise<Result<M>> {
    const feature = FEATURE_OF[method];
    if (feature && !this.handshake.features.includes(feature)) {
      throw new UnsupportedError(`${method} needs the feature ${feature}; upgrade skillcar`);
    }
    const limits = { signal: options?.signal, timeout: options?.timeout ?? this.#timeout };
    try {
      return await withDeadline(method, limits, (signal) => {
        const cancellation = new CancellationTokenSource();
        signal.addEventListener("abort", () => cancellation.cancel());
        return this.#transport.sendRequest(method, params ?? {}, cancellation.token) as Promise<Result<M>>;
      });
    } catch (error) {
      throw typedError(error);
    }
  }
}

/** Sorts a JSON-RPC error into this package's classes. Any other error passes through. */
export function typedError(error: unknown): unknown {
  if (error instanceof ConnectionError || (error instanceof ResponseError && CONNECTION_LOST.has(error.code))) {
    return new ServerGoneError("skillcar is not running", { cause: error });
  }
  if (!(error instanceof ResponseError)) return error;
  const data = error.data as Partial<ErrorData> | undefined;
  return data?.code
    ? new RefusedError({ ...data, code: data.code, message: error.message })
    : new SkillcarError(error.message, { cause: error });
}
