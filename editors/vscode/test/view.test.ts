/** The Skills view and every command, in one window. Each test starts where the last left off. */

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";

import type { Extensions, Roots } from "skillcar-client";

import { run, Scratch } from "../../typescript/test/scratch.js";
import { PACKAGE, Workbench } from "./workbench.js";

const scratch = new Scratch();
const SHARED = "project/.skillcar/settings.json";
let code: Workbench;

const read = (relative: string) => readFileSync(scratch.path(relative), "utf8");
const call = async <T>(method: string) => JSON.parse(await scratch.cli("call", method, "{}")) as T;

before(async () => {
  scratch.skill("project", "review", "Review the current diff");
  scratch.skill("project", "release-notes", "Draft notes from merged changes");
  scratch.skill("project", "triage", "Sort new issues by urgency");
  scratch.skill("home", "review", "My own review checklist");
  scratch.skill("home", "dependencies", "Audit outdated packages");
  scratch.skill("home", "publish", "Publish to the registry");
  scratch.skill("api", "deploy", "Ship a build to staging or production");
  scratch.skill("api", "rollback", "Return to the last good release");
  scratch.skill("data", "migrate", "Write a database migration");
  scratch.write("state/settings.json", JSON.stringify({ skills: { disabled: ["/publish"] } }));
  scratch.write("project/prompt.md", "");
  await run("git", ["init", "--quiet"], { cwd: scratch.project, env: scratch.env });
  await scratch.addRoot("api");
  await scratch.cli("extension", "add", scratch.extension("office", { pdf: true, xlsx: false }));
  code = await Workbench.start(scratch);
  await code.row("/api:deploy").waitFor();
  await code.openFile("project/prompt.md");
});
afterEach(async (t) => {
  await code.screenshot(t.name);
  // A test that failed may have left a dialog open.
  await code.page.keyboard.press("Escape");
  await code.command("Notifications: Clear All Notifications");
});
after(() => code.close());

test("rows give reasons and costs, and locked or shadowed ones have no checkbox", async () => {
  await code.checked("/office:xlsx", false).getByText("off by default").waitFor();
  for (const row of [code.row("/publish", "locked by user settings"), code.row("/review", "shadowed")]) {
    assert.equal(await row.getAttribute("aria-checked"), null);
  }
  const cost = async (label: string) => Number((await code.row(label).locator(".tokens").innerText()).slice(1));
  assert.ok((await cost("/api:deploy")) > 0);
  assert.equal(await cost("api"), (await cost("/api:deploy")) + (await cost("/api:rollback")));
  const total = (await cost("Project")) + (await cost("User")) + (await cost("api")) + (await cost("office"));
  await code.summary(`7 of 10 on · about ${total} tokens`).waitFor();
  await code.status("7 skills").waitFor();
});

test("a checkbox makes a personal choice, and Space flips it back", async () => {
  await code.toggle("/release-notes", "off");
  await code.status("6 skills").waitFor();
  await code.checked("Project", "mixed").waitFor();
  assert.equal(existsSync(scratch.path(SHARED)), false);
  await code.page.keyboard.press("Space");
  await code.status("7 skills").waitFor();
});

test("a group's checkbox switches its skills, and a selection is switched together", async () => {
  await code.toggle("Project", "off");
  await code.row("Project", "0 of 3 on").waitFor();
  await code.toggle("Project", "on");
  await code.row("Project", "3 of 3 on").waitFor();

  await code.clickRow("/triage", "Control");
  await code.clickRow("Project", "Control");
  await code.clickRow("/api:rollback", "Control");
  await code.page.keyboard.press("Space");
  await code.status("5 skills").waitFor();
  await code.contextMenu("/triage", "Switch On");
  await code.status("7 skills").waitFor();
  await code.contextMenu("api", "Switch Off");
  await code.checked("api", true).getByText("0 of 2 on").waitFor();
  await code.contextMenu("api", "Reset to Default");
  await code.status("7 skills").waitFor();
});

test("the filter finds skills in folded groups, and the keyboard switches them", async () => {
  await code.titleButton("Collapse All");
  await code.row("/api:rollback").waitFor({ state: "hidden" });
  await code.command("Skillcar: Filter Skills");
  await code.filter.and(code.view.locator(":focus")).waitFor();
  await code.page.keyboard.type("RELEASE");
  await code.summary("2 skills match").waitFor();
  for (const key of ["ArrowDown", "Shift+End", "Space"]) await code.page.keyboard.press(key);
  await code.status("5 skills").waitFor();
  await code.page.keyboard.press("Space");
  await code.status("7 skills").waitFor();
  await code.filter.press("Escape");
  for (const group of ["Project", "User", "api", "office"]) await code.clickRow(group);
  await code.row("/office:pdf").waitFor();
});

