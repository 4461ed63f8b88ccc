import assert from "node:assert/strict";
import { test } from "node:test";

import { Scratch } from "../../typescript/test/scratch.js";
import { Workbench } from "./workbench.js";

/** Loose enough for a debug build on a busy machine. The report gives the real figures. */
const BUDGET_MS = 5000;

test("the view stays quick at 10,000 skills", async (t) => {
  const scratch = new Scratch();
  for (let number = 0; number < 10_000; number++) {
    scratch.skill("big", `skill-${String(number).padStart(5, "0")}`, "Does one task well, and says when. ".repeat(6));
  }
  await scratch.addRoot("big");
  const code = await Workbench.start(scratch);
  t.after(() => code.screenshot(t.name).finally(() => code.close()));
  await code.row("big", "10,000 of 10,000 on").waitFor();

  const timed = async (step: string, act: () => Promise<unknown>, outcome: ReturnType<Workbench["row"]>) => {
    const start = performance.now();
    await act();
    await outcome.waitFor();
    const elapsed = Math.round(performance.now() - start);
    t.diagnostic(`${step}: ${elapsed} ms`);
    assert.ok(elapsed < BUDGET_MS, `${step} took ${elapsed} ms`);
  };
  const expand = (label: string) => () => code.row(label).locator(".monaco-tl-twistie").click();
  await timed("open the root", expand("big"), code.row("201–400"));
  await timed("open a page", expand("201–400"), code.row("/big:skill-00200"));
  await timed("untick a skill", () => code.toggle("/big:skill-00200", "off"), code.row("big", "9,999 of 10,000 on"));
  const edit = () => Promise.resolve(scratch.skill("big", "skill-00201", "Reworded"));
  await timed("show an edit", edit, code.row("/big:skill-00201", "Reworded"));
});
