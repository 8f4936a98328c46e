import { GymError } from "../../core/errors.js";
import { canonicalJson, isJsonObject, type Json, type JsonObject } from "../../core/json.js";
import { validate } from "../../core/validate.js";
import { checkGrader, graderSchema } from "../../graders/grader.js";
import { isNumber } from "../../graders/prose/numeric.js";
import type { Fields } from "../formats/row.js";

/** Each column that an environment reads, with the other names that it usually goes by. */
const SELFEVO = {
  question: ["problem", "prompt", "questions"],
  expected: ["answer", "target", "expected_answer", "final_answer", "ground_truth", "answers"],
  grader: [],
  task_type: [],
  output_type: [],
  tolerance: [],
};
const AZR = {
  program: ["code", "snippet"],
  input: [],
  inputs: [],
  output: [],
  outputs: [],
  message: [],
  imports: [],
};
type Column = keyof typeof SELFEVO | keyof typeof AZR;
type Names = ReadonlyMap<string, Column>;

const namesOf = (columns: Record<string, string[]>): Names =>
  new Map(Object.entries(columns).flatMap(([own, rest]) => [own, ...rest].map((n) => [n, own as Column])));
const [SELFEVO_NAMES, AZR_NAMES] = [namesOf(SELFEVO), namesOf(AZR)];

/** Names that stand in for a column only in a row that has none of its usual ones. */
const STAND_INS = { question: ["input", "query", "instruction"], expected: ["solution", "output", "label"] };

function fold(name: string): string {
  return name
    .trim()
    .replace(/(?<=[a-z])(?=[A-Z])|[\s-]+/g, "_")
    .replace(/:$/, "")
    .toLowerCase();
}

/** The column that a name in a file stands for, in any letter case. */
export function columnOf(name: string): Column | undefined {
  return SELFEVO_NAMES.get(fold(name)) ?? AZR_NAMES.get(fold(name));
}

/** Whether a row is a program to run, and not a question. */
export function isAzrRow(fields: JsonObject): boolean {
  const columns = Object.keys(fields).map(columnOf);
  return columns.includes("program") && !(columns.includes("question") && !columns.includes("input"));
}

/** The key under which a document such as `{"tasks": [...]}` holds its rows. */
export function listKey(document: JsonObject): string | undefined {
  const lists = Object.keys(document).filter((key) => {
    const value = document[key];
    return Array.isArray(value) && value.some(isJsonObject);
  });
  const isTask = Object.keys(document).some(
    (key) => !lists.includes(key) && ["question", "program"].includes(columnOf(key) ?? ""),
  );
  if (isTask) return undefined;
  return lists.length === 1 ? lists[0] : lists.find((key) => fold(key) === "tasks");
}

/** Gives a question row the names `question` and `expected`. Other columns stay as they are. */
export function selfevoRow(fields: JsonObject): Fields {
  return attempt(() => {
    const row = rename(fields, SELFEVO_NAMES);
    const named = new Set(Object.keys(fields).map(columnOf));
    for (const [column, others] of Object.entries(STAND_INS)) {
      if (named.has(column as Column) || (column === "expected" && row.has("grader"))) continue;
      const name = others.flatMap((other) => [...row.keys()].filter((key) => fold(key) === other))[0];
      if (name === undefined) continue;
      row.set(column, row.get(name) ?? null);
      row.delete(name);
    }
    const has = `the row has ${Object.keys(fields).slice(0, 12).join(", ") || "no fields"}`;
    unwrapChat(row);
    const question = text(row, "question")?.trim();
    if (!question) throw fault(`the question is missing or empty (question, problem or prompt); ${has}`);
    row.set("question", question);
    const expected = finalAnswer(row);
    if (!expected && !row.has("grader")) {
      throw fault(`the answer is missing or empty (answer, expected or target), with no grader; ${has}`);
    }
    checkChoice(row, "task_type", ["math", "reasoning", "coding"]);
    checkChoice(row, "output_type", ["number", "string"]);
    checkTolerance(row);
    if (row.has("grader")) {
      checkGrader(validate(graderSchema, nested(row, "grader"), "INVALID_OPTIONS", "grader"), expected);
    } else if ((row.get("output_type") === "number" || row.has("tolerance")) && !isNumber(expected ?? "")) {
      throw fault("the answer is not a number, though output_type or tolerance says that it is");
    }
    return row;
  });
}

