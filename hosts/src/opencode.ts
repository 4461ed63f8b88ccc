/** The plugin for opencode. */

import { createHash, randomUUID } from "node:crypto";
import { isMainThread } from "node:worker_threads";

import { type Conversation, type HeldSkill, LOAD_TOOL, type Skill, TOOLS } from "skillcar-client";

import type { Client, Command, Hooks, Part, Plugin, Tool } from "./interfaces/opencode.js";
import { joinListings, KnownSkills, requestedSkill } from "./known-skills.js";
import { type AdapterOptions, Sidecar } from "./sidecar.js";

const BUILT_IN_COMMANDS = ["init", "review"];
/** opencode's own listing. A request without it, such as one for a title, is not meant to have skills. */
const NATIVE_LISTING =
  /(?<=Use the skill tool to load a skill when a task matches its description\.\n)(<available_skills>.*<\/available_skills>|No skills are currently available\.)/s;
/** Each conversation has a session in the server, so the one that has waited longest is closed past this number. */
const MAX_OPEN_CONVERSATIONS = 64;
/** A notice may hold a command to type, which takes longer to read than opencode allows by default. */
const TOAST_MS = 15_000;

export function opencode(options: AdapterOptions): Plugin {
  const id = `skillcar-${createHash("sha256").update(options.workspace).digest("hex").slice(0, 16)}`;
  return {
    id,
    async server({ client, directory }) {
      const sidecar = new Sidecar(options);
      const place = { agent: "opencode" as const, cwd: directory, trusted: true };
      // opencode's screen is not up yet, so a failure to start is told with the first message.
      const failures: string[] = [];
      const catalog = await sidecar.open(place, (notice) => failures.push(notice));
      if (catalog) {
        const open = (more: object) => sidecar.open({ ...place, ...more }, (notice) => notify(client, [notice]));
        return { ...hooks(client, new KnownSkills(catalog), open), dispose: () => sidecar.close() };
      }
      await sidecar.close();
      return { "chat.message": () => notify(client, failures.splice(0)) };
    },
  };
}

type Open = (options: { reservedNames: string[]; held: HeldSkill[] }) => Promise<Conversation | undefined>;

