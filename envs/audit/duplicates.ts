import { digest } from "../core/digest.js";
import type { Task } from "../selfevo/state.js";
import type { TaskSet } from "../tasks/task-set.js";
import type { Note } from "./row.js";

const SPLIT_IN_NAME = /(?<![a-z])(?:train|test|val(?:id(?:ation)?)?|dev)(?![a-z])(?=.*, \w+ \d+$)/i;

/** Finds rows that ask the same, whatever their spacing, their system message and the order of their choices. */
export class Duplicates {
  readonly #set: TaskSet;
  readonly #first = new Map<string, number>();

  constructor(set: TaskSet) {
    this.#set = set;
  }

  /** Takes the rows in order. Gives the earlier row that this one repeats, and which kind of repeat it is. */
  earlier(index: number, task: Task): { readonly index: number; readonly kind: Note["kind"] } | undefined {
    const { messages = [], choices = [], row, question } = task;
    const said = messages.filter(({ role }) => role !== "system").map(({ content }) => content);
    const asked = choices.length > 0 ? String(row?.question) : question;
    const key = digest(
      [...said, asked, ...choices.toSorted()].map((text) => text.replace(/\s+/g, "").normalize("NFKC")),
    );
    const first = this.#first.get(key);
    if (first === undefined) {
      this.#first.set(key, index);
      return undefined;
    }
    return {
      index: first,
      kind: this.#split(first) === this.#split(index) ? "duplicate" : "duplicate_across_splits",
    };
  }

  /** What the row's column says, or else the name of its file. */
  #split(index: number): string | undefined {
    return this.#set.standing(index).split ?? SPLIT_IN_NAME.exec(this.#set.where(index))?.[0].toLowerCase();
  }
}
