import type { Paths } from "./published.js";

/** Which rules a version of an environment reads rows by. */
export type RowVersion = "v1" | "v2";

/** Where a row comes from: a file that the server loads, or a caller, as with Python's `tasks=`. */
export type Origin = "file" | "caller";

/** What makes a row open to more than one reading, or of use in only some episodes. */
export type Doubt = "two_answers" | "two_columns" | "several_boxes" | "no_input";

export interface RowRules {
  /** Whether plurals, stand-ins such as `input`, and spellings such as `Final Answer:` name a column. */
  readonly looseNames: boolean;
  /**
   * Whether cells are tidied: blank ones dropped, text trimmed, text read as the number or JSON that its column
   * holds, and a worked answer kept as `solution`. If not, each must have its type already.
   */
  readonly tidy: boolean;
  /** Whether the columns `difficulty` and `mode` settle the episode. */
  readonly settings: boolean;
  /** Whether a row with a grader may have a list or an object as its answer. */
  readonly anyAnswer: boolean;
  /** Whether published layouts are known, with their chats, choices, contexts and tests. */
  readonly layouts: boolean;
  /** The doubts that give a warning. The others refuse the row. */
  readonly tolerated: readonly Doubt[];
}

export const STANDARD: RowRules = {
  looseNames: true,
  tidy: true,
  settings: true,
  anyAnswer: true,
  layouts: true,
  tolerated: [],
};

export const V1_FILE: RowRules = { ...STANDARD, anyAnswer: false, layouts: false };

const V1_CALLER: RowRules = {
  looseNames: false,
  tidy: false,
  settings: false,
  anyAnswer: true,
  layouts: false,
  tolerated: ["two_answers", "two_columns", "several_boxes", "no_input"],
};

/**
 * The rules to try, in order. In v1 each origin has rules of its own, and a row that they refuse is read by the
 * other's, so that both give it one result. A file is still refused for two answers or a program with no input.
 * What both refuse is read as later versions read it.
 */
export const RULES: Readonly<Record<RowVersion, Readonly<Record<Origin, readonly RowRules[]>>>> = {
  v1: {
    file: [V1_FILE, { ...V1_CALLER, tolerated: ["two_columns", "several_boxes"] }, STANDARD],
    caller: [V1_CALLER, V1_FILE, STANDARD],
  },
  v2: { file: [STANDARD], caller: [STANDARD] },
};

/** What the user says of their rows. */
export interface Asked {
  /** Whether the caller grades the answers. */
  readonly external?: boolean | undefined;
  /** The columns that the user names. With any, every version reads by `STANDARD`. */
  readonly columns?: Paths | undefined;
}
