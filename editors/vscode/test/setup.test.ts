/** Windows that begin short of something: a binary, a folder or trust. */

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
  await code.sidebar.getByRole("button", { name: "Set Path" }).waitFor();
  await code.screenshot("no binary");
  await code.sidebar.getByRole("button", { name: "Try Again" }).click();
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
  await code.sidebar.getByText("Open a folder to manage its skills").waitFor();
  await code.command("File: New Untitled Text File");
  await code.retype("/tra");
  await code.suggestion("/translate").waitFor();
});

test("the project's skills are off until the workspace is trusted", async (t) => {
  const code = await open(t, new Scratch(), { restricted: true });
  // The banner comes late, and moves the view.
  await code.page.locator(".part.banner").getByText("Restricted Mode").waitFor();
  await code.row("/review", "workspace is not trusted").waitFor();
  assert.equal(await code.view.locator("[aria-checked]").count(), 0);
  await code.screenshot("restricted");
  await code.rowButton("/review", "Why Is It On or Off?");
  await code.accept("not trusted", "Manage Trust");
  await code.page
    .locator(".workspace-trust-editor")
    .getByRole("button", { name: /^Trust/ })
    .first()
    .click();
  await code.checked("/review", true).waitFor();
});
