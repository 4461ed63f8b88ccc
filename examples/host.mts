// A host with the model left out. Each line of stdin is a user's turn, and each line of stdout is a
// message as JSON: for the model, or with the role "notice", for the person.

import { createInterface } from "node:readline";

import { Skillcar } from "skillcar-client";

function say(role: "system" | "user" | "notice", content: string): void {
  console.log(JSON.stringify({ role, content }));
}

const client = await Skillcar.spawn({ reservedNames: ["help", "quit"] });
const conversation = client.conversation();

for await (const text of createInterface(process.stdin)) {
  const turn = await conversation.turn(text);
  if (turn.listingChanged) say("system", turn.listing || "No skills are available.");
  for (const notice of turn.notices) say("notice", notice);
  for (const content of [text, ...turn.context]) say("user", content);
}
await client.close();
