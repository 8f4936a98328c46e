// Reads what published rows hold besides a question and an answer: a chat, a context, choices, a unit and tests.
import { isJsonObject, type Json } from "../../core/json.js";
import { expectedChoice, LETTERS } from "../../graders/choice.js";
import { type Cells, fault } from "./cells.js";
import { codeGrader, holdsAssertions, holdsCases } from "./code-tests.js";
import type { Role } from "./published.js";
import { type Found, type Roles, unpacked } from "./roles.js";

/** Gives a role's cell, whose columns are then no longer extra ones. */
export function take(row: Cells, roles: Roles, role: Role): Found | undefined {
  const found = roles.get(role);
  // The rest of a nested column is still of use to a grader, but tests are too large to carry twice.
  const whole = found && (!found.path.includes(".") || holdsCases(found.value));
  if (whole) for (const column of found.columns) row.extras.delete(column);
  return found;
}

function textOf(found: Found | undefined): string | undefined {
  if (!found) return undefined;
  const parts = [found.value].flat();
  if (parts.some((part) => typeof part === "object" && part !== null)) {
    throw fault(`"${found.path}" must be text; name the column inside it, as in ${found.path}.text`);
  }
  return parts
    .filter((part) => part !== null && part !== "")
    .join("\n\n")
    .replace(/\r\n?/g, "\n");
}

