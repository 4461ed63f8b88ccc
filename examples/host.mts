// A host with the model left out. Each line of stdin is a user's turn, and each line of stdout is a
// message as JSON: for the model, or with the role "notice", for the person.

import { createInterface } from "node:readline";

import { type Loaded, Skillcar } from "skillcar-client";

const client = await Skillcar.spawn({ reservedNames: ["help", "quit"] });
const workspace = client.workspaceByCwd();
/** The references of the skills that the model has been given, by id. */
const delivered = new Map<string, string>();
let listingDigest: string | undefined;

function say(role: "system" | "user" | "notice", content: string): void {
  console.log(JSON.stringify({ role, content }));
}

/** Tells the model which skills there are, unless it knows already. */
async function sendListing(): Promise<void> {
  const { text, digest } = await workspace.call("catalog/prompt", { budget: 8000 });
  if (digest !== listingDigest) say("system", text || "No skills are available.");
  listingDigest = digest;
}

/** The skills that the user's text names, verified just now. */
async function resolveSkills(text: string): Promise<Loaded[]> {
  const { references, skills, receipt } = await workspace.call("invocation/resolve", {
    messages: [{ source: "user", text }],
  });
  for (const { reference, reason } of references) {
    if (reason) say("notice", `${reference} was not loaded: ${reason}`);
  }
  // Whatever takes time, such as asking for permission, belongs before this check.
  const { valid } = await workspace.call("invocation/verify", { receipt });
  if (!valid) say("notice", "A skill changed meanwhile, so none was loaded. Send the message again.");
  return valid ? skills : [];
}

workspace.on("changed", ({ revoked }) => {
  for (const id of revoked) {
    const reference = delivered.get(id);
    if (reference) say("system", `${reference} is no longer available. Stop following it.`);
    delivered.delete(id);
  }
});

try {
  for await (const text of createInterface(process.stdin)) {
    await sendListing();
    const skills = await resolveSkills(text);
    say("user", text);
    for (const skill of skills) {
      delivered.set(skill.id, skill.reference);
      say(skill.role, skill.content);
    }
  }
} finally {
  await client.close();
}
