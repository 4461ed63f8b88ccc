/** Finds the server when the host names none. */

import { createRequire } from "node:module";

/** The binary of the npm package `skillcar`, if that is installed beside this one; else the name to find on `PATH`. */
export function defaultCommand(): string {
  try {
    const installed = createRequire(import.meta.url)("skillcar") as { binaryPath(): string };
    return installed.binaryPath();
  } catch {
    return "skillcar";
  }
}
