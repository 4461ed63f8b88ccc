/** Ends a wait when its time is up or its caller gives up. */

import { TimeoutError } from "./errors.js";

export interface CallOptions {
  /** When this aborts, the call fails with its reason. */
  signal?: AbortSignal;
  /** After this many milliseconds the call fails with a `TimeoutError`. `Infinity` waits for ever. */
  timeout?: number;
}

/** A longer delay overflows `setTimeout`, which then fires at once. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

/** Runs `work` until it ends or `options` stop it. The signal that `work` is given tells it of either stop. */
export async function withDeadline<T>(
  name: string,
  { signal, timeout = Infinity }: CallOptions,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const stop = new AbortController();
  const onAbort = () => stop.abort(signal?.reason);
  const onTimeout = () => stop.abort(new TimeoutError(`skillcar did not answer ${name} within ${timeout} ms`));
  const timer = timeout <= LONGEST_DELAY_MS ? setTimeout(onTimeout, timeout) : undefined;
  signal?.addEventListener("abort", onAbort);
  try {
    return await new Promise<T>((resolve, reject) => {
      stop.signal.addEventListener("abort", () => reject(stop.signal.reason as Error));
      work(stop.signal).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
  }
}
