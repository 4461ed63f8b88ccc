/** The typed client for skillcar. A host starts with {@link Skillcar.spawn}. */

export { Api, type Method, type Params, type Result, type Transport } from "./api.js";
export { Skillcar } from "./client.js";
export { RefusedError, ServerGoneError, SkillcarError, UnsupportedError } from "./errors.js";
export type { CatalogSnapshot, LiveCatalog } from "./live-catalog.js";
export type { SpawnOptions } from "./process.js";
export type * from "./protocol.js";
export type { SessionMethod } from "./session.js";
export type { Workspace } from "./workspace.js";
