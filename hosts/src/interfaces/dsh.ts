/** The part of DeepSeek Harness's plugin interface that the adapter uses, as of dsh 0.1.0-rc.8. */

import type { HeldSkill, ToolDefinition } from "skillcar-client";

export interface Plugin {
  name: string;
  inject: string[];
  apply(context: Context): void;
}

export interface Context {
  on<E extends keyof Listeners>(event: E, listener: Listeners[E], options?: { prepend: boolean }): void;
  /** Runs `start` now, and the function that it returns when the plugin is unloaded. */
  effect(start: () => () => unknown): void;
  tools: {
    get(name: string, agent: Agent): unknown;
    /** Returns the function that removes the tool. */
    register(tool: Tool): () => void;
  };
  skills: {
    list(view: View): Promise<{ name: string; description: string; invocation: { modelInvocable: boolean } }[]>;
    get(name: string, view: View): Promise<{ content: string; resourceBase?: object } | undefined>;
  };
}

interface Listeners {
  "agent/created": (event: { agent: Agent }) => unknown;
  "agent/disposed": (event: { agent: Agent }) => unknown;
  "agent/pre-step": (
    event: { agent: Agent; messages: Message[]; signal: AbortSignal },
    next: () => Promise<Step>,
  ) => Promise<Step>;
  "tools/result": (call: { agent?: Agent; arguments?: Record<string, unknown> }) => void;
}

type Step = { kind: "reject" } | { kind: "enter"; messages: Message[] };

interface View {
  cwd?: string;
  scope: Agent;
  signal: AbortSignal;
}

export interface Agent {
  ctx: Context;
  session: {
    header: { cwd?: string; origin?: "subagent" };
    events: { seq: number; data: { source?: Source; meta?: { skillcar?: Saved } } }[];
    /** The `seq` of each event that the model sees. */
    surface: { nodes: number[] };
  };
}

export interface Message {
  id: string;
  role: "user";
  content: { type: string; text?: string }[];
  source: Source;
}

/** Who wrote a message. */
interface Source {
  kind: string;
  plugin?: string;
  name?: string;
  skillcar?: Saved;
}

/** What the adapter keeps in the transcript, beside a message or a tool's result. */
export interface Saved {
  /** The digest of the listing that the message holds. */
  digest?: string;
  held?: HeldSkill[];
}

interface Tool extends ToolDefinition {
  output: {
    schema: object;
    render(input: unknown, output: ToolOutput): Message["content"];
    presentationMeta(input: unknown, output: ToolOutput): { skillcar: Saved };
  };
  execute(input: Record<string, unknown>, call: { signal: AbortSignal }): Promise<ToolOutput>;
}

interface ToolOutput {
  text: string;
  held: HeldSkill[];
}
