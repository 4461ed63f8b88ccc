// Times a conversation in the current folder, for `cargo bench -- hosts`. It prints JSON: each row's median in ms.
//
// Usage: turn.ts BINARY REFERENCE

import assert from "node:assert/strict";

import { LOAD_TOOL, Skillcar } from "../src/index.js";

const ROUNDS = 200;

async function median(once: () => Promise<void>): Promise<number> {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    await once();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[ROUNDS / 2] ?? NaN;
}

const [command, reference = ""] = process.argv.slice(2);
const client = await Skillcar.spawn({ command });
const conversation = client.conversation();

async function turn(text: string, skills: number): Promise<void> {
  const result = await conversation.turn(text);
  assert.deepEqual([result.skills.length, result.notices], [skills, []]);
}

const rows = [
  ["a turn that names no skill", await median(() => turn("tidy up the build", 0))],
  ["a turn that names a skill", await median(() => turn(`please ${reference} the build`, 1))],
  [
    "a load by the model",
    await median(async () => assert(!(await conversation.runTool(LOAD_TOOL, { name: reference })).isError)),
  ],
];
console.log(JSON.stringify(rows));
await client.close();
