import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { symlinkSync } from "node:fs";
import { test, type TestContext } from "node:test";

import type { Client, VersionNegotiationMode } from "@modelcontextprotocol/client";
import { parse } from "yaml";
import { z } from "zod";

import { World } from "./world.js";

const PROTOCOLS: Record<string, VersionNegotiationMode> = {
  initialize: "legacy",
  "server/discover": { pin: "2026-07-28" },
};

const DEPLOY = "api/.agents/skills/deploy";

/** Files that skillcar loads, most of which a strict host would refuse or misread as they stand. */
const ODD_FILES: Record<string, string | Buffer> = {
  sound:
    "---\r\nname: sound\r\ndescription: |\r\n  Two\r\n  lines\r\nmetadata:\r\n  n: [1, 0x1f, 1.5, ~]\r\n---\r\nBody",
  colon: "---\nname: colon\ndescription: Use when: asked\nargument-hint: [a] [b]\n---\nBody",
  quotes: `---\ndescription: "Ship" it, \\ it's\n"true": {"1": "\\u0085\\e", b: [null, "no"]}\n---\nBody`,
  bare: "# No header\nBody",
  spaced: "\n--- \nname: spaced\ndescription: Spaced\n---  \nBody",
  bom: "\ufeff---\nname: bom\ndescription: Marked\n---\nBody",
  wide: Buffer.from("\ufeff---\nname: wide\ndescription: 宽 🙂\n---\nBody", "utf16le"),
  twice: "---\nname: twice\ndescription: Twice\nmetadata: {a: 1, a: 2}\n---\nBody",
  long: `---\nname: long\ndescription: ${"word ".repeat(300)}\n---\nBody`,
  2024: "---\nname: 2024\ndescription: 42\n---\nBody",
  My_Skill: "---\nName: My_Skill\nDescription: Capitals\n---\nBody",
};

const SkillList = z.object({
  skills: z.array(
    z.object({
      uri: z.string(),
      frontmatter: z.looseObject({
        name: z.string().regex(/^[a-z\d]+(-[a-z\d]+)*$/),
        description: z.string().min(1).max(1024),
      }),
      resources: z.array(z.object({ uri: z.string(), digest: z.string(), size: z.number() })),
    }),
  ),
});

function twoSkills(context: TestContext): World {
  const world = new World(context);
  world.write("app/.agents/skills/review/SKILL.md", "---\nname: review\ndescription: Reviews a diff\n---\nReview.");
  world.write(`${DEPLOY}/SKILL.md`, "---\nname: deploy\ndescription: Releases the service\n---\nDeploy to $ARGUMENTS.");
  world.write(`${DEPLOY}/references/hosts.md`, "Two hosts.");
  return world;
}

/** The text of a tool's result. A refusal is thrown. */
async function tool(client: Client, name: string, args: Record<string, string>): Promise<string> {
  const result = await client.callTool({ name, arguments: args });
  const text = result.content.map((block) => (block.type === "text" ? block.text : "")).join("\n");
  if (result.isError) throw new Error(text);
  return text;
}

async function listing(client: Client): Promise<string> {
  return (await client.listTools()).tools.find(({ name }) => name === "search_skills")?.description ?? "";
}

async function promptNames(client: Client): Promise<string[]> {
  return (await client.listPrompts()).prompts.map(({ name }) => name);
}

for (const [opening, mode] of Object.entries(PROTOCOLS)) {
  const versionNegotiation = { mode };

  test(`${opening}: lists, searches, loads and gets a prompt, then sees a root switched off`, async (context) => {
    const world = twoSkills(context);
    const changes = new EventEmitter();
    const on = (list: string) => ({ onChanged: () => void changes.emit(list) });
    const listChanged = { tools: on("tools"), prompts: on("prompts"), resources: on("resources") };
    const client = await world.connect({ versionNegotiation, listChanged });

    assert.match(await listing(client), /- \/api:deploy: Releases the service\n- \/review: Reviews a diff$/);
    assert.match(await tool(client, "search_skills", { query: "releasing" }), /\/api:deploy/);
    assert.match(await tool(client, "load_skill", { skill: "/api:deploy", arguments: "staging" }), /Deploy to staging/);
    const hosts = { skill: "/api:deploy", path: "references/hosts.md" };
    assert.equal(await tool(client, "read_skill_file", hosts), "Two hosts.");
    assert.deepEqual(await promptNames(client), ["api:deploy", "review"]);
    const { messages } = await client.getPrompt({ name: "api:deploy", arguments: { arguments: "production" } });
    assert.match(JSON.stringify(messages), /"role":"user".*Deploy to production/);

    const announced = Promise.all(Object.keys(listChanged).map((list) => once(changes, list)));
    world.run("root", "set", "api", "--skills", "off");
    await announced;
    assert.doesNotMatch(await listing(client), /deploy/);
    assert.deepEqual(await promptNames(client), ["review"]);
    await assert.rejects(tool(client, "load_skill", { skill: "/api:deploy" }), /not available/);
    await assert.rejects(tool(client, "read_skill_file", hosts), /not available/);
    await assert.rejects(client.getPrompt({ name: "api:deploy" }), /switched off/);
    await assert.rejects(client.readResource({ uri: "skill://api/deploy/SKILL.md" }), /not available/);
  });

  test(`${opening}: refuses ../ and a link out of the skill`, async (context) => {
    const world = twoSkills(context);
    world.write("api/.agents/skills/private.txt", "Private.");
    symlinkSync("../private.txt", world.path(`${DEPLOY}/link.txt`));
    const client = await world.connect({ versionNegotiation });

    for (const path of ["../private.txt", "link.txt"]) {
      await assert.rejects(tool(client, "read_skill_file", { skill: "/api:deploy", path }), /leads outside/);
      await assert.rejects(
        client.readResource({ uri: `skill://api/deploy/${path}` }),
        /leads outside|no skill is served/,
      );
    }
  });

  test(`${opening}: every entry passes the checks that the skills extension asks of a host`, async (context) => {
    const world = new World(context);
    for (const [name, file] of Object.entries(ODD_FILES)) world.write(`api/.agents/skills/${name}/SKILL.md`, file);
    const client = await world.connect({ versionNegotiation });
    assert.deepEqual(client.getServerCapabilities()?.extensions, { "io.modelcontextprotocol/skills": {} });

    const { skills } = await client.request({ method: "skills/list" }, SkillList);
    assert.equal(skills.length, Object.keys(ODD_FILES).length);
    for (const { uri, frontmatter, resources } of skills) {
      const { text } = z.object({ text: z.string() }).parse((await client.readResource({ uri })).contents[0]);
      const digest = `sha256:${createHash("sha256").update(text).digest("hex")}`;
      assert.deepEqual(resources, [{ uri, digest, size: Buffer.byteLength(text) }]);
      assert.deepEqual(parse(/^---\r?\n(.*?\n)---\r?\n/s.exec(text)?.[1] ?? ""), frontmatter, uri);
      assert.ok(uri.endsWith(`/${frontmatter.name}/SKILL.md`) && text.endsWith("Body"), uri);
    }
  });
}