/** The last message is the question, and those before it keep their roles. */
export function readChat(row: Cells): void {
  const cell = row.columns.get("question");
  const chat =
    typeof cell === "string" && /^\s*\[\s*\{\s*"(?:role|content)"/.test(cell) ? unpacked(cell) : cell;
  if (!Array.isArray(chat) || chat.length === 0) return;
  if (!chat.some(isJsonObject)) {
    row.columns.set("question", textOf({ value: chat, path: "question", columns: [] }) ?? "");
    return;
  }
  const messages = chat.map(messageOf);
  const last = messages.pop();
  if (last?.role !== "user") {
    throw fault(`the chat ends with a message of "${last?.role}"; it must end with the user's question`);
  }
  row.columns.set("question", last.content);
  if (messages.length > 0) row.columns.set("messages", messages);
}

function messageOf(message: Json): { role: string; content: string } {
  const { role = "user", content = null } = isJsonObject(message) ? message : {};
  const parts = [content].flat().map((part: Json) => (isJsonObject(part) ? part.text : part));
  if (typeof role !== "string" || !role || !parts.every((part) => typeof part === "string")) {
    throw fault('a chat message must have a "role" and text as its "content"');
  }
  return { role, content: parts.join("\n").replace(/\r\n?/g, "\n") };
}

/** Puts the context before the question and the unit after it. */
export function readSurroundings(row: Cells, roles: Roles): void {
  const question = row.text("question") ?? "";
  const [context, unit] = (["context", "unit"] as const).map((role) =>
    textOf(take(row, roles, role))?.trim(),
  );
  const parts = [
    context && !question.includes(context) && context,
    question,
    unit && `The answer's unit is ${unit}. Give the answer without it.`,
  ];
  row.columns.set("question", parts.filter(Boolean).join("\n\n"));
}

/** Gives the row a grader from its tests, unless it has one. The model sees the starter either way. */
export function readTests(row: Cells, roles: Roles): void {
  const { columns } = row;
  const starter = textOf(take(row, roles, "starter"));
  const answer = columns.get("expected") ?? null;
  // Only where a layout or the user has placed the answer: in a plain column, an assertion may be the answer.
  const isTests = holdsCases(answer) || (roles.get("expected") && holdsAssertions(answer));
  const tests = take(row, roles, "tests")?.value ?? (isTests ? answer : undefined);
  const question = row.text("question") ?? "";
  if (tests !== undefined) {
    columns.delete("expected");
    // Solutions can be far larger than the task, and no grader needs them.
    take(row, roles, "solution");
    const entry = textOf(take(row, roles, "entry"))?.trim();
    if (!columns.has("grader"))
      columns.set("grader", codeGrader(tests, { question, entry, starter }, textOf(roles.get("seconds"))));
  }
  const grader = columns.get("grader");
  if (isJsonObject(grader) && grader.type === "stdio" && asksForMethod(starter ?? "")) {
    row.warning ??=
      'the starter asks for a method, but the tests have no "fn_name", so they run the program on standard input';
  }
  if (starter && !(isJsonObject(grader) && grader.starter) && !question.includes(starter.trim())) {
    columns.set("question", `${question}\n\n\`\`\`python\n${starter.trimEnd()}\n\`\`\``);
  }
}

function asksForMethod(starter: string): boolean {
  return /^class Solution\b/m.test(starter) && !/\binput\(|\bstdin\b/.test(starter);
}

/** Lists the choices without their letters, and makes the answer a letter. */
export function readChoices(row: Cells, roles: Roles): void {
  const found = roles.get("choices");
  const answer = row.columns.get("expected");
  // Columns named a, b, c and d may as well be the numbers in a question.
  const isGuess = found?.path.includes(",") && !roles.named.choices;
  if (!found || (isGuess && !LETTERS.includes(String(answer).trim().toUpperCase()))) return;
  take(row, roles, "choices");
  const list = unpacked(found.value);
  const lettered =
    isJsonObject(list) && Object.keys(list).every((key, at) => key.toUpperCase() === LETTERS[at]);
  const items: readonly Json[] | undefined = lettered
    ? (Object.values(list) as Json[])
    : Array.isArray(list)
      ? list
      : undefined;
  if (
    !items ||
    items.length < 2 ||
    items.length > LETTERS.length ||
    items.some((item) => typeof item === "object")
  ) {
    const fix = 'name the column that does as "choices", or none with choices=';
    throw fault(`"${found.path}" must hold a list of 2 to ${LETTERS.length} choices, in CSV as JSON; ${fix}`);
  }
  let choices = items.map((item) => String(item).trim());
  const label = (at: number): RegExp => new RegExp(`^\\(?${LETTERS[at]}(?:\\)|[.:]\\s)\\s*(?=\\S)`);
  while (choices.every((choice, at) => label(at).test(choice))) {
    choices = choices.map((choice, at) => choice.replace(label(at), ""));
  }
  row.columns.set("choices", choices);

  if (answer === undefined || typeof answer === "object" || row.columns.has("grader")) return;
  // Only in MMLU's own layout is a number known to be a place, whatever the choices say.
  const isPlace = typeof answer === "number" && found.path === "choices" && answer in choices;
  const place = isPlace ? answer : expectedChoice(String(answer), choices);
  if (typeof place === "string") throw fault(place);
  row.columns.set("expected", LETTERS[place] as string);
}

/** Takes an answer that is a list of one text, or of several where the row says that it has several. */
export function readListedAnswer(row: Cells, roles: Roles): void {
  const cell = row.columns.get("expected");
  if (row.columns.has("grader")) return;
  const list = typeof cell === "string" && /^\s*[[{]\s*"/.test(cell) ? unpacked(cell) : cell;
  if (isJsonObject(list) && roles.get("expected")) {
    throw fault(
      `the answer is JSON with ${Object.keys(list).slice(0, 5).join(", ")}; name the column inside it`,
    );
  }
  if (!Array.isArray(list) || !list.every((item) => typeof item === "string")) return;
  const several = /^(?:true|1)$/i.test(String(roles.get("several")?.value));
  if (list.length > 1 && !several) {
    if (typeof cell === "string" && !roles.get("expected")) return;
    throw fault(
      "the answer lists several texts, which could be alternatives or parts; keep one, or join the parts with commas",
    );
  }
  row.columns.set("expected", list.map((item) => item.trim().replace(/^\$([^$]+)\$$/, "$1")).join(", "));
}

/** A published tolerance may have one figure for each of several answers. The smallest holds for all. */
export function readAllowance(row: Cells, roles: Roles): void {
  const found = take(row, roles, "tolerance");
  if (!found || row.columns.has("grader") || row.columns.has("choices")) return;
  const tolerance = Math.min(...String(found.value).split(",").map(Number));
  if (!(tolerance >= 0 && Number.isFinite(tolerance))) {
    throw fault(
      `"${found.path}" must be a number such as 0.01; if it is no tolerance, name none with tolerance=`,
    );
  }
  if (tolerance > 0) row.columns.set("grader", { type: "math", tolerance });
}
