/** The typed client for skillcar. A host starts with {@link Skillcar.spawn}. */

export { Api, type Method, type Params, type Result, type Transport } from "./api.js";
export { Skillcar } from "./client.js";
export type { Conversation, ConversationOptions, Outlook, Turn, TurnOptions } from "./conversation.js";
export type { CallOptions } from "./deadline.js";
export { RefusedError, ServerGoneError, SkillcarError, TimeoutError, UnsupportedError } from "./errors.js";
export type { HeldSkill } from "./held-skills.js";
export type { CatalogSnapshot, LiveCatalog } from "./live-catalog.js";
export type { SpawnOptions } from "./process.js";
export type * from "./protocol.js";
export type { SessionMethod } from "./session.js";
export { LOAD_TOOL, SEARCH_TOOL, type ToolDefinition, type ToolResult, TOOLS } from "./tools.js";
export type { Workspace } from "./workspace.js";
