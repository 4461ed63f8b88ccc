import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test, type TestContext } from "node:test";

import { Api, type ExtensionStateUpdate, RefusedError, UnsupportedError } from "../src/index.js";
import { Workspace } from "../src/workspace.js";
import { start } from "./fixture.js";

const PDF_OFF: ExtensionStateUpdate = { skills: [{ name: "pdf", state: "disabled" }] };

async function startWithSuite(t: TestContext) {
  const started = await start(t);
  const path = started.scratch.extension("suite", { pdf: true, xlsx: false });
  return { ...started, suite: (await started.workspace.call("extension/add", { path })).extension };
}

async function overrides(workspace: Workspace) {
  return (await workspace.extensionState("suite")).skills.map((skill) => skill.workspaceEnabled);
}

test("an override holds in its own workspace and writes no settings", async (t) => {
  const { scratch, client, workspace, suite } = await startWithSuite(t);
  const operation = await workspace.setExtensionState(suite.id, PDF_OFF);
  assert.equal(operation.result?.resourceStates.skills[0]?.effectiveEnabled, false);
  assert.deepEqual(await overrides(workspace), [false, null]);
  assert.deepEqual(await overrides(client.workspaceByCwd(scratch.path("repo-a"))), [null, null]);
  assert.equal(existsSync(scratch.path("project/.skillcar")), false);
});

test("a batch that is not waited for is found by its operation id", async (t) => {
  const { workspace } = await startWithSuite(t);
  const { generation } = await workspace.call("catalog/list");
  const { operationId } = await workspace.setExtensionState("suite", PDF_OFF, { wait: false });
  let operation;
  do operation = await workspace.call("operation/get", { operationId });
  while (operation.status === "queued" || operation.status === "running");
  assert.equal(operation.status, "succeeded");
  assert.ok((await workspace.extensionState("suite")).generation > generation);
});

test("a batch with an unknown skill fails whole, and is on record", async (t) => {
  const { workspace } = await startWithSuite(t);
  const update: ExtensionStateUpdate = { skills: [...PDF_OFF.skills, { name: "nope", state: "enabled" }] };
  const error = await workspace.setExtensionState("suite", update).catch((error: unknown) => error);
  assert.ok(error instanceof RefusedError && error.operationId);
  assert.equal(error.code, "unknown_skill");
  assert.equal((await workspace.call("operation/get", { operationId: error.operationId })).status, "failed");
  assert.deepEqual(await overrides(workspace), [null, null]);
});

test("a server without the feature is sent nothing in its place", async () => {
  const sent: string[] = [];
  const sendRequest = (method: string) => {
    sent.push(method);
    return Promise.resolve({ session: "1", workspace: "/project", generation: 1 });
  };
  const api = new Api({ sendRequest }, { experimental: { skillcar: { protocol: 1, features: ["multi_root"] } } });
  const workspace = new Workspace(
    { api: () => api, follow: () => () => undefined },
    { cwd: "/project", trusted: true },
  );
  await assert.rejects(workspace.extensionState("suite"), UnsupportedError);
  await assert.rejects(workspace.setExtensionState("suite", PDF_OFF), UnsupportedError);
  assert.deepEqual(sent, ["session/open"]);
});
