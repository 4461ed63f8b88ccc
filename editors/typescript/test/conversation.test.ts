import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync, symlinkSync } from "node:fs";
import { test, type TestContext } from "node:test";

import { type HeldSkill, LOAD_TOOL, SEARCH_TOOL, type SpawnOptions, TimeoutError } from "../src/index.js";
import { references, signal, start } from "./fixture.js";
import { BINARY } from "./scratch.js";

const REVOKED = "The skill /review is no longer available. Stop following its instructions.";
const RESTORED = "The skill /review is available again.";

async function converse(t: TestContext, options?: SpawnOptions) {
  const { scratch, client } = await start(t, options);
  return { scratch, client, conversation: client.conversation({ cwd: scratch.project }) };
}

test("a turn lists the skills, delivers those named, and says nothing of a path", async (t) => {
  const { conversation } = await converse(t);
  const first = await conversation.turn("look in /tmp and /repo-a:deploy prod");
  assert.match(first.listing, /\/repo-a:deploy: About deploy\n- \/review/);
  assert.match(first.context.join(), /Do deploy with prod/);
  assert.deepEqual([first.listingChanged, first.notices, references(first)], [true, [], ["/repo-a:deploy"]]);

  const second = await conversation.turn("/reveiw");
  assert.deepEqual([second.listingChanged, second.context], [false, []]);
  assert.match(second.notices.join(), /\/review/);
});

test("the model hears once of a revocation and once of the return, and the host gets events", async (t) => {
  const { scratch, conversation } = await converse(t);
  await conversation.turn("/review");
  const revoked = once(conversation, "revoked");
  await scratch.cli("disable", "review");
  assert.equal(((await revoked) as [HeldSkill])[0].id, "review");
  assert.deepEqual((await conversation.peek()).updates, [REVOKED]);
  assert.deepEqual((await conversation.turn()).context, [REVOKED]);
  assert.deepEqual((await conversation.turn()).context, []);

  const restored = once(conversation, "restored");
  await scratch.cli("enable", "review");
  await restored;
  assert.deepEqual((await conversation.turn()).context, [RESTORED]);
});

test("a resumed conversation is told what changed while it was away", async (t) => {
  const { scratch, client, conversation } = await converse(t);
  const resume = ({ held }: { held: HeldSkill[] }) =>
    client.conversation({ cwd: scratch.project, held: JSON.parse(JSON.stringify(held)) as HeldSkill[] });
  await conversation.runTool(LOAD_TOOL, { name: "review" });
  await conversation.close();
  await scratch.cli("disable", "review");
  const second = resume(conversation);
  assert.deepEqual((await second.turn()).updates, [REVOKED]);
  assert.deepEqual((await resume(second).turn()).updates, []);
  await scratch.cli("enable", "review");
  assert.deepEqual((await resume(second).turn()).updates, [RESTORED]);
});

test("a switch made during approval keeps the skill out, and so does a no", async (t) => {
  const { scratch, conversation } = await converse(t);
  assert.deepEqual((await conversation.turn("/review", { approve: () => false })).context, []);
  const approve = () => scratch.cli("disable", "review").then(() => true);
  const turn = await conversation.turn("/review", { approve });
  assert.deepEqual([turn.context, conversation.held], [[], []]);
  assert.doesNotMatch(turn.listing, /review/);
  assert.match(turn.notices.join(), /skillcar enable/);
});