test("references are inserted from the menu and from the palette", async () => {
  await code.retype("run");
  await code.clickRow("/api:deploy");
  await code.editor("deploy/SKILL.md").waitFor();
  await code.clickRow("/api:rollback", "Shift");
  await code.contextMenu("/api:rollback", "Insert Reference");
  await code.expectText("run /api:deploy /api:rollback ");
  await code.command("Skillcar: Insert Reference");
  await code.pick("/office:pdf");
  await code.expectText("run /api:deploy /api:rollback /office:pdf ");
});

test("a user-only skill stays on and costs nothing, and a button gives it back to the model", async () => {
  await code.contextMenu("/office:pdf", "Make User-Only");
  await code.checked("/office:pdf", true).getByText("user only").waitFor();
  assert.equal(await code.row("office").locator(".tokens").textContent(), "");
  await code.contextMenu("/office:pdf", "Why Is It On or Off?");
  await code.accept("only the user may use it", "Let the Model Use It");
  await code.row("/office:pdf", "user only").waitFor({ state: "hidden" });
});

test("an entry of the repository is lifted however it is spelt, but only after a question", async () => {
  for (const entry of ["pdf", "office:pdf"]) {
    const settings = JSON.stringify({ skills: { disabled: [entry] } });
    scratch.write(SHARED, settings);
    await code.toggle("/office:pdf", "on");
    await code.decide("Change the repository's settings?", "Cancel");
    await code.checked("/office:pdf", false).waitFor();
    assert.equal(read(SHARED), settings);

    if (entry === "pdf") await code.toggle("/office:pdf", "on");
    else await code.contextMenu("/office:pdf", "Reset to Default");
    await code.decide("Change the repository's settings?", "Change");
    await code.row("office", "1 of 2 on").waitFor();
    assert.doesNotMatch(read(SHARED), /pdf/);
  }
});

test("a plugin skill's reset returns it to the manifest's default", async () => {
  await code.toggle("/office:xlsx", "on");
  await code.row("office", "2 of 2 on").waitFor();
  await code.contextMenu("/office:xlsx", "Reset to Default");
  await code.row("/office:xlsx", "off by default").waitFor();
});