/** Gives a program row the name `program`, with its `imports` written at the top. */
export function azrRow(fields: JsonObject): Fields {
  return attempt(() => {
    const row = rename(fields, AZR_NAMES);
    const program = text(row, "program");
    if (!program?.trim()) throw fault("the program is missing or empty (program, code or snippet)");
    const lines = new Set(program.split("\n").map((line) => line.trimEnd()));
    const imports = (textList(row, "imports") ?? []).map((line) => line.trim());
    row.set("program", [...imports.filter((line) => !lines.has(line)), program].join("\n"));
    row.delete("imports");
    for (const column of ["input", "output", "message"]) text(row, column);
    const [inputs, outputs] = [textList(row, "inputs"), textList(row, "outputs")];
    // An empty input is the argument list of a function with no parameters.
    const blankInput = Object.entries(fields).some(([k, v]) => columnOf(k) === "input" && v !== null);
    if (!inputs && !row.has("input")) {
      if (!blankInput) throw fault('the row needs "input", or "inputs" for induction');
      row.set("input", "");
    }
    if (inputs && outputs && inputs.length !== outputs.length) {
      throw fault(`the row has ${inputs.length} inputs and ${outputs.length} outputs`);
    }
    return row;
  });
}

type Draft = Map<string, Json>;

function fault(cause: string): GymError {
  return new GymError("INVALID_OPTIONS", cause);
}

function attempt(build: () => Draft): Fields {
  try {
    return { kind: "row", fields: Object.fromEntries(build()) };
  } catch (error) {
    if (error instanceof GymError) return { kind: "fault", cause: error.message };
    throw error;
  }
}

/** An empty known column counts as absent, as an empty cell must. */
function rename(fields: JsonObject, names: Names): Draft {
  const row: Draft = new Map();
  const sources = new Map<string, string>();
  for (const [name, value = null] of Object.entries(fields)) {
    const column = names.get(fold(name));
    if (!column) row.set(name, value);
    if (!column || value === null || (typeof value === "string" && !value.trim())) continue;
    const earlier = row.get(column);
    const spelled = (item: Json): string => (typeof item === "object" ? canonicalJson(item) : String(item));
    if (earlier !== undefined && spelled(earlier).trim() !== spelled(value).trim()) {
      throw fault(`"${sources.get(column)}" and "${name}" differ, and each could be "${column}"; rename one`);
    }
    row.set(column, value);
    sources.set(column, name);
  }
  return row;
}

function asText(value: Json, column: string): string {
  if (isJsonObject(value) && "0" in value) {
    throw fault(`"${column}" holds a whole column; from pandas, save with to_json(orient="records")`);
  }
  if (typeof value === "object") throw fault(`"${column}" must be text; put quotes around it`);
  return String(value).replace(/\r\n?/g, "\n");
}

/** Trainers' data sets keep a prompt as a list of chat messages. */
function unwrapChat(row: Draft): void {
  const messages = row.get("question");
  if (!Array.isArray(messages)) return;
  const contents = messages.map((message: Json) => (isJsonObject(message) ? message.content : undefined));
  if (contents.every((content) => typeof content === "string")) row.set("question", contents.join("\n\n"));
}

/** Turns a column into text, in place. */
function text(row: Draft, column: string): string | undefined {
  const value = row.get(column) ?? undefined;
  if (value === undefined) return undefined;
  row.set(column, asText(value, column));
  return asText(value, column);
}

/** A list or an object, which a CSV cell holds as JSON. */
function nested(row: Draft, column: string): Json | undefined {
  const value = row.get(column);
  if (typeof value !== "string") return value;
  try {
    row.set(column, JSON.parse(value));
  } catch {
    throw fault(`"${column}" must be written as JSON`);
  }
  return row.get(column);
}

function textList(row: Draft, column: string): string[] | undefined {
  const value = row.get(column);
  if (column === "imports" && typeof value === "string" && !value.startsWith("[")) return value.split("\n");
  const list = nested(row, column);
  if (list === undefined) return undefined;
  if (!Array.isArray(list)) throw fault(`"${column}" must be a list`);
  const items = list.map((item: Json) => asText(item, column));
  row.set(column, items);
  return items;
}

/** A worked solution that ends in `#### 18` or `\boxed{18}` stays in the row as `solution`. */
function finalAnswer(row: Draft): string | undefined {
  const whole = text(row, "expected")?.trim();
  if (whole === undefined) return undefined;
  const hashes = /(?:^|\s)####[ \t]*(.*)$/.exec(whole);
  const boxes = [...whole.matchAll(/\\boxed\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}/g)];
  if (!hashes && new Set(boxes.map((box) => box[1])).size > 1) {
    throw fault("the answer has several different \\boxed{} values; keep one");
  }
  const expected = ((hashes ?? boxes[0])?.[1] ?? whole).trim();
  if (expected !== whole && !row.has("solution")) row.set("solution", whole);
  row.set("expected", expected);
  return expected;
}

function checkChoice(row: Draft, column: string, choices: readonly string[]): void {
  const value = text(row, column)?.trim().toLowerCase();
  if (value === undefined) return;
  if (!choices.includes(value)) throw fault(`"${column}" must be one of ${choices.join(", ")}`);
  row.set(column, value);
}

function checkTolerance(row: Draft): void {
  const written = text(row, "tolerance");
  if (written === undefined) return;
  const value = Number(written.replace(/^0,/, "0."));
  if (!(value >= 0 && Number.isFinite(value))) throw fault('"tolerance" must be a number such as 0.01');
  row.set("tolerance", value);
}
