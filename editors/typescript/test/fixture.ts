/** A client on a scratch home, which ends with its test. */

import type { TestContext } from "node:test";

import { type CatalogSnapshot, type LiveCatalog, Skillcar, type SpawnOptions } from "../src/index.js";
import { Scratch } from "./scratch.js";

/** The project has `/review`, and the root `repo-a` has `/repo-a:deploy`. */
export async function start(t: TestContext, options: SpawnOptions = {}) {
  const scratch = new Scratch();
  scratch.skill("project", "review");
  scratch.skill("repo-a", "deploy");
  await scratch.addRoot("repo-a");
  const client = await Skillcar.spawn({ env: scratch.env, ...options });
  t.after(async () => {
    await client.close();
    scratch.remove();
  });
  return { scratch, client, workspace: client.workspaceByCwd(scratch.project) };
}

export function references({ skills }: { skills: readonly { reference: string }[] }): string[] {
  return skills.map((skill) => skill.reference);
}

/** The first snapshot, from now on, that passes. */
export function snapshotWhere(catalog: LiveCatalog, passes: (snapshot: CatalogSnapshot) => boolean) {
  return new Promise<CatalogSnapshot>((resolve, reject) => {
    const check = (snapshot: CatalogSnapshot) => {
      if (passes(snapshot)) resolve(snapshot);
    };
    check(catalog.on("updated", check).on("failed", reject).current);
  });
}

export function signal(client: Skillcar, name: NodeJS.Signals): void {
  if (client.pid === undefined) throw new Error("the server has no process");
  process.kill(client.pid, name);
}
