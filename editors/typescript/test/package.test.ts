/** The package as a host author meets it: packed, installed in an empty folder, and run with the binary on PATH. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test, type TestContext } from "node:test";

import { run, Scratch } from "./scratch.js";

const PACKAGE = join(import.meta.dirname, "..");
const EXAMPLES = join(PACKAGE, "../../examples");
/** What the guide's example leaves to the host, so that the rest of it can be type-checked. */
const GUIDE_SURROUNDINGS = `
  declare const cwd: string, trusted: boolean, messages: { role: string; content: string }[];
  declare function showToPerson(text: string): void;
  declare function askModel(request: object): Promise<{ toolCalls: { name: string; input: unknown }[] }>;`;
const install = new Scratch();
const host = install.path("host");

before(async () => {
  mkdirSync(host);
  const packed = await run("npm", ["pack", "--silent", "--pack-destination", install.folder], { cwd: PACKAGE });
  const tarball = install.path(packed.stdout.trim());
  await run("npm", ["install", "--prefix", host, "--no-audit", tarball, "@types/node@20"], { cwd: host });

  copyFileSync(join(EXAMPLES, "host.mts"), join(host, "host.mts"));
  const snippet = /```ts\n(.*?)```/s.exec(readFileSync(join(PACKAGE, "README.md"), "utf8"));
  install.write("host/readme.mts", snippet?.[1] ?? "");
  const guide = /```ts\n(.*?)```/s.exec(readFileSync(join(PACKAGE, "../../docs/hosts.md"), "utf8"));
  install.write("host/guide.mts", `${guide?.[1] ?? "no example"}\n${GUIDE_SURROUNDINGS}`);
  const sources = ["host.mts", "readme.mts", "guide.mts"];
  await run("tsc", ["--strict", "--module", "nodenext", "--types", "node", ...sources], { cwd: host });
});

after(() => install.remove());

async function withDeploy(t: TestContext): Promise<Scratch> {
  const scratch = new Scratch();
  t.after(() => scratch.remove());
  scratch.skill("repo-a", "deploy", "Ship a build");
  await scratch.addRoot("repo-a");
  return scratch;
}

test("the README's snippet runs", async (t) => {
  const { project, env } = await withDeploy(t);
  const { stdout } = await run(process.execPath, [join(host, "readme.mjs")], { cwd: project, env });
  assert.match(stdout, /Ship a build.*Do deploy with staging/s);
});

const HOSTS = {
  TypeScript: [process.execPath, join(host, "host.mjs")],
  Python: ["python3", join(EXAMPLES, "host.py")],
} as const;

for (const [language, [command, script]] of Object.entries(HOSTS)) {
  test(`the ${language} host lists, delivers, and reacts to a revocation`, async (t) => {
    const scratch = await withDeploy(t);
    const child = spawn(command, [script], {
      cwd: scratch.project,
      env: scratch.env,
      stdio: ["pipe", "pipe", "inherit"],
    });
    t.after(() => child.kill());
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const expectLine = async (role: string, pattern: RegExp) => {
      const message = JSON.parse(String((await lines.next()).value)) as { role: string; content: string };
      assert.match(message.content, pattern);
      assert.equal(message.role, role);
    };

    child.stdin.write("/repo-a:deploy 生产 🚀\n");
    await expectLine("system", /repo-a:deploy.*Ship a build/);
    await expectLine("user", /^\/repo-a:deploy 生产 🚀$/);
    await expectLine("user", /Do deploy with 生产 🚀/);

    await scratch.cli("root", "set", "repo-a", "--skills", "off");
    child.stdin.end("/repo-a:deploy again\n");
    const closed = once(child, "close");
    await expectLine("system", /^No skills are available\.$/);
    await expectLine("notice", /repo-a.*off/);
    await expectLine("user", /^\/repo-a:deploy again$/);
    await expectLine("user", /\/repo-a:deploy is no longer available/);
    assert.equal((await lines.next()).done, true);
    assert.deepEqual(await closed, [0, null]);
  });
}
