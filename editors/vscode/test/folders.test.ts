/** One window with several folders. Each test starts where the last left off. */

import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";

import type { SkillList } from "skillcar-client";

import { BINARY, run, Scratch } from "../../typescript/test/scratch.js";
import { Workbench } from "./workbench.js";

const scratch = new Scratch();
let code: Workbench;

function withFolders(...paths: string[]): string {
  return scratch.write("all.code-workspace", JSON.stringify({ folders: paths.map((path) => ({ path })) }));
}

async function skillsOn(folder: string): Promise<string[]> {
  const { stdout } = await run(BINARY, ["call", "catalog/list", "{}"], { cwd: scratch.path(folder), env: scratch.env });
  return (JSON.parse(stdout) as SkillList).skills.map(({ reference }) => reference);
}

before(async () => {
  scratch.skill("project", "review");
  scratch.skill("project", "lint");
  scratch.skill("site", "lint");
  scratch.skill("site", "preview");
  scratch.skill("api", "deploy");
  scratch.skill("api", "legacy");
  scratch.write("api/.skillcar/settings.json", JSON.stringify({ skills: { disabled: ["legacy"] } }));
  scratch.write("api/notes.md", "");
  code = await Workbench.start(scratch, { opens: { workspace: withFolders("project", "site") } });
});
afterEach((t) => code.screenshot(t.name));
after(() => code.close());

test("each folder has a group, whose switches are its own", async () => {
  await code.accept("skills of site in", "No");
  await code.row("site", "2 of 2 on").waitFor();
  await code.row("/lint").last().locator(".checkbox").click();
  await code.row("site", "1 of 2 on").waitFor();
  assert.deepEqual([await skillsOn("project"), await skillsOn("site")], [["/lint", "/review"], ["/preview"]]);
});

test("a new folder is offered as a root, and keeps its own switches and names", async () => {
  withFolders("project", "site", "api");
  await code.accept("skills of api in", "Add as Roots");
  await code.row("/api:deploy").waitFor();
  assert.equal(await code.row("/site:preview").count(), 0);
  await code.checked("/legacy", false).waitFor();

  await code.openFile("api/notes.md");
  await code.status("1 skill").waitFor();
  await code.retype("/dep");
  await code.suggestion("/deploy").waitFor();
  await code.page.keyboard.press("Enter");
  await code.expectText("/deploy ");
});

test("a command from the palette asks for the folder", async () => {
  await code.command("Skillcar: Save Profile…");
  await code.pick("api");
  await code.answer("Save a profile", "backend");
  await code.accept("Saved the profile backend", "Use It");
  await code.status("backend · 1 skill").waitFor();
  assert.equal(await code.row("Profile", "none").count(), 2);
});

test("a removed folder's group goes", async () => {
  withFolders("project", "api");
  await code.summary("2 folders").waitFor();
  assert.equal(await code.row("/preview").count(), 0);
});
