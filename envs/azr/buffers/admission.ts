import { GymError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import type { Sandbox } from "../../sandbox/sandbox.js";
import { PROMPT_CHARS } from "../schemas.js";
import { type Draft, draftsOf } from "../task.js";
import { Validator } from "../validator.js";
import { type CheckedEntries, checkEntries } from "./entries.js";
import { entriesOfCommit, entriesOfFile } from "./reading.js";

const IDENTITY = "def f(x):\n    return x";

/** Induction needs a second input, so that one pair is shown and one hidden. */
const FIRST_TASKS: readonly Draft[] = [
  ...draftsOf({ program: IDENTITY, input: "'Hello World'" }),
  ...draftsOf({ program: IDENTITY, inputs: ["'Hello World'", "[1, 2, 3]"], message: "f changes nothing." }),
];

/** Decides which tasks may enter a buffer, by running them. */
export class Admission {
  readonly #validator: Validator;

  constructor(sandbox: Sandbox) {
    this.#validator = Validator.of(sandbox);
  }

  /** What version 0 of every buffer holds. */
  async first(): Promise<CheckedEntries> {
    const entries = [{ index: 0, drafts: FIRST_TASKS }];
    const checked = await checkEntries(this.#validator, entries, PROMPT_CHARS.default);
    const [refused] = checked.refused;
    if (refused) throw new GymError("INTERNAL", `the identity function failed: ${refused.message}`);
    return checked;
  }

  /** A proposer may have raised max_prompt_chars; a draw skips the tasks that are too long for it. */
  commit(tasks: readonly JsonObject[]): Promise<CheckedEntries> {
    return checkEntries(this.#validator, entriesOfCommit(tasks), PROMPT_CHARS.ceiling);
  }

  /** Reads a file now, so that a bad one is refused before a buffer is made, and runs it when asked. */
  async file(content: string): Promise<() => Promise<CheckedEntries>> {
    const entries = await entriesOfFile(content);
    return () => checkEntries(this.#validator, entries, PROMPT_CHARS.default);
  }
}
