/** The adapters. Each takes the installer's options, and gives what its host expects as a module's default export. */

export { dsh } from "./dsh.js";
export { opencode } from "./opencode.js";
export { pi } from "./pi.js";
