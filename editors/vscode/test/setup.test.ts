/** Windows that begin short of something: a binary, a folder, trust, or roots for their folders. */

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";

import { BINARY, run, Scratch } from "../../typescript/test/scratch.js";
import { type Options, PACKAGE, Workbench } from "./workbench.js";

async function open(t: TestContext, scratch: Scratch, options: Options): Promise<Workbench> {
  scratch.skill("project", "review");
  const code = await Workbench.start(scratch, options);
  t.after(() => code.screenshot(t.name).finally(() => code.close()));
  return code;
}

test("without a binary it says what to do, and starts once the setting is right", async (t) => {
  const scratch = new Scratch();
  const code = await open(t, scratch, { settings: { "skillcar.path": "/no/skillcar" } });
  await code.notification('skillcar.path is "/no/skillcar"').waitFor();
  await code.view.getByRole("button", { name: "Set Path" }).waitFor();
  await code.screenshot("no binary");
  scratch.write("code/Machine/settings.json", JSON.stringify({ "skillcar.path": BINARY }));
  await code.row("/review").waitFor();
});

test("a binary inside the package is the one that runs", async (t) => {
  const scratch = new Scratch();
  const vsix = scratch.path("bundled.vsix");
  const target = `${process.platform}-${process.arch}`;
  await run("npm", ["run", "package", "--", "--binary", BINARY, "--target", target, "--out", vsix], { cwd: PACKAGE });
  const code = await open(t, scratch, { vsix });
  await code.row("/review").waitFor();
  assert.ok((await code.skillcar()).command.includes(scratch.path("extensions")));
});

test("without a folder, user skills complete in an untitled file", async (t) => {
  const scratch = new Scratch();
  scratch.skill("home", "translate");
  const code = await open(t, scratch, { opens: { ew: "true" } });
  await code.view.getByText("Open a folder to manage its skills").waitFor();
  await code.command("File: New Untitled Text File");
  await code.retype("/tra");
  await code.suggestion("/translate").waitFor();
});

test("the project's skills are off until the workspace is trusted", async (t) => {
  const code = await open(t, new Scratch(), { restricted: true });
  await code.row("/review", "workspace is not trusted").waitFor();
  assert.equal(await code.view.getByRole("checkbox").count(), 0);
  await code.screenshot("restricted");
  await code.command("Workspaces: Manage Workspace Trust");
  await code.page
    .locator(".workspace-trust-editor")
    .getByRole("button", { name: /^Trust/ })
    .first()
    .click();
  await code.checkbox("/review", true).waitFor();
});

test("the window's other folders are offered as roots, each once", async (t) => {
  const scratch = new Scratch();
  scratch.skill("declined", "lint");
  scratch.skill("accepted", "deploy");
  const withFolders = (...paths: string[]) =>
    scratch.write("all.code-workspace", JSON.stringify({ folders: paths.map((path) => ({ path })) }));
  const code = await open(t, scratch, { opens: { workspace: withFolders("project", "declined") } });
  await code.notification("skills of declined in").getByRole("button", { name: "No", exact: true }).click();

  withFolders("project", "declined", "accepted");
  await code.notification("skills of accepted in").getByRole("button", { name: "Add as Roots" }).click();
  await code.row("/accepted:deploy").waitFor();
  assert.equal(await code.row("declined").count(), 0);
});
