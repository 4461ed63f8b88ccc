/** Finds the server: by the setting, else in the extension's bundle, else on PATH. */

import { homedir } from "node:os";
import { join } from "node:path";

import which from "which";

/** A setting that names nothing finds nothing, so that another version never runs in its place. */
export async function findBinary(
  setting: string,
  extensionPath: string,
  path = process.env.PATH,
): Promise<string | null> {
  const find = (command: string) => which(command, { path, nothrow: true });
  if (setting) return find(setting.startsWith("~/") ? join(homedir(), setting.slice(2)) : setting);
  return (await find(join(extensionPath, "bin", "skillcar"))) ?? find("skillcar");
}
