// Turns the tests of a published row into a grader.
import { type Node, type ParseError, parseTree } from "jsonc-parser";
import { isJsonObject, type Json, type JsonObject } from "../../core/json.js";
import { allowsAnyCase, FLOAT_NOISE, statedSlack } from "../settle/statement.js";
import { fault } from "./cells.js";
import { unpacked } from "./roles.js";

/** A function's expected result is often stored rounded. What a program prints is as its statement says. */
const ROUNDED_RESULT = 1e-6;
/** For one case, as in the APPS harness. A row's own limit is set for C++, so it can only raise this. */
const CPU_SECONDS = 4;
const CASES_TEXT = /^\s*(?:\[\s*)?\{\s*"/;
const CASE_KEY = /"(?:inputs?|fn_name)"\s*:/;
const ASSERTION = /^[ \t]*assert\b.*\(/m;
/** A string, or a number that Python writes and JSON lacks. */
const UNUSUAL_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(NaN|Infinity)/g;
const SHAPE = 'write them as assert lines, or as JSON with the lists "inputs" and "outputs"';

type Case = { readonly input: Node; readonly output: Node };
export type CodeParts = {
  readonly question: string;
  readonly entry?: string | undefined;
  readonly starter?: string | undefined;
};

/** Whether a cell that stands as the answer holds test cases, as in verl's code rows. */
export function holdsCases(cell: Json): boolean {
  if (typeof cell === "string") return CASES_TEXT.test(cell) && CASE_KEY.test(cell);
  const first = Array.isArray(cell) ? cell[0] : cell;
  return isJsonObject(first) && ("inputs" in first || "input" in first);
}

/** Whether a cell that stands as the answer holds assert lines, as one text or as a list of them. */
export function holdsAssertions(cell: Json): boolean {
  return [unpacked(cell)].flat().some((part) => typeof part === "string" && ASSERTION.test(part));
}

/** `seconds` is the row's time limit as published, such as `1 - 2 seconds`. */
export function codeGrader(tests: Json, parts: CodeParts, seconds = ""): JsonObject {
  const { entry, starter } = parts;
  const limits = /ms|milli/i.test(seconds)
    ? []
    : (seconds.match(/\d+(?:\.\d+)?/g) ?? []).slice(0, 2).map(Number);
  const cpu_seconds = Math.min(600, Math.max(CPU_SECONDS, ...limits));
  if (holdsCases(tests)) return { ...caseGrader(tests, parts), cpu_seconds };
  const lines = [tests].flat().flatMap((part: Json) => unpacked(part) ?? []);
  if (!lines.every((line) => typeof line === "string")) throw fault(`the tests cannot be read; ${SHAPE}`);
  const code = lines
    .filter((line) => line.trim())
    .join("\n")
    .replace(/\r\n?/g, "\n");
  // Tests that check nothing would pay any program.
  if (!/assert|\braise\b/.test(code)) throw fault(`the tests assert nothing; ${SHAPE}`);
  return { type: "asserts", code, ...(entry && { entry }), ...(starter && { starter }) };
}

/** Works on the JSON's own text, which alone has every digit and tells `1.0` from `1`. */
function caseGrader(tests: Json, parts: CodeParts): JsonObject {
  const text = typeof tests === "string" ? tests : JSON.stringify(tests);
  const root = treeOf(text);
  const source = ({ offset, length }: Node): string => text.slice(offset, offset + length);
  const found = casesOf(root);
  // In a list of cases, each names the function.
  const holder = listIn(root)?.[0] ?? root;
  const name = field(holder, "fn_name") ?? field(field(holder, "metadata") ?? holder, "func_name");
  const entry: unknown = name?.value || parts.entry;
  if (!entry) {
    if (
      root.type === "array" &&
      root.children?.some((each) => field(each, "testtype")?.value === "functional")
    ) {
      throw fault('the tests call a function that has no name; name its column as "entry"');
    }
    const lines = (node: Node): string => {
      if (node.type === "array") return (node.children ?? []).map(lines).join("\n");
      if (node.type === "string") return node.value;
      if (node.type === "number") return source(node);
      throw fault('a test is not text, as standard input and output are; give the function as "fn_name"');
    };
    const cases = found.map(({ input, output }) => ({ input: lines(input), output: lines(output) }));
    if (cases.every(({ output }) => !output.trim())) throw fault("no test expects any output");
    // With a tolerance `7.0` passes for `7`, which a task of whole numbers must refuse.
    const hasDecimals = cases.some(({ output }) => /\d\.\d/.test(output));
    return {
      type: "stdio",
      cases,
      ...(hasDecimals && statedSlack(parts.question, FLOAT_NOISE)),
      ...(allowsAnyCase(parts.question) && { case_sensitive: false }),
    };
  }
  if (typeof tests !== "string" && /"-?\d{16,}"/.test(text)) {
    throw fault(
      "a long whole number in the tests cannot be told from text; store the tests as one JSON text",
    );
  }
  // An input that is text has one argument on each line, as JSON, and then its output is JSON too.
  const cases = found.map(({ input, output }) =>
    input.type === "string"
      ? {
          input: `[${input.value.trim().split("\n").join(", ")}]`,
          output: output.type === "string" ? output.value : source(output),
        }
      : { input: source(input), output: source(output) },
  );
  const { starter } = parts;
  return {
    type: "tests",
    entry: String(entry),
    json: true,
    cases,
    ...statedSlack(parts.question, ROUNDED_RESULT),
    ...(starter && { starter }),
  };
}

function treeOf(text: string): Node {
  const errors: ParseError[] = [];
  try {
    // Digits of the same length keep every value's place in the text.
    const plain = /NaN|Infinity/.test(text)
      ? text.replace(UNUSUAL_NUMBER, (whole, word) => (word ? "1".repeat(word.length) : whole))
      : text;
    const root = parseTree(plain, errors);
    if (root && errors.length === 0) return root;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw fault(`the tests are not valid JSON (at character ${errors[0]?.offset ?? 0})`);
}

function casesOf(root: Node): Case[] {
  const [inputs = [], outputs = []] = ["input", "output"].map((name) =>
    root.type === "array"
      ? root.children?.flatMap((each) => field(each, name) ?? [])
      : listIn(field(root, `${name}s`)),
  );
  if (inputs.length !== outputs.length) {
    throw fault(`the tests have ${inputs.length} inputs and ${outputs.length} outputs`);
  }
  if (inputs.length === 0) throw fault(`the row has no test cases; ${SHAPE}`);
  return inputs.map((input, index) => ({ input, output: outputs[index] as Node }));
}

function listIn(node: Node | undefined): Node[] | undefined {
  return node?.type === "array" ? node.children : undefined;
}

function field(node: Node, name: string): Node | undefined {
  if (node.type !== "object") return undefined;
  return node.children?.find((pair) => pair.children?.[0]?.value === name)?.children?.[1];
}
