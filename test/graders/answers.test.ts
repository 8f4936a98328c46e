import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { stripThinking } from "../../envs/graders/answers/thinking.js";
import { gradeFuzzy } from "../../envs/graders/text/fuzzy.js";
import { gradeNumeric, isNumber } from "../../envs/graders/text/numeric.js";
import { RIGHT_NUMBERS, RIGHT_TEXTS, WRONG_NUMBERS, WRONG_TEXTS } from "./fixtures/spellings.js";

const numeric = (expected, answer, settings = {}, question = "") =>
  gradeNumeric({ type: "numeric", ...settings }, answer, expected, question).score;
const fuzzy = (expected, answer, settings = {}, question = "") =>
  gradeFuzzy({ type: "fuzzy", ...settings }, answer, expected, question).score;

test("every model-labelled answer form is judged as labelled", () => {
  const text = readFileSync(new URL("fixtures/answer-forms.jsonl", import.meta.url), "utf8");
  const forms = text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const misjudged = forms.filter(
    ({ type, expected, answer, correct }) =>
      (type === "number" ? numeric : fuzzy)(expected, answer) !== Number(correct),
  );
  expect(forms).toHaveLength(91);
  expect(misjudged).toEqual([]);
});

describe.each([
  ["number", numeric, RIGHT_NUMBERS, WRONG_NUMBERS],
  ["text", fuzzy, RIGHT_TEXTS, WRONG_TEXTS],
])("a %s", (_name, score, right, wrong) => {
  test.each(Object.entries(right))("is right %s", (_kind, cases) => {
    expect(cases.filter(([expected, answer]) => score(expected, answer) !== 1)).toEqual([]);
  });
  test.each(Object.entries(wrong))("is wrong as %s", (_kind, cases) => {
    expect(cases.filter(([expected, answer]) => score(expected, answer) !== 0)).toEqual([]);
  });
});

test("what is counted may be left out when the question names it", () => {
  expect(["How many apples are left?", "What is left?"].map((q) => fuzzy("4 apples", "4", {}, q))).toEqual([
    1, 0,
  ]);
});

test("a tolerance includes its edge exactly", () => {
  expect(["1.1", "0.9", "1.1000001"].map((a) => numeric("1", a, { tolerance: 0.1 }))).toEqual([1, 1, 0]);
  expect(["202", "203"].map((a) => numeric("200", a, { relative_tolerance: 0.01 }))).toEqual([1, 0]);
  expect(["1.0000001", "1.0000002"].map((a) => numeric("1", a, { tolerance: 1e-7 }))).toEqual([1, 0]);
});

test("a tolerance on a percentage is in percentage points", () => {
  expect(["35.4%", "0.354", "36%"].map((a) => numeric("35%", a, { tolerance: 0.5 }))).toEqual([1, 1, 0]);
});

test("a scale word is a unit when the question asks in it", () => {
  expect(numeric("7", "7 dozen", {}, "How many dozens of eggs?")).toBe(1);
  expect(numeric("3", "$3 million", {}, "What is the cost, in millions?")).toBe(1);
  expect(numeric("0.5", "0.5%", {}, "What percentage is lost?")).toBe(1);
});

test("a sentence that reuses the question's words answers with its subject", () => {
  expect(fuzzy("Alice", "Alice owns the zebra.", {}, "Who owns the zebra?")).toBe(1);
  expect(fuzzy("no", "No answer", {}, "What is the answer?")).toBe(0);
  expect(fuzzy("Carol", "Carol finished last.", {}, "Who finished first?")).toBe(0);
});

test("an alias is as right as the expected text", () => {
  expect(fuzzy("New York", "It is NYC.", { aliases: ["NYC"] })).toBe(1);
});

test("only a text that is one number counts as a number", () => {
  const numbers = [
    "42",
    "-0.5",
    "1,000",
    "3/4",
    "35%",
    "$18",
    "1e-7",
    "\\frac{1}{2}",
    " 7 ",
    "18.00",
    "3 million",
  ];
  const others = [
    "",
    "Paris",
    "007",
    "1, 2",
    "3:30",
    "2024-01-02",
    "1.2.3",
    "seven",
    "4 July",
    "5x",
    "(3,4)",
    "4K",
  ];
  expect(numbers.filter((text) => !isNumber(text))).toEqual([]);
  expect(others.filter(isNumber)).toEqual([]);
});

test("thinking is removed whether or not its tags are paired", () => {
  const texts = ["<think>a</think>b", "a</think>b", "b<think>a", "<think>a</think><think>c</think> b", "b"];
  expect(texts.map(stripThinking)).toEqual(["b", "b", "b", "b", "b"]);
});
