/** Builds skillcar.vsix. With `--binary FILE --target linux-x64`, that server goes inside it. */

import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const { binary, target, out } = parseArgs({
  options: {
    binary: { type: "string" },
    target: { type: "string" },
    out: { type: "string", default: "skillcar.vsix" },
  },
}).values;
if (binary && !target) throw new Error("a binary runs on one platform: name it with --target, such as linux-x64");

for (const folder of ["bin", "dist"]) rmSync(folder, { recursive: true, force: true });
await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.cjs",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
await build({
  entryPoints: ["src/page/main.ts"],
  outfile: "dist/page.js",
  bundle: true,
  minify: true,
  target: "es2023",
});
copyFileSync("../../schema/settings.schema.json", "dist/settings.schema.json");
copyFileSync("../../LICENSE", "LICENSE");
if (binary) {
  mkdirSync("bin");
  // npm runs a script in its package's folder, and records where it was called from.
  const source = resolve(process.env.INIT_CWD ?? ".", binary);
  copyFileSync(source, target?.startsWith("win32") ? "bin/skillcar.exe" : "bin/skillcar");
}
await createVSIX({ packagePath: out, target, dependencies: false, allowMissingRepository: true });
