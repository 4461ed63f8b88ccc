import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { test } from "node:test";

import { Api, type CatalogChanged, RefusedError, Skillcar } from "../src/index.js";
import { references, start } from "./fixture.js";

test("a reference resolves to content whose receipt verifies", async (t) => {
  const { workspace } = await start(t);
  const messages = [{ source: "user", text: "/repo-a:deploy 生产 🚀" }];
  const { skills, receipt } = await workspace.call("invocation/resolve", { messages });
  assert.equal(skills[0]?.body, "Do deploy with 生产 🚀");
  assert.equal((await workspace.call("invocation/verify", { receipt })).valid, true);
});

test("a refusal carries its code and reason", async (t) => {
  const { workspace } = await start(t);
  await workspace.call("root/update", { root: "repo-a", skillsEnabled: false });
  const load = workspace.call("invocation/load", { skill: "/repo-a:deploy", caller: "user" });
  await assert.rejects(load, RefusedError);
  await assert.rejects(load, { code: "skill_unavailable", reason: "root_off" });
});

test("params that do not compile are refused by the server too", async (t) => {
  const { workspace } = await start(t);
  // @ts-expect-error: `query` is required.
  await assert.rejects(workspace.call("catalog/search"), { code: "invalid_params" });
  // @ts-expect-error: there is no such field.
  await assert.rejects(workspace.call("catalog/list", { everything: true }), { code: "invalid_params" });
});

test("calls take effect in the order made, even while the session opens", async (t) => {
  const { workspace } = await start(t);
  const [before, , after] = await Promise.all([
    workspace.call("catalog/list"),
    workspace.call("root/remove", { root: "repo-a" }),
    workspace.call("catalog/list"),
  ]);
  assert.deepEqual([references(before), references(after)], [["/repo-a:deploy", "/review"], ["/review"]]);
});

test("a workspace hears of its own revocations and not of another's changes", async (t) => {
  const { scratch, client, workspace } = await start(t);
  scratch.skill("other", "lint");
  const other = client.workspaceByCwd(scratch.path("other"));
  const overheard: CatalogChanged[] = [];
  await other.on("changed", (change) => overheard.push(change)).call("catalog/list");
  const { skill } = await workspace.call("invocation/load", { skill: "/repo-a:deploy", caller: "user" });

  const changed = once(workspace, "changed") as Promise<[CatalogChanged]>;
  await scratch.cli("root", "set", "repo-a", "--skills", "off");
  assert.deepEqual((await changed)[0].revoked, [skill.id]);
  await other.call("catalog/list");
  assert.deepEqual(overheard, []);
});

test("one folder has one session, until its handle is closed", async (t) => {
  const { scratch, client, workspace } = await start(t);
  await workspace.call("catalog/list");
  await client.workspaceByCwd(`${scratch.project}/.`).call("catalog/list");
  assert.equal((await client.call("server/status")).sessions, 1);

  await workspace.close();
  assert.equal((await client.call("server/status")).sessions, 0);
  await assert.rejects(workspace.call("catalog/list"), { code: "unknown_session" });
  assert.equal((await client.workspaceByCwd(scratch.project).call("catalog/list")).skills.length, 2);
});

test("a missing workspace is refused, and opens once it exists", async (t) => {
  const { scratch, client } = await start(t);
  const later = client.workspaceByCwd(scratch.path("later"));
  await assert.rejects(later.catalog(), { code: "workspace_missing" });
  mkdirSync(scratch.path("later"));
  assert.deepEqual((await later.catalog()).current.skills, []);
});

test("the spawner's trust and reserved names bind its workspaces", async (t) => {
  const { scratch, workspace } = await start(t, { trusted: false, reservedNames: ["help"] });
  scratch.skill("home", "help");
  const load = (skill: string) => workspace.call("invocation/load", { skill, caller: "user" });
  await assert.rejects(load("/review"), { reason: "untrusted" });
  await assert.rejects(load("/help"), { reason: "reserved" });
});

test("a binary that is missing, or is something else, is named", async () => {
  await assert.rejects(Skillcar.spawn({ command: "/no/skillcar" }), {
    name: "ServerGoneError",
    message: /cannot run \/no\/skillcar; install/,
  });
  await assert.rejects(Skillcar.spawn({ command: "false" }), { message: "false ended with status 1" });
});

test("a server of another protocol is not used", () => {
  const transport = { sendRequest: () => assert.fail("nothing may be sent") };
  assert.throws(() => new Api(transport, {}), { name: "UnsupportedError", message: /is not skillcar/ });
  assert.throws(() => new Api(transport, { experimental: { skillcar: { protocol: 2 } } }), /speaks protocol 2/);
});
