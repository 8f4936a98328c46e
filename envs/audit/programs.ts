import { Analyst } from "../azr/analysis/analyst.js";
import { leakIn } from "../azr/analysis/leaks.js";
import { Screen } from "../azr/analysis/screen.js";
import { type Draft, draftsOf, rowFields, type Task } from "../azr/task.js";
import { Validator } from "../azr/validator.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import type { TaskSet } from "../tasks/task-set.js";
import type { Tally } from "./report.js";
import type { Note } from "./row.js";

/** Rows in the sandbox at once. */
const WIDTH = 32;

/** Tells what azr's screen would refuse or take out of a set of programs, which is played without it. */
export async function auditPrograms(
  sandbox: Sandbox,
  set: TaskSet,
  tally: Tally,
  nameOf: (where: string) => string,
): Promise<void> {
  const validator = Validator.of(sandbox);
  const screen = new Screen(validator, new Analyst(sandbox), sandbox);

  async function noteOf(draft: Draft | undefined): Promise<Note | undefined> {
    if (!draft) return { kind: "cannot_be_graded", detail: "a row needs a program, and an input or inputs" };
    const written = await validator.task(draft);
    if (written.kind === "refused") return { kind: "cannot_be_graded", detail: written.message };
    const leak = written.task.mode === "induction" && leakIn(written.task);
    if (leak) return { kind: "answer_shown", detail: leak.message };
    const screened = await screen.task(draft);
    if (screened.kind === "refused") return { kind: "fails_screen", detail: screened.message };
    return unusedCodeIn(written.task, screened.task.program);
  }

  async function notesOf(index: number): Promise<Note[]> {
    const fields = rowFields.safeParse(set.read(index)?.fields).data;
    const drafts = fields ? draftsOf(fields) : [];
    const notes = await Promise.all((drafts.length > 0 ? drafts : [undefined]).map(noteOf));
    return [...new Map(notes.flatMap((note) => (note ? [[note.kind, note] as const] : []))).values()];
  }

  for (let first = 0; first < set.size; first += WIDTH) {
    const indexes = Array.from({ length: Math.min(WIDTH, set.size - first) }, (_, i) => first + i);
    for (const [i, notes] of (await Promise.all(indexes.map(notesOf))).entries()) {
      for (const { kind, detail } of notes) tally.add(kind, { where: nameOf(set.where(first + i)), detail });
    }
  }
}

/** An induction solver sees no program. One letter or digit stands in code by accident. */
function unusedCodeIn(task: Task, pruned: string): Note | undefined {
  if (task.mode === "induction" || task.program === pruned) return undefined;
  const words = (text: string): string => ` ${text.match(/[\p{L}\p{N}]+/gu)?.join(" ") ?? ""} `;
  const answer = words(task.mode === "deduction" ? task.output : task.input);
  const count = (program: string): number => words(program).split(answer).length;
  const advice = "screen=true takes it out";
  return answer.trim().length > 1 && count(task.program) > count(pruned)
    ? { kind: "answer_shown", detail: `unused code holds the answer in ${task.mode}; ${advice}` }
    : { kind: "unused_code", detail: advice };
}
