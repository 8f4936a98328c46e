import type { Random } from "../../core/random.js";

/** `words` are non-empty strings, and a `table` maps strings to whole numbers. */
export type Kind = "text" | "words" | "numbers" | "table" | "number";

/** One step of a generated program. It must end, with no error, on every value of its kind, empty or not. */
export interface Stage {
  /** Part of the recipe that decides a program's split. */
  readonly name: string;
  readonly from: Kind;
  readonly to: Kind;
  write(context: StageContext): Written;
}

export interface StageContext {
  /** The variable to read. */
  readonly x: string;
  /** The variable to assign. */
  readonly y: string;
  readonly random: Random;
  /** A number from 2 to 5 as source. */
  small(): string;
}

export interface Written {
  /** Lines of the body of `f`. */
  readonly code: readonly string[];
  /** Lines of a function that stands before `f`. */
  readonly helper?: readonly string[];
}

export function stage(name: string, from: Kind, to: Kind, write: Stage["write"]): Stage {
  return { name, from, to, write };
}
