import { digest } from "../../core/digest.js";
import type { Draft, Task } from "../task.js";
import { type Refused, refuse, type Validator, type ValidProposal } from "../validator.js";

/** One task of a commit or one row of a file: a draft for each mode that it serves, or why it has none. */
export type Entry = { readonly index: number; readonly drafts: readonly Draft[] | Refused };

/** `hash` is the same for equal tasks, and `shape` for programs that differ only in names and constants. */
export type AdmittedTask = {
  readonly mode: string;
  readonly hash: string;
  readonly shape: string;
  readonly task: Task;
};

type Refusal = { readonly index: number; readonly reason: string; readonly message: string };

export interface CheckedEntries {
  /** The hashes of each valid entry's tasks, in the order sent. */
  readonly accepted: readonly (readonly string[])[];
  /** The valid tasks, each once, in hash order. */
  readonly tasks: readonly AdmittedTask[];
  readonly refused: readonly Refusal[];
}

/** Entries in the sandbox at once. A large import must leave room in its queue for episodes. */
const WIDTH = 32;

/** Runs every entry. Nothing in `tasks` depends on the order of the entries. */
export async function checkEntries(
  validator: Validator,
  entries: readonly Entry[],
  maxChars: number,
): Promise<CheckedEntries> {
  const results: (AdmittedTask[] | Refused)[] = [];
  let next = 0;
  async function work(): Promise<void> {
    while (next < entries.length) {
      const place = next++;
      try {
        results[place] = await checkEntry(validator, entries[place] as Entry, maxChars);
      } catch (error) {
        next = entries.length;
        throw error;
      }
    }
  }
  await Promise.all(Array.from({ length: WIDTH }, work));

  const accepted: string[][] = [];
  const refused: Refusal[] = [];
  const byHash = new Map<string, AdmittedTask>();
  for (const [place, result] of results.entries()) {
    if (!Array.isArray(result)) {
      refused.push({
        index: (entries[place] as Entry).index,
        reason: result.reason,
        message: result.message,
      });
      continue;
    }
    accepted.push(result.map((task) => task.hash));
    for (const task of result) {
      // Of two spellings of one task, the same one is kept whichever came first.
      const other = byHash.get(task.hash);
      if (!other || digest(task.task) < digest(other.task)) byHash.set(task.hash, task);
    }
  }
  return { accepted, refused, tasks: [...byHash.values()].sort((a, b) => (a.hash < b.hash ? -1 : 1)) };
}

async function checkEntry(
  validator: Validator,
  { drafts }: Entry,
  maxChars: number,
): Promise<AdmittedTask[] | Refused> {
  if ("kind" in drafts) return drafts;
  if (drafts.length === 0) {
    return refuse("malformed", "deduction and abduction need `input`, and induction needs `inputs`");
  }
  const valid: ValidProposal[] = [];
  for (const draft of drafts) {
    const checked = await validator.proposal(draft, maxChars);
    if (checked.kind === "refused") return checked;
    valid.push(checked);
  }
  return valid.map(({ task, hash, shape }) => ({ mode: task.mode, hash, shape, task }));
}
