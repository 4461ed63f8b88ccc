import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { test } from "node:test";

import { Api, type Method } from "../src/index.js";
import { LiveCatalog } from "../src/live-catalog.js";
import { Session } from "../src/session.js";
import { references, snapshotWhere, start } from "./fixture.js";

test("it follows files and other processes, and equals a full list", async (t) => {
  const { scratch, workspace } = await start(t);
  const catalog = await workspace.catalog();
  // The last two sort one way in UTF-8 and the other in UTF-16.
  for (const name of ["audit", "Zip", "ｆｕｌｌ", "𠮷"]) scratch.skill("project", name);
  scratch.skill("project", "review", "Reworded");
  scratch.write("project/.agents/skills/broken/SKILL.md", "---\nname: broken\n");
  await scratch.cli("root", "remove", "repo-a");

  const live = await snapshotWhere(
    catalog,
    ({ skills, problems }) =>
      skills.length === 5 &&
      skills.every((skill) => skill.source.kind === "project") &&
      skills.some((skill) => skill.description === "Reworded") &&
      problems.some((problem) => problem.code === "unclosed_header"),
  );
  const full = await workspace.call("catalog/list");
  assert.deepEqual([live.skills, live.problems], [full.skills, full.problems]);
});

test("rows and problems that did not change are not sent again", async (t) => {
  const { scratch, workspace } = await start(t);
  scratch.write("project/.agents/skills/broken/SKILL.md", "");
  const catalog = await workspace.catalog();
  const before = catalog.current;
  await workspace.call("root/update", { root: "repo-a", aliasId: "web" });
  const after = await catalog.refresh();
  assert.deepEqual(references(after), ["/review", "/web:deploy"]);
  assert.equal(after.skills[0], before.skills[1]);
  assert.equal(after.problems, before.problems);
  assert.equal(after.problems.length, 1);
});

test("a reply that a newer one has overtaken is dropped", async (t) => {
  const { scratch, client } = await start(t);
  const gate = new EventEmitter();
  const sendRequest = async (method: string, params: object) => {
    const reply = await client.call(method as Method, params);
    if (gate.emit("held")) await once(gate, "released");
    return reply;
  };
  const api = new Api({ sendRequest }, { experimental: { skillcar: client.handshake } });
  const session = new Session(api, await api.call("session/open", { cwd: scratch.project, trusted: true }));
  const catalog = await LiveCatalog.load(() => Promise.resolve(session));

  await session.call("root/update", { root: "repo-a", aliasId: "web" });
  const slow = catalog.refresh();
  await once(gate, "held");
  await session.call("root/remove", { root: "web" });
  await catalog.refresh();
  gate.emit("released");
  assert.deepEqual(references(await slow), ["/review"]);
});
