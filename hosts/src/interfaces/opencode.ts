/** The part of opencode's plugin interface that the adapter uses, as of opencode 1.19. */

import type { HeldSkill } from "skillcar-client";

export interface Plugin {
  id: string;
  server(input: { client: Client; directory: string }): Promise<Hooks>;
}

type Reply<T> = Promise<{ data?: T }>;
type Hook<Input, Output = unknown> = (input: Input, output: Output) => Promise<void> | void;

export interface Client {
  /** The client that plugins get has no method for this route. */
  _client: {
    get(request: { url: "/skill" }): Reply<{ name: string; description?: string; location: string; content: string }[]>;
  };
  session: {
    get(request: { path: { id: string } }): Reply<{ parentID?: string }>;
    messages(request: { path: { id: string } }): Reply<{ parts: Part[] }[]>;
  };
  tui: { showToast(request: { body: { message: string; variant: "warning"; duration: number } }): Promise<unknown> };
}

export interface Hooks {
  tool?: Record<string, Tool>;
  dispose?: () => Promise<void>;
  config?: Hook<{ command?: Record<string, Command> }>;
  "tool.definition"?: Hook<{ toolID: string }, { jsonSchema?: unknown }>;
  "tool.execute.after"?: Hook<{ sessionID: string; args?: Record<string, unknown> }>;
  "command.execute.before"?: Hook<{ command: string; sessionID: string; arguments: string }, { parts: Part[] }>;
  "chat.message"?: Hook<{ sessionID: string }, { message: { id: string }; parts: Part[] }>;
  "experimental.chat.system.transform"?: Hook<{ sessionID?: string }, { system: string[] }>;
}

export interface Command {
  template: string;
  description: string;
}

interface Metadata {
  skillcar?: HeldSkill[];
}

export interface Part {
  id: string;
  sessionID: string;
  messageID: string;
  type: string;
  text?: string;
  synthetic?: boolean;
  metadata?: Metadata;
  /** A tool's part keeps its result here. */
  state?: { metadata?: Metadata };
}

export interface Tool {
  description: string;
  args: Record<string, unknown>;
  execute(input: Record<string, unknown>, context: ToolContext): Promise<{ output: string; metadata?: Metadata }>;
}

interface ToolContext {
  sessionID: string;
  abort: AbortSignal;
  ask(request: { permission: string; patterns: string[]; always: string[]; metadata: object }): Promise<void>;
}
