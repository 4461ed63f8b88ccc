/** Writing prompts and skills in one window. Each test starts where the last left off. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach, before, test } from "node:test";

import { BINARY, run, Scratch } from "../../typescript/test/scratch.js";
import { Workbench } from "./workbench.js";

const scratch = new Scratch();
let code: Workbench;

const read = (relative: string) => readFileSync(scratch.path(relative), "utf8");

before(async () => {
  scratch.skill("project", "ship");
  scratch.skill("home", "dependencies");
  scratch.skill("repo-a", "deploy");
  scratch.skill("repo-a", "rollback", "Return to the last good release");
  scratch.write("project/prompt.md", "");
  await scratch.addRoot("repo-a");
  code = await Workbench.start(scratch);
  await code.row("/repo-a:deploy").waitFor();
});
afterEach((t) => code.screenshot(t.name));
after(() => code.close());

test("with no prompt open, a reference goes to the clipboard and not into the skill that is shown", async () => {
  await code.clickRow("/ship");
  await code.editor("ship/SKILL.md").waitFor();
  await code.rowButton("/ship", "Insert Reference");
  await code.notification("/ship was copied to the clipboard").waitFor();
  await code.expectText(read("project/.agents/skills/ship/SKILL.md"));
});

test("after a click on a row, its reference still goes into the prompt", async () => {
  await code.openFile("project/prompt.md");
  await code.retype("run");
  await code.clickRow("/ship");
  await code.editor("ship/SKILL.md").waitFor();
  await code.rowButton("/ship", "Insert Reference");
  await code.expectText("run /ship ");
  assert.equal(await code.page.locator(".tab.dirty").filter({ hasText: "SKILL.md" }).count(), 0);
});

test("a reference goes into a skill's body once the user writes there, but never into its header", async () => {
  const text = read("project/.agents/skills/ship/SKILL.md");
  await code.clickRow("/ship");
  await code.editor("ship/SKILL.md").locator(".view-lines").click();
  await code.rowButton("/dependencies", "Insert Reference");
  await code.expectText(`${text}/dependencies `);

  await code.page.keyboard.press("Control+Home");
  await code.rowButton("/repo-a:deploy", "Insert Reference");
  await code.notification("/repo-a:deploy was copied to the clipboard").waitFor();
  await code.expectText(`${text}/dependencies `);
  await code.command("File: Revert File");
  await code.expectText(text);
});

test("a prefix completes to exactly the reference and a space", async () => {
  await code.openFile("project/prompt.md");
  await code.retype("/repo-a:de");
  await code.suggestion("/repo-a:deploy").waitFor();
  await code.suggestion("/repo-a:rollback").waitFor({ state: "hidden" });
  await code.page.keyboard.press("Enter");
  await code.expectText("/repo-a:deploy ");
});

test("unticking a root takes its completions away", async () => {
  await code.toggle("repo-a", "off");
  await code.row("/repo-a:deploy").waitFor({ state: "hidden" });
  await code.retype("/dep");
  await code.suggestion("/dependencies").waitFor();
  assert.equal(await code.suggestion("/repo-a:deploy").count(), 0);
});

test("a change on the command line appears without a reload, and a bare name finds a root's skill", async () => {
  await scratch.cli("root", "set", "repo-a", "--skills", "on");
  await code.checked("repo-a", true).waitFor();
  await code.retype("/dep");
  await code.suggestion("/repo-a:deploy").click();
  await code.expectText("/repo-a:deploy ");
});

test("quick fixes mend a misspelling, and switch a root on", async () => {
  await code.paste("/repo-a:deplyo\n");
  await code.quickFix(1, "Change to /repo-a:deploy");
  await code.expectText("/repo-a:deploy\n");
  await code.underline.waitFor({ state: "hidden" });

  await code.toggle("repo-a", "off");
  await code.row("/repo-a:deploy").waitFor({ state: "hidden" });
  await code.quickFix(1, "Switch on");
  await code.checked("repo-a", true).waitFor();
  await code.underline.waitFor({ state: "hidden" });
});

test("a misspelt header key has a quick fix", async () => {
  const header = (key: string) => `---\nname: tidy\ndescription: Tidies\n${key}: "[path]"\n---\n`;
  scratch.write("project/.agents/skills/tidy/SKILL.md", header("argument-hnit"));
  await code.clickRow("/tidy");
  await code.editor("tidy/SKILL.md").waitFor();
  await code.quickFix(4, "argument-hint");
  await code.expectText(header("argument-hint"));
  await code.page.keyboard.press("Control+S");
  await code.row("Problems").waitFor({ state: "hidden" });
});

test("a rename moves the folder, takes references and links along, and saves them", async () => {
  scratch.skill("home", "smoke", "Check that the site answers");
  scratch.write(
    "home/.agents/skills/guide/SKILL.md",
    "---\nname: guide\ndescription: G\n---\n[s](../smoke/SKILL.md)\n",
  );
  await code.row("/guide").waitFor();
  await code.openFile("project/prompt.md");
  await code.paste("/smoke");
  await code.command("Show or Focus Hover");
  await code.page.locator(".monaco-hover").getByText("Check that the site answers").waitFor();

  await code.rename("probe");
  await code.expectText("/probe");
  await code.row("/probe").waitFor();
  await code.saved("home/.agents/skills/guide/SKILL.md", "(../probe/SKILL.md)");
  await code.saved("project/prompt.md", "/probe");
});

test("a rename that would switch a skill on in another workspace is refused", async () => {
  scratch.write("other/.git/HEAD", "");
  await run(BINARY, ["disable", "/probe"], { cwd: scratch.path("other"), env: scratch.env });
  await code.openFile("project/prompt.md");
  await code.rename("sonde");
  await code.page.getByText(scratch.path("other")).first().waitFor();
  await code.expectText("/probe");
  assert.match(read("home/.agents/skills/probe/SKILL.md"), /^name: probe$/m);
});

test("a rename asks before it changes a file that holds no prompts", async () => {
  scratch.skill("project", "admin");
  scratch.write("project/robots.txt", "Disallow: /admin\n");
  scratch.write("project/api.md", "POST /admin\n");
  scratch.write("project/notes.md", "See /admin for more.\n");
  scratch.write("project/AGENTS.md", "Run /admin first.\n");
  await code.row("/admin").waitFor();
  await code.paste("/admin");
  await code.rename("staff");
  const preview = code.page.locator(".bulk-edit-panel");
  await preview.getByText("notes.md").first().waitFor();
  await preview.getByRole("button", { name: "Apply" }).click();
  await code.row("/staff").waitFor();
  await code.saved("project/AGENTS.md", "/staff");
  assert.deepEqual(
    ["robots.txt", "api.md", "notes.md", "AGENTS.md"].map((name) => read(`project/${name}`)),
    ["Disallow: /admin\n", "POST /admin\n", "See /admin for more.\n", "Run /staff first.\n"],
  );
});

test("a dead server is restarted", async () => {
  await code.openFile("project/prompt.md");
  process.kill((await code.skillcar()).pid, "SIGKILL");
  scratch.skill("project", "after-crash");
  await code.row("/after-crash").waitFor();
  await code.retype("/after");
  await code.suggestion("/after-crash").waitFor();
});

test("the settings file completes from its schema", async () => {
  scratch.write("project/.skillcar/settings.json", "{}");
  await code.openFile("project/.skillcar/settings.json");
  await code.retype('{"skills": {"additional');
  await code.suggestion("additionalRoots").waitFor();
});
