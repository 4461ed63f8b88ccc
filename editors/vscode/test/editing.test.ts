/** One window, used from top to bottom: each test starts where the last left off. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach, before, test } from "node:test";

import type { Roots } from "skillcar-client";

import { Scratch } from "../../typescript/test/scratch.js";
import { Workbench } from "./workbench.js";

const scratch = new Scratch();
let code: Workbench;

before(async () => {
  scratch.skill("project", "review", "Review the current diff");
  scratch.skill("project", "release-notes", "Draft notes from merged changes");
  scratch.skill("home", "review", "My own review checklist");
  scratch.skill("home", "dependencies", "Audit outdated packages");
  scratch.skill("home", "publish", "Publish to the registry");
  scratch.skill("repo-a", "deploy", "Ship a build to staging or production");
  scratch.skill("repo-a", "rollback", "Return to the last good release");
  scratch.skill("repo-b", "migrate", "Write a database migration");
  scratch.write("state/settings.json", JSON.stringify({ skills: { disabled: ["/publish"] } }));
  scratch.write("project/prompt.md", "");
  await scratch.addRoot("repo-a");
  await scratch.cli("extension", "add", scratch.extension("office", { pdf: true, xlsx: false }));
  code = await Workbench.start(scratch);
  await code.row("/repo-a:deploy").waitFor();
  await code.openFile("project/prompt.md");
});
afterEach((t) => code.screenshot(t.name));
after(() => code.close());

async function roots() {
  return (JSON.parse(await scratch.cli("call", "root/list", "{}")) as Roots).roots;
}

function workspaceSettings(): unknown {
  return JSON.parse(readFileSync(scratch.path("project/.skillcar/settings.json"), "utf8"));
}

test("a prefix completes to exactly the reference and a space", async () => {
  await code.retype("/repo-a:de");
  await code.suggestion("/repo-a:rollback").waitFor({ state: "hidden" });
  await code.suggestion("/repo-a:deploy").waitFor();
  await code.page.keyboard.press("Enter");
  await code.expectText("/repo-a:deploy ");
});

test("a fuzzy name finds a root's skill", async () => {
  await code.retype("/dep");
  await code.suggestion("/repo-a:deploy").click();
  await code.expectText("/repo-a:deploy ");
});

test("rows give reasons, and locked or shadowed ones have no checkbox", async () => {
  await code.row("/office:xlsx", "off").getByRole("checkbox", { checked: false }).waitFor();
  for (const row of [code.row("/publish", "locked by user settings"), code.row("/review", "shadowed")]) {
    await row.waitFor();
    assert.equal(await row.getByRole("checkbox").count(), 0);
  }
  await code.retype("# Friday release\n\nFirst /review the branch and write /release-notes for it.\nThen /dep");
  await code.suggestion("/repo-a:deploy").waitFor();
});

test("unticking a root takes its completions away", async () => {
  await code.toggle("repo-a", "off");
  await code.row("/repo-a:deploy").waitFor({ state: "hidden" });
  await code.retype("/dep");
  await code.suggestion("/dependencies").waitFor();
  assert.equal(await code.suggestion("/repo-a:deploy").count(), 0);
});

test("a change on the command line appears without a reload", async () => {
  await scratch.cli("root", "set", "repo-a", "--skills", "on");
  await code.checkbox("repo-a", true).waitFor();
  await code.retype("/dep");
  await code.suggestion("/repo-a:deploy").waitFor();
});

test("quick fixes mend a misspelling, and switch a root on", async () => {
  await code.retype("/repo-a:deplyo");
  await code.quickFix("Change to /repo-a:deploy");
  await code.expectText("/repo-a:deploy");
  await code.underline.waitFor({ state: "hidden" });

  await code.toggle("repo-a", "off");
  await code.quickFix("Switch on");
  await code.checkbox("repo-a", true).waitFor();
  await code.underline.waitFor({ state: "hidden" });
});

test("a reference has a hover, and renaming it moves the skill's folder", async () => {
  scratch.skill("repo-a", "smoke", "Check that the site answers");
  await code.row("/repo-a:smoke").waitFor();
  await code.retype("/repo-a:smoke");
  await code.command("Show or Focus Hover");
  await code.page.locator(".monaco-hover").getByText("Check that the site answers").waitFor();

  await code.page.keyboard.press("F2");
  await code.page.locator("input.rename-input:focus").fill("probe");
  await code.page.keyboard.press("Enter");
  await code.expectText("/repo-a:probe");
  await code.row("/repo-a:probe").waitFor();
  assert.match(readFileSync(scratch.path("repo-a/.agents/skills/probe/SKILL.md"), "utf8"), /^name: probe$/m);
});

test("a reference is inserted from the view and from the palette", async () => {
  await code.retype("run");
  await code.row("/repo-a:rollback").hover();
  await code.row("/repo-a:rollback").getByRole("button", { name: "Insert Reference" }).click();
  await code.expectText("run /repo-a:rollback ");
  await code.command("Skillcar: Insert Reference");
  await code.pick("/office:pdf");
  await code.expectText("run /repo-a:rollback /office:pdf ");
});

test("a skill's checkbox writes its exact reference to the workspace settings", async () => {
  await code.toggle("/release-notes", "off");
  await code.row("/release-notes", "off in workspace settings").waitFor();
  assert.deepEqual(workspaceSettings(), { skills: { disabled: ["/release-notes"] } });
});

test("an extension's checkboxes leave the settings alone", async () => {
  const settings = workspaceSettings();
  await code.toggle("/office:xlsx", "on");
  await code.row("office", "2 of 2 on").waitFor();
  await code.toggle("office", "off");
  await code.row("/office:pdf", "extension is inactive").waitFor();
  await code.contextMenu("office", "Change Activation");
  await code.pick("Follow the default in this workspace");
  await code.row("office", "2 of 2 on").waitFor();
  await code.contextMenu("office", "Reset Skills");
  await code.row("office", "1 of 2 on").waitFor();
  assert.deepEqual(workspaceSettings(), settings);
});

test("a switch that settings overrule springs back and says why", async () => {
  await scratch.cli("disable", "/office:pdf");
  await code.toggle("/office:pdf", "on");
  const warning = code.notification("settings decide");
  await warning.waitFor();
  await code.checkbox("/office:pdf", false).waitFor();
  await warning.getByRole("button", { name: "Change Workspace Settings" }).click();
  await code.checkbox("/office:pdf", true).waitFor();
});

test("a user's lock is lifted from the menu", async () => {
  await code.contextMenu("/publish", "Reset in User Settings");
  await code.checkbox("/publish", true).waitFor();
});

test("a root is added, renamed, restricted, moved and removed", async () => {
  await code.command("Skillcar: Add Root…");
  await code.chooseFolder(scratch.path("repo-b"), "Add Root");
  await code.row("/repo-b:migrate").waitFor();

  await code.contextMenu("repo-b", "Change Display Name");
  await code.answer("Display name", "Database");
  await code.contextMenu("Database", "Change Reference Prefix");
  await code.answer("Reference prefix", "Not Kebab");
  await code.answer("lower-case letters", "db");
  await code.row("/db:migrate").waitFor();

  await code.contextMenu("Database", "Change Access");
  await code.pick("read-only");
  await code.row("Database", "off · read-only").waitFor();

  const position = (index: number) => code.row("Database").and(code.page.locator(`[aria-posinset="${index}"]`));
  await code.contextMenu("Database", "Move Up");
  await position(3).waitFor();
  assert.deepEqual(
    (await roots()).map((root) => root.aliasId),
    ["db", "repo-a"],
  );
  await code.contextMenu("Database", "Move Down");
  await position(4).waitFor();

  await code.contextMenu("Database", "Remove Root");
  await code.page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await code.row("Database").waitFor({ state: "hidden" });
});

test("an extension is added and removed", async () => {
  await code.command("Skillcar: Add Extension…");
  await code.chooseFolder(scratch.extension("design", { svg: true }), "Add Extension");
  await code.row("/design:svg").waitFor();
  await code.contextMenu("design", "Remove Extension");
  await code.page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await code.row("design").waitFor({ state: "hidden" });
});

test("one command switches all roots, and each keeps its tick", async () => {
  await code.command("Skillcar: Switch All Roots On or Off");
  await code.row("repo-a", "all roots are off").getByRole("checkbox", { checked: true }).waitFor();
  await code.command("Skillcar: Switch All Roots On or Off");
  await code.row("/repo-a:deploy").waitFor();
});

test("a dead server is restarted", async () => {
  process.kill((await code.skillcar()).pid, "SIGKILL");
  scratch.skill("project", "after-crash");
  await code.row("/after-crash").waitFor();
  await code.retype("/after");
  await code.suggestion("/after-crash").waitFor();
});

test("a broken skill is listed, and opens", async () => {
  scratch.write("project/.agents/skills/broken/SKILL.md", "---\nname: broken\n");
  await code.row("broken/SKILL.md", "never closed").click();
  await code.page.locator('.monaco-editor[data-uri$="broken/SKILL.md"]').first().waitFor();
});

test("the settings file completes from its schema", async () => {
  await code.openFile("project/.skillcar/settings.json");
  await code.retype('{"skills": {"additional');
  await code.suggestion("additionalRoots").waitFor();
});