test("after a crash, two conversations share one new process and keep their paths, options and skills", async (t) => {
  const { scratch, client, conversation } = await converse(t);
  const other = client.conversation({ cwd: scratch.project });
  scratch.write("project/.agents/skills/css/SKILL.md", "---\nname: css\ndescription: Styles\npaths: '*.css'\n---\nGo");
  await conversation.workspace.call("session/update", { disabled: ["deploy"] });
  conversation.touch("site.css");
  const { listing } = await conversation.turn("/review");
  assert.match(listing, /\/css: Styles\n- \/review/);
  let restarts = 0;
  client.on("restarted", () => restarts++);

  signal(client, "SIGKILL");
  await scratch.cli("disable", "review");
  const [turn, otherTurn] = await Promise.all([conversation.turn(), other.turn()]);
  assert.deepEqual(turn.listing.split("\n").slice(1), ["- /css: Styles"]);
  assert.deepEqual(turn.updates, [REVOKED]);
  assert.match([...turn.notices, ...otherTurn.notices].join(), /ended with SIGKILL, and was restarted/);
  assert.match(otherTurn.listing, /deploy/);
  assert.equal(restarts, 1);
});

test("a hung server is replaced when the client's timeout passes", async (t) => {
  const { client, conversation } = await converse(t);
  await conversation.turn();
  signal(client, "SIGSTOP");
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const pending = conversation.turn("/review");
  await new Promise(setImmediate);
  t.mock.timers.tick(30_000);
  t.mock.timers.reset();
  const turn = await pending;
  assert.deepEqual(references(turn), ["/review"]);
  assert.match(turn.notices.join(), /did not answer catalog\/prompt within 30000 ms, and was restarted/);
});

test("a turn that its caller stops restarts nothing and loses no update", async (t) => {
  const { scratch, client, conversation } = await converse(t);
  await conversation.turn("/review");
  await scratch.cli("disable", "review");
  const { pid } = client;
  signal(client, "SIGSTOP");
  await assert.rejects(conversation.turn("", { timeout: 20 }), TimeoutError);
  await assert.rejects(conversation.turn("", { signal: AbortSignal.abort() }), { name: "AbortError" });
  signal(client, "SIGCONT");
  assert.deepEqual((await conversation.turn()).updates, [REVOKED]);
  assert.equal(client.pid, pid);
});

test("while the binary is gone a turn loads nothing and says so, and it recovers when the binary is back", async (t) => {
  const { scratch, client, conversation } = await converse(t);
  const { listing } = await conversation.turn();
  rmSync(scratch.path("bin/skillcar"));
  scratch.env.PATH = scratch.path("bin");
  signal(client, "SIGKILL");
  const turn = await conversation.turn("/review");
  assert.deepEqual([turn.listing, turn.context], [listing, []]);
  assert.match(turn.notices.join(), /No skill could be loaded: cannot run skillcar/);
  assert.equal((await conversation.runTool(LOAD_TOOL, { name: "review" })).isError, true);

  symlinkSync(BINARY, scratch.path("bin/skillcar"));
  assert.deepEqual(references(await conversation.turn("/review")), ["/review"]);
});

test("broken settings are told once, to the person alone", async (t) => {
  const { scratch, conversation } = await converse(t);
  scratch.write("project/.skillcar/settings.json", "{ oops");
  const turn = await conversation.turn();
  assert.equal(turn.listing, "");
  assert.match(turn.notices.join(), /settings\.json/);
  assert.deepEqual((await conversation.turn()).notices, []);
});

test("the tools find what the listing left out, and answer bad input and refusals in words", async (t) => {
  const { scratch, client } = await start(t);
  const conversation = client.conversation({ cwd: scratch.project, budget: 0 });
  assert.equal((await conversation.turn()).listing, "Skills not listed: 2. Find them with the tool search_skills.");
  const found = await conversation.runTool(SEARCH_TOOL, { query: "deploy" });
  assert.deepEqual(JSON.parse(found.text), { name: "/repo-a:deploy", description: "About deploy" });

  await scratch.cli("disable", "review");
  for (const input of [null, { name: 1 }, { name: "/repo-a:deploy", arguments: [] }, { name: "review" }]) {
    const { text, isError } = await conversation.runTool(LOAD_TOOL, input);
    assert.equal(isError, true);
    assert.doesNotMatch(text, /skillcar enable/);
  }
  assert.deepEqual(conversation.held, []);
});
