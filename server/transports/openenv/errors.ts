import { type ErrorCode, GymError } from "../../../envs/core/errors.js";
import type { JsonObject } from "../../../envs/core/json.js";

type Translation = readonly [code: string, httpStatus: number];

const INVALID: Translation = ["VALIDATION_ERROR", 422];
const FAILED: Translation = ["EXECUTION_ERROR", 500];

const TRANSLATIONS: Readonly<Record<ErrorCode, Translation>> = {
  MALFORMED_FRAME: ["INVALID_JSON", 400],
  INVALID_REQUEST: INVALID,
  INVALID_OPTIONS: INVALID,
  INVALID_ACTION: INVALID,
  UNKNOWN_ENVIRONMENT: ["FACTORY_ERROR", 404],
  UNKNOWN_EPISODE: ["SESSION_ERROR", 409],
  EPISODE_ENDED: ["EXECUTION_ERROR", 409],
  NOT_FOUND: INVALID,
  CONFLICT: ["EXECUTION_ERROR", 409],
  SPEC_MISMATCH: ["EXECUTION_ERROR", 409],
  VERDICT_NEEDED: ["EXECUTION_ERROR", 409],
  TOOL_RESULT_NEEDED: ["EXECUTION_ERROR", 409],
  TOO_LARGE: ["VALIDATION_ERROR", 413],
  UNAUTHENTICATED: ["SESSION_ERROR", 401],
  GRADER_FAILED: FAILED,
  STORE_FAILED: FAILED,
  INTERNAL: FAILED,
  OVERLOADED: ["CAPACITY_REACHED", 429],
  UNAVAILABLE: ["EXECUTION_ERROR", 503],
};

/** An error as OpenEnv's clients read it: `code` is theirs, and `zerogym_code` is the finer one of ours. */
export function errorData(thrown: unknown): JsonObject {
  const { message, code, retryable, details } = GymError.from(thrown);
  return { message, code: TRANSLATIONS[code][0], zerogym_code: code, retryable, details };
}

export function httpStatus(error: GymError): number {
  return TRANSLATIONS[error.code][1];
}