function hooks(client: Client, known: KnownSkills, open: Open): Hooks {
  const conversations = new Map<string, Promise<Conversation | undefined>>();
  /** What the user typed for a command, by session. opencode passes on only the command's template. */
  const typedCommands = new Map<string, string>();
  let ownCommands: Record<string, Command> = {};
  let reservedNames = BUILT_IN_COMMANDS;

  function conversationOf(session: string): Promise<Conversation | undefined> {
    const conversation =
      conversations.get(session) ?? heldIn(client, session).then((held) => open({ reservedNames, held }));
    // A map keeps the order of insertion, so the first entry is the one that has waited longest.
    conversations.delete(session);
    conversations.set(session, conversation);
    for (const [oldest, closing] of conversations) {
      if (conversations.size <= MAX_OPEN_CONVERSATIONS) break;
      conversations.delete(oldest);
      closing.then((it) => it?.close()).catch(() => undefined);
    }
    return conversation;
  }

  async function hostOnlySkills() {
    await known.refresh();
    const { data = [] } = await client._client.get({ url: "/skill" });
    return known.hostOnly(data.map((skill) => ({ ...skill, path: skill.location })));
  }

  const tools = TOOLS.map(({ name, description, parameters }): [string, Tool] => [
    name,
    {
      description,
      args: parameters.properties,
      async execute(input, context) {
        if (name === LOAD_TOOL) {
          const patterns = [String(input.name).replace(/^\//, "")];
          await context.ask({ permission: "skill", patterns, always: patterns, metadata: {} });
          const native = requestedSkill(await hostOnlySkills(), input);
          if (native) return { output: `${native.content}\n\nThis skill's location: ${native.location}` };
        }
        const conversation = await conversationOf(context.sessionID);
        const result = await conversation?.runTool(name, input, { signal: context.abort });
        if (!result || result.isError) throw new Error(result?.text ?? "Skills cannot be reached at the moment.");
        return { output: result.text, metadata: { skillcar: conversation?.held } };
      },
    },
  ]);

  return {
    // The load tool takes the place of opencode's, which has the same name.
    tool: Object.fromEntries(tools),

    // opencode would make every argument required.
    "tool.definition"({ toolID }, definition) {
      const tool = TOOLS.find(({ name }) => name === toolID);
      if (tool) definition.jsonSchema = tool.parameters;
    },

    async config(config) {
      reservedNames = [...BUILT_IN_COMMANDS, ...Object.keys(config.command ?? {})];
      await known.refresh();
      ownCommands = commandsFor(known.all, reservedNames);
      config.command = { ...ownCommands, ...config.command };
    },

    "command.execute.before"({ command, sessionID, arguments: args }, { parts }) {
      if (parts.some((part) => part.type === "subtask")) return;
      typedCommands.set(sessionID, Object.hasOwn(ownCommands, command) ? `/${command} ${args}` : args);
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = typedCommands.get(sessionID) ?? typedText(parts);
      typedCommands.delete(sessionID);
      const conversation = await conversationOf(sessionID);
      if (!conversation) return;
      // A subagent's prompt is written by a model, which must not load skills as the user.
      const { data: session } = await client.session.get({ path: { id: sessionID } });
      const turn = await conversation.turn(session && !session.parentID ? typed : "");
      notify(client, turn.notices);
      if (turn.context.length === 0) return;
      parts.push({
        // Parts are sorted by id, and this one belongs after the last.
        id: `${parts.at(-1)?.id ?? "prt_"}${randomUUID().slice(0, 8)}`,
        sessionID,
        messageID: message.id,
        type: "text",
        synthetic: true,
        text: turn.context.join("\n\n"),
        metadata: { skillcar: conversation.held },
      });
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const index = system.findIndex((text) => NATIVE_LISTING.test(text));
      const prompt = system[index];
      if (!sessionID || prompt === undefined) return;
      const outlook = await (await conversationOf(sessionID))?.peek();
      notify(client, outlook?.notices ?? []);
      const hostOnly = await hostOnlySkills();
      system[index] = prompt.replace(NATIVE_LISTING, (native) => {
        const offered = hostOnly.filter(({ name }) => native.includes(`<name>${name}</name>`));
        return [joinListings(outlook?.listing ?? "", offered), ...(outlook?.updates ?? [])].join("\n");
      });
    },

    async "tool.execute.after"({ sessionID, args }) {
      if (typeof args?.filePath === "string") (await conversationOf(sessionID))?.touch(args.filePath);
    },
  };
}

/**
 * A command for each skill, which puts it in opencode's menu. A skill of opencode's own gets one even while it is
 * off, as opencode would otherwise load it when it is typed.
 */
function commandsFor(skills: Skill[], reservedNames: string[]): Record<string, Command> {
  const commands = new Map<string, Command>();
  for (const { reference, description, path, enabled, userInvocable, shadowedBy } of skills) {
    const name = reference.slice(1);
    const isUsable = enabled && userInvocable;
    const mayBeNative = !name.includes(":") && path.endsWith("SKILL.md");
    if (shadowedBy || reservedNames.includes(name) || !(isUsable || mayBeNative)) continue;
    commands.set(name, {
      template: `${reference} $ARGUMENTS`,
      description: isUsable ? description : "(not available)",
    });
  }
  return Object.fromEntries(commands);
}

function typedText(parts: Part[]): string {
  const text = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n");
  // `opencode run` puts quotes round an argument that has a space.
  const quoted = /^"((?:[^"]|(?<=\\)")*)"$/.exec(text)?.[1];
  return quoted?.replaceAll('\\"', '"') ?? text;
}

/** The held skills that were last saved in a session's transcript. */
async function heldIn(client: Client, session: string): Promise<HeldSkill[]> {
  const { data: messages = [] } = await client.session.messages({ path: { id: session } });
  const saved = messages.flatMap(({ parts }) => parts).map((part) => (part.state ?? part).metadata?.skillcar);
  return saved.findLast((held) => held !== undefined) ?? [];
}

function notify(client: Client, notices: string[]): void {
  if (notices.length === 0) return;
  const message = notices.join("\n");
  // opencode's screen runs plugins in a worker. On the main thread there is no screen, only the terminal.
  if (isMainThread) console.error(message);
  client.tui.showToast({ body: { message, variant: "warning", duration: TOAST_MS } }).catch(() => undefined);
}
