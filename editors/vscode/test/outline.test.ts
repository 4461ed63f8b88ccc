/** The list's own logic, without a browser. */

import assert from "node:assert/strict";
import { test } from "node:test";

import type { Row } from "../src/page/messages.js";
import { Outline } from "../src/page/outline.js";
import { withoutAdvice } from "../src/wording.js";

const root: Row = { id: "root", kind: "group", label: "api", checked: true };
const skill = (label: string, on: boolean): Row => {
  return { id: label, parent: "root", kind: "skill", label, checked: on, states: [on ? "on" : "off"] };
};
const [deploy, lint, check] = [skill("deploy", true), skill("lint", true), skill("Ｔest", false)];

function outlineOf(...rows: Row[]): Outline {
  const outline = new Outline();
  outline.update({ rows, order: rows.map(({ id }) => id) });
  return outline;
}

const labels = (outline: Outline) => outline.shown.map(({ label }) => label);

test("a row that stops matching stays until the filter changes", () => {
  const outline = outlineOf(root, deploy, lint, check);
  outline.filter("@on");
  outline.update({ rows: [skill("deploy", false)] });
  assert.deepEqual(labels(outline), ["api", "deploy", "lint"]);
  outline.filter("@off test");
  assert.deepEqual(labels(outline), ["api", "Ｔest"]);
});

test("a second click on a row outlasts the answer to the first", () => {
  const outline = outlineOf(root, deploy);
  const [off, on] = [outline.toggle(deploy), outline.toggle(deploy)];
  assert.deepEqual([off?.on, on?.on], [false, true]);
  const saved = skill("deploy", false);
  outline.update({ rows: [saved] });
  outline.settle(off?.number ?? 0);
  assert.equal(outline.line(saved).checked, true);
  outline.settle(on?.number ?? 0);
  assert.equal(outline.line(saved).checked, false);
});

test("a root's checkbox is its own switch, but under a filter it stands for the matches that would change", () => {
  assert.deepEqual(outlineOf(root, deploy).toggle(root)?.rows, ["root"]);
  const outline = outlineOf(root, deploy, lint, check);
  outline.filter("t");
  assert.equal(outline.line(root).checked, "mixed");
  assert.deepEqual(outline.toggle(root), { number: 1, rows: ["Ｔest"], on: true });
});

test("a group keeps its folding when it grows, and a filter leaves that alone", () => {
  const outline = outlineOf({ ...root, startsFolded: true }, deploy);
  outline.update({ rows: [{ ...root, startsFolded: false }] });
  outline.filter("dep");
  assert.deepEqual(labels(outline), ["api", "deploy"]);
  outline.filter("");
  assert.deepEqual(labels(outline), ["api"]);
});

test("only the advice to run a command is cut from a message", () => {
  assert.equal(withoutAdvice("it is off by a.json; run `skillcar enable /a.b`"), "it is off by a.json");
  assert.equal(withoutAdvice("it is shadowed; rename one of them"), "it is shadowed; rename one of them");
});
