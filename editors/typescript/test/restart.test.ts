import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { ServerGoneError, type Skillcar } from "../src/index.js";
import { references, signal, snapshotWhere, start } from "./fixture.js";

async function crash(client: Skillcar): Promise<void> {
  signal(client, "SIGKILL");
  await once(client, "crashed");
}

test("a crash fails pending and later calls, and a restart replays none", async (t) => {
  const { client, workspace } = await start(t);
  const { epoch } = client.handshake;
  await workspace.call("catalog/list");
  signal(client, "SIGSTOP");
  const pending = assert.rejects(workspace.call("root/remove", { root: "repo-a" }), /ended with SIGKILL/);
  await crash(client);
  await pending;
  await assert.rejects(workspace.call("catalog/list"), ServerGoneError);

  await client.restart();
  assert.notEqual(client.handshake.epoch, epoch);
  assert.equal((await workspace.call("root/list")).roots.length, 1);
});

test("a live catalog starts over in the new epoch, though its generation is lower", async (t) => {
  const { scratch, client, workspace } = await start(t);
  const catalog = await workspace.catalog();
  await workspace.call("root/update", { root: "repo-a", aliasId: "web" });
  const before = await catalog.refresh();
  await workspace.call("catalog/list");
  await crash(client);
  await scratch.cli("root", "remove", "web");
  await client.restart();

  const after = await snapshotWhere(catalog, ({ epoch }) => epoch !== before.epoch);
  assert.ok(after.generation < before.generation);
  assert.deepEqual(references(after), ["/review"]);
});

test("a handle comes back with its origin, cwd and withdrawn trust", async (t) => {
  const { scratch, client, workspace } = await start(t);
  scratch.skill("project/app", "serve");
  scratch.write("project/app/.git", "");
  await workspace.call("session/update", { cwd: scratch.path("project/app"), trusted: false });
  await crash(client);
  await client.restart();
  // This one takes the first session id of the new process.
  await client.workspaceByCwd(scratch.path("repo-a")).call("catalog/list");

  const { skills } = await workspace.call("catalog/list", { all: true });
  assert.deepEqual(
    skills.map((skill) => `${skill.reference} ${skill.disabledReason ?? "on"}`),
    ["/repo-a:deploy on", "/review untrusted", "/serve untrusted"],
  );
});

test("a receipt does not outlive its process", async (t) => {
  const { client, workspace } = await start(t);
  const resolve = () => workspace.call("invocation/resolve", { messages: [{ source: "user", text: "/review" }] });
  const { receipt } = await resolve();
  await client.restart();
  await resolve();
  assert.equal((await workspace.call("invocation/verify", { receipt })).valid, false);
});

test("restarting and closing are not crashes, and a closed client stays closed", async (t) => {
  const { client } = await start(t);
  const events: string[] = [];
  client.on("crashed", () => events.push("crashed")).on("restarted", () => events.push("restarted"));
  await Promise.all([client.restart(), client.restart(), client.close()]);
  await assert.rejects(client.call("server/status"), /ended with status 0/);
  await assert.rejects(client.restart(), ServerGoneError);
  assert.deepEqual(events, ["restarted"]);
});
