import type { JsonObject } from "./json.js";

/** Every error code, and whether sending the same request again can succeed. */
const RETRYABLE = {
  MALFORMED_FRAME: false,
  INVALID_REQUEST: false,
  INVALID_OPTIONS: false,
  INVALID_ACTION: false,
  UNKNOWN_ENVIRONMENT: false,
  UNKNOWN_EPISODE: false,
  EPISODE_ENDED: false,
  NOT_FOUND: false,
  CONFLICT: false,
  SPEC_MISMATCH: false,
  VERDICT_NEEDED: false,
  TOOL_RESULT_NEEDED: false,
  TOO_LARGE: false,
  UNAUTHENTICATED: false,
  GRADER_FAILED: false,
  STORE_FAILED: false,
  INTERNAL: false,
  OVERLOADED: true,
  UNAVAILABLE: true,
} as const;

export type ErrorCode = keyof typeof RETRYABLE;

/** An error as it travels. */
export type ErrorBody = {
  readonly code: ErrorCode;
  readonly message: string;
  readonly retryable: boolean;
  readonly details?: JsonObject;
};

/** A fault of the caller or the server, never of the policy. It leaves the episode as it was. */
export class GymError extends Error {
  override readonly name = "GymError";
  readonly code: ErrorCode;
  readonly retryable: boolean;
  readonly details: JsonObject | undefined;

  constructor(code: ErrorCode, message: string, extra: { details?: JsonObject; cause?: unknown } = {}) {
    super(message, { cause: extra.cause });
    this.code = code;
    this.retryable = RETRYABLE[code] ?? false;
    this.details = extra.details;
  }

  static fromBody(body: ErrorBody): GymError {
    return new GymError(body.code, body.message, { details: body.details });
  }

  /** Passes a `GymError` through and turns anything else into `INTERNAL`. */
  static from(error: unknown): GymError {
    if (error instanceof GymError) return error;
    return new GymError("INTERNAL", messageOf(error), { cause: error });
  }

  toBody(): ErrorBody {
    const body = { code: this.code, message: this.message, retryable: this.retryable };
    return this.details ? { ...body, details: this.details } : body;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
