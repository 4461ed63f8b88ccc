/** One window with 1,000 skills, and then with 10,000. Each test starts where the last left off. */

import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import type { SkillList } from "skillcar-client";

import { Scratch } from "../../typescript/test/scratch.js";
import { Workbench } from "./workbench.js";

const scratch = new Scratch();
let code: Workbench;

const nameOf = (number: number) => `skill-${String(number).padStart(4, "0")}`;
const range = (length: number) => Array.from({ length }, (_, number) => number);

before(async () => {
  // The letters of /tmp, /etc and /users lie in these names in order.
  const loose = ["terraform-module-patterns", "ethical-checklist", "user-stories"];
  for (const name of [...range(997).map(nameOf), ...loose]) scratch.skill("project", name, "Does one task. ".repeat(9));
  scratch.write("project/prompt.md", "");
  code = await Workbench.start(scratch);
  await code.row("Project", "1,000 of 1,000 on").click();
});
afterEach((t) => code.screenshot(t.name));
after(() => code.close());

test("20 clicks at 0.1 s apart save 20 switches", async () => {
  const references = range(20).map((number) => `/${nameOf(number)}`);
  const boxes = [];
  for (const reference of references) boxes.push(await code.row(reference).locator(".checkbox").boundingBox());
  // The raw mouse neither waits for a row nor tries again, and the button stays down as long as a finger holds it.
  for (const box of boxes) {
    assert.ok(box);
    await code.page.mouse.click(box.x + box.width / 2, box.y + box.height / 2, { delay: 50 });
    await sleep(50);
  }
  await code.status("980 skills").waitFor();
  const { skills } = JSON.parse(await scratch.cli("call", "catalog/list", '{"all": true}')) as SkillList;
  assert.deepEqual(
    skills.filter(({ enabled }) => !enabled).map(({ reference }) => reference),
    references,
  );
});

test("a switch redraws only its row and its group", async () => {
  await code.row("Project", "980 of 1,000 on").waitFor();
  const redrawn = await code.view.getByRole("tree").evaluateHandle((tree) => {
    const rows = new Set<string | undefined>();
    new MutationObserver((records) => {
      for (const { target } of records.filter((record) => record.target !== tree)) {
        rows.add((target as Element).closest(".row")?.querySelector(".label")?.textContent);
      }
    }).observe(tree, { subtree: true, childList: true, attributes: true });
    return rows;
  });
  await code.toggle("/skill-0019", "on");
  await code.row("Project", "981 of 1,000 on").waitFor();
  assert.deepEqual(await redrawn.evaluate((rows) => [...rows].sort()), ["/skill-0019", "Project"]);
});

test("Enter after a path makes a new line", async () => {
  await code.openFile("project/prompt.md");
  for (const line of ["see /tmp", "see /etc", "GET /users"]) {
    await code.retype(line);
    // Asking for suggestions shows that the server has answered, and with what.
    await code.page.keyboard.press("Control+Space");
    await code.page.locator(".suggest-widget.visible").getByText("No suggestions").waitFor();
    await code.page.keyboard.press("Enter");
    await code.expectText(`${line}\n`);
  }
});

test("among 10,000 skills the filter finds any, and one checkbox switches the matches", async () => {
  for (const number of range(9000)) scratch.skill("big", nameOf(number));
  await scratch.addRoot("big");
  await code.summary("9,981 of 10,000 on").waitFor();
  await code.filter.pressSequentially("big:skill-89");
  await code.summary("100 skills match").waitFor();
  await code.toggle("big", "off");
  await code.row("big", "8,900 of 9,000 on").waitFor();

  await code.filter.fill("big");
  await code.filter.press("Enter");
  await code.page.keyboard.press("End");
  await code.checked("/big:skill-8999", false).waitFor();
  assert.ok((await code.view.getByRole("treeitem").count()) < 100);
});
