/** The extension for pi. */

import { type Conversation, type HeldSkill, SkillcarError, TOOLS } from "skillcar-client";

import type { AutocompleteProvider, Context, Pi } from "./interfaces/pi.js";
import { KnownSkills } from "./known-skills.js";
import { type AdapterOptions, Sidecar } from "./sidecar.js";

/** Marks this extension's entries in pi's session file. */
const ENTRY_TYPE = "skillcar";

export function pi(options: AdapterOptions): (host: Pi) => void {
  return (host) => {
    const sidecar = new Sidecar(options);
    let session: Session | undefined;

    async function open(context: Context): Promise<void> {
      await session?.conversation.close();
      const saved = context.sessionManager
        .getBranch()
        .findLast((entry) => entry.customType === ENTRY_TYPE && entry.data);
      const held = (saved?.data ?? []) as HeldSkill[];
      const reservedNames = host.getCommands().flatMap(({ name, source }) => (source === "skill" ? [] : [name]));
      const place = {
        agent: "pi" as const,
        cwd: context.cwd,
        trusted: context.isProjectTrusted(),
        reservedNames,
        held,
      };
      const conversation = await sidecar.open(place, (notice) => notify(context, notice));
      session = conversation && new Session(host, conversation);
    }

    host.on("session_start", async (_, context) => {
      await open(context);
      if (!session) return;
      context.ui.addAutocompleteProvider((native) => withCompletion(native, () => session));
      for (const tool of TOOLS) {
        host.registerTool({
          ...tool,
          label: tool.name,
          async execute(_id, input, signal) {
            const result = await session?.conversation.runTool(tool.name, input, { signal });
            if (!result || result.isError) throw new Error(result?.text ?? "Skills cannot be reached at the moment.");
            return { content: [{ type: "text", text: result.text }], details: {} };
          },
        });
      }
    });
    // Another branch of the session holds other skills.
    host.on("session_tree", (_, context) => session && open(context));
    host.on("session_shutdown", () => sidecar.close());

    host.on("input", async ({ text, source, streamingBehavior }, context) => {
      if (!session) return undefined;
      const rewritten = await session.rewriteSkillCommand(text);
      // Text that another extension sends was not typed, so only its outright skill command counts.
      const typed = source === "extension" && rewritten === text ? "" : rewritten;
      if (!streamingBehavior) {
        session.typed = typed;
        return { action: "transform", text: rewritten };
      }
      // A message that joins a running turn starts no new one, so it carries its skills itself.
      const { context: messages } = await session.turn(typed, context);
      return { action: "transform", text: [rewritten, ...messages].join("\n\n") };
    });

    host.on("before_agent_start", async ({ systemPromptOptions: prompt }, context) => {
      if (!session) return undefined;
      const { known, typed } = session;
      session.typed = "";
      const turn = await session.turn(typed, context);
      await known.refresh();
      prompt.skills = prompt.skills.filter(({ name, filePath }) => !known.referenceOf({ name, path: filePath }));
      if (turn.listing) prompt.sections.skillcar = turn.listing;
      session.listing = turn.listing;
      return turn.context.length > 0 ? { message: hiddenMessage(turn.context) } : undefined;
    });

    host.on("tool_result", ({ input }) => {
      if (typeof input.path === "string") session?.conversation.touch(input.path);
    });

    // The system prompt is fixed while the model calls tools, so changes reach it as a message.
    host.on("turn_end", async ({ toolResults, entries }, context) => {
      if (!session || toolResults.length === 0) return undefined;
      const { updates, listing } = await session.turn("", context);
      if (listing !== session.listing) updates.push(`The skills have changed. ${listing || "None is available."}`);
      session.listing = listing;
      if (updates.length === 0) return undefined;
      return { entries: [...entries, { type: "custom_message", ...hiddenMessage(updates) }] };
    });
  };
}

/** One pi session in the connected workspace. */
class Session {
  readonly known: KnownSkills;
  /** What the user typed for the run that is about to start. */
  typed = "";
  /** The listing that the model last saw. */
  listing = "";
  readonly #host: Pi;
  #saved: string;

  constructor(
    host: Pi,
    readonly conversation: Conversation,
  ) {
    this.#host = host;
    this.known = new KnownSkills(conversation);
    this.#saved = JSON.stringify(conversation.held);
  }

  /** Takes a turn, shows its notices, and saves the held skills in the session file if they have changed. */
  async turn(typed: string, context: Context) {
    const turn = await this.conversation.turn(typed);
    for (const notice of turn.notices) notify(context, notice);
    const { held } = this.conversation;
    if (JSON.stringify(held) !== this.#saved) this.#host.appendEntry(ENTRY_TYPE, held);
    this.#saved = JSON.stringify(held);
    return turn;
  }

  /** Turns pi's `/skill:name` into skillcar's reference, as pi would load the file whatever its switch says. */
  async rewriteSkillCommand(text: string): Promise<string> {
    const [command, name] = /^\/skill:(\S+)/.exec(text) ?? [];
    if (!command || !name) return text;
    await this.known.refresh();
    const path = this.#host.getCommands().find((it) => it.name === `skill:${name}`)?.sourceInfo.path;
    const reference = this.known.referenceOf({ name, path });
    return reference ? reference + text.slice(command.length) : text;
  }
}

/** Adds skillcar's references to pi's menu, and takes out pi's own entries for the same skills. */
function withCompletion(native: AutocompleteProvider, current: () => Session | undefined): AutocompleteProvider {
  const ownItems = new WeakSet();
  return {
    triggerCharacters: native.triggerCharacters,
    shouldTriggerFileCompletion: (...position) => native.shouldTriggerFileCompletion?.(...position) ?? true,

    async getSuggestions(lines, line, column, options) {
      const theirs = await native.getSuggestions(lines, line, column, options);
      const session = current();
      const text = lines[line] ?? "";
      const found = await session?.conversation.complete(text, column).catch((error: unknown) => {
        if (!(error instanceof SkillcarError)) throw error;
      });
      if (!session || found?.start === undefined) return theirs;

      await session.known.refresh();
      const isGoverned = (value: string) =>
        value.startsWith("skill:") && session.known.referenceOf({ name: value.slice("skill:".length) });
      const prefix = text.slice(found.start, column);
      if (theirs?.prefix !== prefix && found.items.length === 0) return theirs;
      const ours = found.items.map(({ insertText, reference, description }) => {
        const item = { value: insertText, label: reference.slice(1), description };
        ownItems.add(item);
        return item;
      });
      const kept = theirs?.prefix === prefix ? theirs.items.filter(({ value }) => !isGoverned(value)) : [];
      // Enter takes the first item, so pi's commands lead only where they continue what was typed.
      const leading = kept.filter(({ value }) => `/${value}`.startsWith(prefix));
      const items = [...new Set([...leading, ...ours, ...kept])];
      return items.length > 0 ? { items, prefix } : null;
    },

    applyCompletion(lines, line, column, item, prefix) {
      if (!ownItems.has(item)) return native.applyCompletion(lines, line, column, item, prefix);
      const text = lines[line] ?? "";
      const before = text.slice(0, column - prefix.length) + item.value;
      return { lines: lines.with(line, before + text.slice(column)), cursorLine: line, cursorCol: before.length };
    },
  };
}

function hiddenMessage(paragraphs: string[]) {
  return { customType: ENTRY_TYPE, content: paragraphs.join("\n\n"), display: false };
}

function notify(context: Context, notice: string): void {
  if (context.hasUI) context.ui.notify(notice, "warning");
  else console.error(notice);
}
