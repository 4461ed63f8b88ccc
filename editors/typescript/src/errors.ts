/** The ways in which a call fails. */

import type { ErrorCode, ErrorData, Reason } from "./protocol.js";

/** The base of this package's errors, and by itself a fault inside the server. */
export class SkillcarError extends Error {
  override name = "SkillcarError";
}

/** The server said no, and changed nothing. The message says what to do. */
export class RefusedError extends SkillcarError {
  override name = "RefusedError";
  readonly code: ErrorCode;
  /** Set with `skill_unavailable`. */
  readonly reason: Reason | undefined;
  /** Set when the refusal is also on record as a failed operation. */
  readonly operationId: string | undefined;

  constructor(data: ErrorData) {
    super(data.message);
    this.code = data.code;
    this.reason = data.reason;
    this.operationId = data.operationId;
  }
}

/** The server did not start, or has ended. A mutation that fails so may have been committed: read before repeating it. */
export class ServerGoneError extends SkillcarError {
  override name = "ServerGoneError";
}

/** No answer came in time. A mutation that fails so may still be committed: read before repeating it. */
export class TimeoutError extends SkillcarError {
  override name = "TimeoutError";
}

/** The server lacks a feature, or speaks another protocol. Nothing was sent. */
export class UnsupportedError extends SkillcarError {
  override name = "UnsupportedError";
}
