/** A session, tied to the process that opened it so that its id can never reach another. */

import type { Api, Arguments, Method, Params, Result } from "./api.js";
import type { Opened } from "./protocol.js";

/** The methods that act in an open session. */
export type SessionMethod = Exclude<Method, "server/status" | "session/open" | "session/close">;
export type SessionArguments<M extends SessionMethod> = Arguments<Omit<Params<M>, "session">>;

export class Session {
  constructor(
    readonly api: Api,
    readonly opened: Opened,
  ) {}

  call<M extends SessionMethod>(method: M, ...[params, options]: SessionArguments<M>): Promise<Result<M>> {
    const inSession = [{ ...params, session: this.opened.session }, options] as Arguments<Params<M>>;
    return this.api.call(method, ...inSession);
  }

  async close(): Promise<void> {
    await this.api.call("session/close", { session: this.opened.session });
  }
}