test("the explanation has a button in place of a terminal command", async () => {
  await code.rowButton("/publish", "Why Is It On or Off?");
  assert.doesNotMatch(await code.notification("/publish: it is off").innerText(), /`|skillcar enable/);
  await code.accept("/publish: it is off", "Switch On in User Settings");
  await code.checked("/publish", true).waitFor();

  await code.toggle("office", "off");
  await code.row("/office:pdf", "extension is inactive").waitFor();
  await code.contextMenu("/office:pdf", "Switch On");
  await code.accept("office is inactive", "Activate the Extension");
  await code.checked("/office:pdf", true).waitFor();
});

test("a skill is switched off for the team, or in all of the user's workspaces", async () => {
  await code.contextMenu("/publish", "Switch Off in All My Workspaces");
  await code.row("/publish", "locked by user settings").waitFor();
  await code.contextMenu("/publish", "Reset in All My Workspaces");
  await code.checked("/publish", true).waitFor();
  await code.contextMenu("/publish", "Switch Off for the Whole Team");
  await code.checked("/publish", false).waitFor();
  assert.match(read(SHARED), /"\/publish"/);
});

test("profiles are saved, chosen and removed, and the status bar follows", async () => {
  await code.toggle("/triage", "off");
  await code.status("6 skills").waitFor();
  await code.command("Skillcar: Save Profile…");
  await code.answer("Save a profile", "release");
  await code.notification("Saved the profile release").waitFor();
  await code.toggle("/triage", "on");

  await code.status("7 skills").click();
  await code.pick("release");
  await code.status("release · 6 skills").waitFor();
  await code.row("/triage", "not in the profile").waitFor();
  await code.titleButton("Choose Profile…");
  await code.pick("No profile");
  await code.status("7 skills").waitFor();
  await code.clickRow("Profile");
  await code.pick("release");
  await code.row("Profile", "release").waitFor();

  await code.command("Skillcar: Choose Profile…");
  await code.pick("Save the skills that are on as a profile…");
  await code.answer("Save a profile", "release");
  await code.decide("Replace the profile release?", "Replace");
  await code.command("Skillcar: Remove Profile…");
  await code.pick("release");
  await code.decide("Remove the profile release?", "Remove");
  await code.status("7 skills").waitFor();
});

test("a root is added, renamed, restricted, moved and removed", async () => {
  await code.command("Skillcar: Add Skills from a Folder…");
  await code.chooseFolder(scratch.path("data"), "Add Skills");
  await code.row("/data:migrate").waitFor();

  await code.contextMenu("data", "Change Display Name…");
  await code.answer("Display name", "Database");
  await code.contextMenu("Database", "Change Reference Prefix…");
  await code.answer("Reference prefix", "Not Kebab");
  await code.answer("lower-case letters", "db");
  await code.row("/db:migrate").waitFor();

  await code.contextMenu("Database", "Change Access…");
  await code.pick("read-only");
  await code.row("Database", "off · read-only").waitFor();

  const below = (label: string) => code.row("Database").locator("+ *").and(code.row(label));
  await code.contextMenu("Database", "Move Up");
  await below("api").waitFor();
  assert.equal((await call<Roots>("root/list")).roots[0]?.aliasId, "db");
  await code.contextMenu("Database", "Move Down");
  await below("office").waitFor();

  await code.contextMenu("Database", "Remove Root");
  await code.decide("Remove the root Database?", "Remove");
  await code.row("Database").waitFor({ state: "hidden" });
});

test("a root with no skills says why, and a button finds those that lie elsewhere in it", async () => {
  scratch.write("odd/docs/guides/lint/SKILL.md", "---\nname: lint\ndescription: Lints\n---\n");
  await scratch.addRoot("odd");
  await code.row("odd", "no skills").waitFor();
  const reason = code.view.getByRole("treeitem").filter({ hasText: "No SKILL.md loads" });
  await reason.getByRole("button", { name: "Search" }).click();
  await code.row("/odd:lint").waitFor();
  await scratch.cli("root", "remove", "odd");
});

test("a plugin is added, activated everywhere, reloaded and removed", async () => {
  await code.titleButton("Add Skills from a Folder…");
  await code.chooseFolder(scratch.extension("design", { svg: true }), "Add Skills");
  await code.checked("/design:svg", true).waitFor();
  await code.accept("Added design", "Use in Every Workspace");
  await code.notification("design is active in every workspace").waitFor();
  const design = async () => (await call<Extensions>("extension/list")).extensions.find((it) => it.name === "design");
  assert.equal((await design())?.defaultActivation, "enabled");

  await code.contextMenu("design", "Change Activation…");
  await code.pick("Inactive in this workspace");
  await code.checked("design", false).waitFor();

  scratch.write("design/qwen-extension.json", JSON.stringify({ name: "design", version: "2.0.0" }));
  await code.contextMenu("design", "Reload Manifest");
  await code.notification("Reloaded design 2.0.0").waitFor();

  await code.contextMenu("design", "Remove Extension");
  await code.decide("Remove the extension design?", "Remove");
  await code.row("design").waitFor({ state: "hidden" });
});

test("one command switches all roots, and each keeps its tick", async () => {
  await code.command("Skillcar: Switch All Roots On or Off");
  await code.checked("api", true).getByText("all roots are off").waitFor();
  await code.titleMenu("Switch All Roots On or Off");
  await code.row("/api:deploy").waitFor();
});

test("an agent is offered once, and rows say which skills it has", async () => {
  scratch.write("home/.claude/settings.json", "{}");
  scratch.write("project/.claude/skills/changelog/SKILL.md", "---\nname: changelog\ndescription: Add an entry\n---\n");
  await code.accept("Connect Claude Code?", "No");
  await code.row("/changelog", "claude").waitFor();
  await code.filter.fill("@claude");
  await code.summary("1 skill matches").waitFor();
  await code.filter.press("Escape");

  await code.page.reload();
  await code.row("Claude Code", "not connected").waitFor();
  // The offer would have come before this warning.
  await code.toggle("/changelog", "off");
  await code.notification("still in Claude Code").waitFor();
  assert.equal(await code.notification("Connect Claude Code?").count(), 0);
});

test("an agent is connected after a look at the files, and disconnected", async () => {
  await code.titleButton("Connect an Agent…");
  await code.pick("Claude Code");
  await code.decide("settings.local.json", "Cancel");
  assert.equal(existsSync(scratch.path("project/.claude/settings.local.json")), false);

  await code.contextMenu("Claude Code", "Connect…");
  await code.decide("Connect Claude Code?", "Connect");
  await code.row("Agents", "1 of 1 connected").waitFor();
  assert.match(read("project/.claude/settings.local.json"), /changelog/);
  await code.row("/api:deploy", "claude").waitFor();
  await code.command("Skillcar: Sync Connected Agents");
  await code.notification("Synced Claude Code").waitFor();

  await code.toggle("Claude Code", "off");
  await code.row("Agents", "0 of 1 connected").waitFor();
  assert.equal(existsSync(scratch.path("project/.claude/settings.local.json")), false);
});

test("a tracked file is a gap, until the user lets it be changed", async () => {
  scratch.write("project/.claude/settings.local.json", "{}\n");
  await run("git", ["add", "--force", ".claude/settings.local.json"], { cwd: scratch.project, env: scratch.env });
  await code.command("Skillcar: Connect an Agent…");
  await code.pick("Claude Code");
  await code.decide("These gaps remain", "Connect");
  await code.accept(/Connected Claude Code.* gap/, "Details");
  await code.decide("settings.local.json", "OK");
  await code.row("Claude Code", "gap").locator(".twistie").click();
  await code.view.locator(".remark", { hasText: "settings.local.json" }).first().waitFor();
  await code.contextMenu("Claude Code", "Sync Connected Agents");
  await code.notification(/Synced Claude Code.* gap/).waitFor();
  assert.equal(read("project/.claude/settings.local.json"), "{}\n");

  await code.contextMenu("Claude Code", "Change Tracked Files Too…");
  await code.decide("Files that git tracks", "Connect");
  await code.row("Claude Code", "gap").waitFor({ state: "hidden" });
  assert.match(read("project/.claude/settings.local.json"), /changelog/);
});

test("the view can be read in the light and dark themes", async () => {
  await code.openFile("project/prompt.md");
  await code.paste("# Friday release\n\nFirst /review the branch and write /release-notes for it.\nThen ");
  await code.page.keyboard.type("/dep");
  await code.suggestion("/api:deploy").waitFor();
  const colours = [];
  for (const theme of ["light", "dark"] as const) {
    await code.useTheme(theme);
    await code.screenshot(theme);
    colours.push(await code.row("/triage").evaluate((row) => getComputedStyle(row).color));
  }
  assert.notEqual(colours[0], colours[1]);
});

test("disconnecting gives the agent's file back as it was", async () => {
  await code.contextMenu("Claude Code", "Disconnect");
  await code.row("Claude Code", "not connected").waitFor();
  assert.equal(read("project/.claude/settings.local.json"), "{}\n");
});

test("a description stays text, and a broken skill is listed and opens", async () => {
  const markup = '<img src="x"> <b>bold</b>';
  scratch.skill("project", "markup", markup);
  await code.row("/markup", markup).waitFor();
  scratch.write("project/.agents/skills/broken/SKILL.md", "---\nname: broken\n");
  await code.row("broken/SKILL.md", "never closed").click();
  await code.editor("broken/SKILL.md").waitFor();
});

test("the server is restarted, and its log shown", async () => {
  const starts = code.page.locator(".output-view .view-line").filter({ hasText: /Starting.*skillcar/ });
  await code.titleMenu("Show Log");
  await starts.first().waitFor();
  const before = await starts.count();
  await code.titleMenu("Restart Server");
  await starts.nth(before).waitFor();
  await code.command("View: Toggle Panel Visibility");
  await starts.first().waitFor({ state: "hidden" });
  await code.command("Skillcar: Restart Server");
  await code.command("Skillcar: Show Log");
  await starts.nth(before + 1).waitFor();
  await code.row("/triage").waitFor();
});

test("the tests above have used every command and menu item of the manifest", () => {
  const { commands, menus } = (JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8")) as Manifest).contributes;
  const isHidden = (id: string) => menus.commandPalette?.some((it) => it.command === id && it.when === "false");
  const all = { ...menus, commandPalette: commands.filter(({ command }) => !isHidden(command)) };
  const titles = new Map(commands.map(({ command, title }) => [command, title]));
  const entries = Object.entries(all).flatMap(([menu, items]) => {
    return items.map(({ command }) => `${menu}: ${titles.get(command) ?? command}`);
  });
  assert.deepEqual(
    entries.filter((entry) => !code.used.has(entry)),
    [],
  );
});

interface Manifest {
  contributes: {
    commands: { command: string; title: string }[];
    menus: Record<string, { command: string; when: string }[]>;
  };
}
