import type { JsonObject } from "../../core/json.js";

/** Each column that an environment reads, with the names that it goes by. */
export type Layout = Readonly<Record<string, readonly string[]>>;

export const QUESTIONS: Layout = {
  question: ["question", "problem", "prompt", "questions"],
  expected: ["expected", "answer", "target", "expected_answer", "final_answer", "ground_truth", "answers"],
  task_type: ["task_type"],
  output_type: ["output_type"],
  tolerance: ["tolerance"],
  grader: ["grader"],
};

export const PROGRAMS: Layout = {
  program: ["program", "code", "snippet"],
  input: ["input"],
  inputs: ["inputs"],
  message: ["message"],
  imports: ["imports"],
};

/** What a program gives. The program is run anyway, so these are only checked for their form. */
export const OUTPUTS: Layout = { output: ["output"], outputs: ["outputs"] };

/** Names that stand in for a column only in a row that has none of its usual ones. */
export const STAND_INS: Layout = {
  question: ["input", "query", "instruction"],
  expected: ["solution", "output", "label"],
};

const COLUMNS = new Map(
  [QUESTIONS, PROGRAMS, OUTPUTS]
    .flatMap((layout) => Object.entries(layout))
    .flatMap(([column, names]) => names.map((name) => [name, column])),
);

/** Every row of a set repeats the same few names. */
const folded = new Map<string, string>();

/** Spells `Final Answer:` and `finalAnswer` as `final_answer`. */
export function fold(name: string): string {
  const known = folded.get(name);
  if (known !== undefined) return known;
  const key = name
    .trim()
    .replace(/(?<=[a-z])(?=[A-Z])|[\s-]+/g, "_")
    .replace(/:$/, "")
    .toLowerCase();
  if (folded.size < 1000 && name.length < 100) folded.set(name, key);
  return key;
}

/** The column that a name in a file stands for, in any letter case. */
export function columnOf(name: string): string | undefined {
  return COLUMNS.get(fold(name));
}

/** Whether a row is a program to run, and not a question. */
export function isAzrRow(fields: JsonObject): boolean {
  const columns = Object.keys(fields).map(columnOf);
  if (!columns.includes("input") && !columns.includes("inputs") && "test_list" in fields) return false;
  return columns.includes("program") && !(columns.includes("question") && !columns.includes("input"));
}
