// Bundles hosts/src into hosts/adapters.js, which the binary embeds. With --check, it only compares the two.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";

import { build } from "esbuild";

const editors = import.meta.dirname;
const target = join(editors, "../hosts/adapters.js");
const license = readFileSync(join(editors, "node_modules/vscode-jsonrpc/License.txt"), "utf8").replaceAll("\r", "");

const { outputFiles } = await build({
  absWorkingDir: editors,
  entryPoints: ["../hosts/src/index.ts"],
  bundle: true,
  minify: true,
  lineLimit: 200,
  platform: "node",
  target: "node20",
  // The installer adds the one export, as opencode would take any other for a plugin.
  format: "iife",
  globalName: "skillcar",
  define: { "import.meta.url": "skillcarUrl" },
  banner: {
    js: [
      "// skillcar's adapters, generated from hosts/src by `npm run bundle` in editors/. Do not edit.",
      `/* This file includes vscode-jsonrpc:\n\n${license.trim()}\n*/`,
      'import { createRequire } from "node:module";',
      "const skillcarUrl = import.meta.url;",
      "const require = createRequire(skillcarUrl);",
    ].join("\n"),
  },
  write: false,
});

const [{ text }] = outputFiles;
if (!process.argv.includes("--check")) writeFileSync(target, text);
else if (readFileSync(target, "utf8") !== text) throw new Error("hosts/adapters.js is stale; run `npm run bundle`");
