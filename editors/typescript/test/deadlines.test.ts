import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";

import { TimeoutError } from "../src/index.js";
import { signal, start } from "./fixture.js";

test("a call to a stopped server times out, and the next works once it runs again", async (t) => {
  const { client, workspace } = await start(t);
  signal(client, "SIGSTOP");
  // The session is not open yet, so the wait for it must end too.
  await assert.rejects(workspace.call("catalog/list", {}, { timeout: 20 }), TimeoutError);
  await assert.rejects(client.call("server/status", {}, { timeout: 20 }), /server\/status within 20 ms/);
  signal(client, "SIGCONT");
  assert.equal((await workspace.call("catalog/list", {}, { timeout: Infinity })).skills.length, 2);
});

test("the client's timeout holds for a call that gives none", async (t) => {
  const { client } = await start(t, { timeout: 20 });
  signal(client, "SIGSTOP");
  await assert.rejects(client.call("server/status"), TimeoutError);
  signal(client, "SIGCONT");
});

test("a mutation that is aborted before its session opens is never sent", async (t) => {
  const { client, workspace } = await start(t);
  const stop = new AbortController();
  signal(client, "SIGSTOP");
  const removal = workspace.call("root/remove", { root: "repo-a" }, { signal: stop.signal });
  stop.abort(new Error("the user pressed Escape"));
  await assert.rejects(removal, /pressed Escape/);
  signal(client, "SIGCONT");
  assert.equal((await workspace.call("root/list")).roots.length, 1);
});

test("a finished call leaves no listener on its signal", async (t) => {
  const { workspace } = await start(t);
  const stop = new AbortController();
  await workspace.call("catalog/list", {}, { signal: stop.signal });
  assert.deepEqual(getEventListeners(stop.signal, "abort"), []);
});
