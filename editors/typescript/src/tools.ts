/** The two tools through which a model loads and finds skills. */

import type { CallOptions } from "./deadline.js";
import { RefusedError, SkillcarError } from "./errors.js";
import type { Loaded, Skill } from "./protocol.js";

export const LOAD_TOOL = "skill";
export const SEARCH_TOOL = "search_skills";

export interface ToolResult {
  /** What the model is given. */
  text: string;
  isError: boolean;
}

/** A tool as a model's API takes it. `parameters` is a JSON Schema. */
export interface ToolDefinition {
  name: string;
  description: string;
  parameters: {
    type: "object";
    properties: Record<string, { type: "string"; description: string }>;
    required: string[];
  };
}

export const TOOLS: readonly ToolDefinition[] = [
  {
    name: LOAD_TOOL,
    description: "Load a skill's instructions. Call this before you start on a task that a skill fits.",
    parameters: {
      type: "object",
      properties: {
        name: { type: "string", description: "The skill as it is listed, such as /review." },
        arguments: { type: "string", description: "What the skill should work on, if it takes arguments." },
      },
      required: ["name"],
    },
  },
  {
    name: SEARCH_TOOL,
    description: "Find skills for a task, including those that are not listed.",
    parameters: {
      type: "object",
      properties: { query: { type: "string", description: "The task, in a few words." } },
      required: ["query"],
    },
  },
];

/** What the tools need of a conversation. */
interface SkillAccess {
  load(skill: string, args: string | undefined, options: CallOptions): Promise<Loaded>;
  search(query: string, options: CallOptions): Promise<Skill[]>;
}

/** Runs a model's call. A refusal or a failure of skillcar is a result that the model can read. */
export async function runTool(
  skills: SkillAccess,
  tool: string,
  input: unknown,
  options: CallOptions,
): Promise<ToolResult> {
  const { name, arguments: args, query } = (input ?? {}) as Record<string, unknown>;
  try {
    if (tool === LOAD_TOOL) {
      if (typeof name !== "string") return failure("Give the skill's `name` as a string.");
      if (args != null && typeof args !== "string") return failure("Give `arguments` as one string.");
      return success((await skills.load(name, args ?? undefined, options)).content);
    }
    if (tool === SEARCH_TOOL) {
      if (typeof query !== "string") return failure("Give the `query` as a string.");
      const found = await skills.search(query, options);
      // JSON keeps each description on its own line, whatever it holds.
      const lines = found.map(({ reference, description }) => JSON.stringify({ name: reference, description }));
      return success(lines.join("\n") || "No skill matches.");
    }
    return failure(`There is no tool named ${tool}.`);
  } catch (error) {
    if (error instanceof RefusedError) return failure(error.message);
    if (error instanceof SkillcarError) return failure("Skills cannot be reached at the moment.");
    throw error;
  }
}

function success(text: string): ToolResult {
  return { text, isError: false };
}

function failure(text: string): ToolResult {
  return { text, isError: true };
}
