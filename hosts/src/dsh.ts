/** The plugin for DeepSeek Harness. */

import { createHash, randomUUID } from "node:crypto";

import { type Conversation, LOAD_TOOL, TOOLS } from "skillcar-client";

import type { Agent, Context, Message, Plugin, Saved } from "./interfaces/dsh.js";
import { joinListings, KnownSkills, requestedSkill } from "./known-skills.js";
import { type AdapterOptions, Sidecar } from "./sidecar.js";

const PLUGIN = "skillcar";
const LISTING_INTRO = `This list replaces any earlier one. Load a skill with the tool ${LOAD_TOOL}.`;

export function dsh(options: AdapterOptions): Plugin {
  return {
    name: PLUGIN,
    inject: ["agents", "tools", "skills"],
    apply(host) {
      const sidecar = new Sidecar(options);
      const sessions = new Map<Agent, Promise<Session | undefined>>();
      host.effect(() => () => sidecar.close());

      host.on("agent/created", ({ agent }) => {
        const { cwd } = agent.session.header;
        // An agent whose preset has no skill tool is not meant to have skills.
        if (!cwd || !sidecar.contains(cwd) || !host.tools.get(LOAD_TOOL, agent)) return;
        sessions.set(agent, open(host, sidecar, agent, cwd));
      });

      host.on("agent/disposed", async ({ agent }) => {
        const session = sessions.get(agent);
        sessions.delete(agent);
        await (await session)?.conversation.close();
      });

      host.on("tools/result", ({ agent, arguments: input }) => {
        const path = input?.file_path;
        if (agent && typeof path === "string") void sessions.get(agent)?.then((it) => it?.conversation.touch(path));
      });

      // This listener goes first, so that it sees what dsh's own skill plugin adds to the step.
      host.on(
        "agent/pre-step",
        async ({ agent, messages, signal }, next) => {
          const session = await sessions.get(agent);
          const step = await next();
          if (!session || step.kind === "reject") return step;
          return { ...step, messages: await session.prepareStep(messages, step.messages, signal) };
        },
        { prepend: true },
      );
    },
  };
}

/** dsh may list an agent's tools before skillcar has started, so they are added at once and removed if it fails. */
async function open(host: Context, sidecar: Sidecar, agent: Agent, cwd: string): Promise<Session | undefined> {
  const records = agent.session.events.map(({ data }) => (data.source ?? data.meta)?.skillcar);
  const held = records.findLast((record) => record?.held)?.held;
  const opening = sidecar
    .open({ agent: "dsh", cwd, trusted: true, held }, (notice) => console.error(notice))
    .then((conversation) => conversation && new Session(host, agent, conversation));
  // A tool of the agent's own hides dsh's tool of that name, and dsh's listing with it.
  const removers = TOOLS.map((tool) =>
    agent.ctx.tools.register({
      ...tool,
      output: {
        schema: { type: "object", properties: { text: { type: "string" } } },
        render: (_, { text }) => [{ type: "text", text }],
        presentationMeta: (_, { held }) => ({ skillcar: { held } }),
      },
      async execute(input, { signal }) {
        const session = await opening;
        if (!session) throw new Error("Skills cannot be reached at the moment.");
        return { text: await session.runTool(tool.name, input, signal), held: session.conversation.held };
      },
    }),
  );
  const session = await opening;
  if (!session) for (const remove of removers) remove();
  return session;
}

/** One dsh agent in the connected workspace. */
class Session {
  readonly #host: Context;
  readonly #agent: Agent;
  readonly #known: KnownSkills;

  constructor(
    host: Context,
    agent: Agent,
    readonly conversation: Conversation,
  ) {
    this.#host = host;
    this.#agent = agent;
    this.#known = new KnownSkills(conversation);
  }

  /** Puts skillcar's listing and skills in place of dsh's, among the messages that are about to enter the transcript. */
  async prepareStep(received: Message[], entering: Message[], signal: AbortSignal): Promise<Message[]> {
    const hostOnly = await this.#hostOnlySkills(signal);
    const turn = await this.conversation.turn(this.#typedText(received), { signal });
    for (const notice of turn.notices) console.error(notice);

    const messages = entering.filter(({ source }) => {
      if (source.kind === "skill-invocation") return hostOnly.some(({ name }) => name === source.name);
      return source.kind !== "skill-catalog";
    });
    const listing = joinListings(
      turn.listing,
      hostOnly.filter(({ invocation }) => invocation.modelInvocable),
    );
    const digest = createHash("sha256").update(listing).digest("hex");
    if (digest !== this.#visibleDigest()) messages.push(message(`${LISTING_INTRO}\n${listing}`, { digest }));
    if (turn.context.length > 0) messages.push(message(turn.context.join("\n\n"), { held: this.conversation.held }));
    return messages;
  }

  async runTool(name: string, input: { name?: unknown }, signal: AbortSignal): Promise<string> {
    const native = name === LOAD_TOOL ? requestedSkill(await this.#hostOnlySkills(signal), input) : undefined;
    const skill = native?.invocation.modelInvocable && (await this.#host.skills.get(native.name, this.#view(signal)));
    if (skill)
      return [skill.content, `This skill's resources: ${JSON.stringify(skill.resourceBase ?? "none")}`].join("\n\n");
    const { text, isError } = await this.conversation.runTool(name, input, { signal });
    if (isError) throw new Error(text);
    return text;
  }

  async #hostOnlySkills(signal: AbortSignal) {
    await this.#known.refresh();
    return this.#known.hostOnly(await this.#host.skills.list(this.#view(signal)));
  }

  #view(signal: AbortSignal) {
    return { cwd: this.#agent.session.header.cwd, scope: this.#agent, signal };
  }

  /** A subagent's prompt is marked as the user's, but a model wrote it. */
  #typedText(received: Message[]): string {
    if (this.#agent.session.header.origin === "subagent") return "";
    const blocks = received.filter(({ source }) => source.kind === "user").flatMap(({ content }) => content);
    return blocks.flatMap(({ text }) => text ?? []).join("\n");
  }

  /** The digest of the newest listing that the model can still see. Compaction hides old messages. */
  #visibleDigest(): string | undefined {
    const visible = new Set(this.#agent.session.surface.nodes);
    const event = this.#agent.session.events.findLast(
      ({ seq, data }) => data.source?.skillcar?.digest && visible.has(seq),
    );
    return event?.data.source?.skillcar?.digest;
  }
}

function message(text: string, saved: Saved): Message {
  const source = { kind: "plugin", plugin: PLUGIN, skillcar: saved };
  return { id: randomUUID(), role: "user", content: [{ type: "text", text }], source };
}
