/** The part of pi's extension interface that the adapter uses, as of pi 1.12. */

import type { ToolDefinition } from "skillcar-client";

export interface Pi {
  on<E extends keyof Events>(event: E, handler: (event: Events[E], context: Context) => unknown): void;
  registerTool(tool: Tool): void;
  appendEntry(customType: string, data: unknown): void;
  getCommands(): { name: string; source: "extension" | "prompt" | "skill"; sourceInfo: { path: string } }[];
}

interface Events {
  session_start: unknown;
  session_tree: unknown;
  session_shutdown: unknown;
  input: { text: string; source: "interactive" | "rpc" | "extension"; streamingBehavior?: "steer" | "followUp" };
  before_agent_start: {
    systemPromptOptions: { skills: { name: string; filePath: string }[]; sections: Record<string, string> };
  };
  tool_result: { input: Record<string, unknown> };
  turn_end: { toolResults: unknown[]; entries: unknown[] };
}

export interface Context {
  cwd: string;
  hasUI: boolean;
  isProjectTrusted(): boolean;
  sessionManager: { getBranch(): { customType?: string; data?: unknown }[] };
  ui: {
    notify(message: string, type: "warning"): void;
    addAutocompleteProvider(wrap: (current: AutocompleteProvider) => AutocompleteProvider): void;
  };
}

interface Tool extends ToolDefinition {
  label: string;
  execute(id: string, input: unknown, signal?: AbortSignal): Promise<{ content: unknown[]; details: unknown }>;
}

interface Item {
  value: string;
  label: string;
  description?: string;
}

type Position = [lines: string[], line: number, column: number];

export interface AutocompleteProvider {
  triggerCharacters?: string[];
  getSuggestions(...args: [...Position, options: unknown]): Promise<{ items: Item[]; prefix: string } | null>;
  applyCompletion(...args: [...Position, item: Item, prefix: string]): {
    lines: string[];
    cursorLine: number;
    cursorCol: number;
  };
  shouldTriggerFileCompletion?(...position: Position): boolean;
}
