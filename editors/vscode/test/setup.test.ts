/** Windows that begin short of something: a binary, trust, or roots for their folders. */

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";

import { BINARY, Scratch } from "../../typescript/test/scratch.js";
import { type Options, Workbench } from "./workbench.js";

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
  const code = await open(t, scratch, { workspaceFile: withFolders("project", "declined") });
  await code.notification("skills of declined in").getByRole("button", { name: "No", exact: true }).click();

  withFolders("project", "declined", "accepted");
  await code.notification("skills of accepted in").getByRole("button", { name: "Add as Roots" }).click();
  await code.row("/accepted:deploy").waitFor();
  assert.equal(await code.row("declined").count(), 0);
});
