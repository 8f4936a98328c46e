import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { stripThinking } from "../../envs/graders/answers/thinking.js";
import { isNumber } from "../../envs/graders/text/number.js";
import { grade } from "../../envs/index.js";
import {
  AROUND_THE_MARK,
  ASKED_NUMBERS,
  RIGHT_NUMBERS,
  RIGHT_TEXTS,
  WRONG_NUMBERS,
  WRONG_TEXTS,
} from "./fixtures/spellings.js";
import { fuzzy, numeric } from "./scores.js";

/** The cases that do not get the score `wanted`. */
async function misses(score, cases, wanted) {
  const scores = await Promise.all(cases.map(([expected, answer]) => score(expected, answer)));
  return cases.filter((_, place) => scores[place] !== wanted);
}

const scoresOf = (answers, score) => Promise.all(answers.map((answer) => score(answer)));

test("with no format, the answer is the last mark, or else the whole text", async () => {
  const texts = ["42", "<think>41</think>42", "Not 41: \\boxed{42}", "41 oder 42", "41, or is it 42?", ""];
  const verdicts = await scoresOf(texts, (text) => grade({ type: "numeric", expected: "42" }, text, {}));
  expect(verdicts.map(({ kind }) => kind)).toEqual([
    "right",
    "right",
    "right",
    "unreadable",
    "unreadable",
    "no_answer",
  ]);
});

test("a named format needs its mark, and prose is refused with the format to use", async () => {
  const verdict = (format) => grade({ type: "numeric", expected: "42" }, "42", { format });
  expect((await verdict("marked")).kind).toBe("no_answer");
  await expect(verdict("prose")).rejects.toThrow('"prose" has been removed; use "marked"');
});

test("every model-labelled answer form is judged as labelled", async () => {
  const text = readFileSync(new URL("fixtures/answer-forms.jsonl", import.meta.url), "utf8");
  const forms = text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const misjudged = [];
  for (const form of forms) {
    const score = await (form.type === "number" ? numeric : fuzzy)(form.expected, form.answer);
    if (score !== Number(form.correct)) misjudged.push(form);
  }
  expect(forms).toHaveLength(91);
  expect(misjudged).toEqual([]);
});

describe.each([
  ["number", numeric, RIGHT_NUMBERS, WRONG_NUMBERS],
  ["text", fuzzy, RIGHT_TEXTS, WRONG_TEXTS],
])("a %s", (_name, score, right, wrong) => {
  test.each(Object.entries(right))("is right %s", async (_kind, cases) => {
    expect(await misses(score, cases, 1)).toEqual([]);
  });
  test.each(Object.entries(wrong))("is wrong as %s", async (_kind, cases) => {
    expect(await misses(score, cases, 0)).toEqual([]);
  });
});

test("the last mark is the answer, whatever stands around it", async () => {
  const score = (expected, answer) => (isNumber(expected) ? numeric : fuzzy)(expected, answer);
  expect(await misses(score, AROUND_THE_MARK, 1)).toEqual([]);
});

test.each(Object.entries(ASKED_NUMBERS))("a number is right for %j", async (question, cases) => {
  expect(await misses((expected, answer) => numeric(expected, answer, {}, question), cases, 1)).toEqual([]);
  expect(await misses(numeric, cases, 0)).toEqual([]);
});

test("what is counted may be left out when the question names it", async () => {
  const questions = ["How many apples are left?", "What is left?"];
  expect(await scoresOf(questions, (question) => fuzzy("4 apples", "4", {}, question))).toEqual([1, 0]);
});

test.each([
  ["1", { tolerance: 0.1 }, ["1.1", "0.9", "1.1000001"], [1, 1, 0]],
  ["200", { relative_tolerance: 0.01 }, ["202", "203"], [1, 0]],
  ["1", { tolerance: 1e-7 }, ["1.0000001", "1.0000002"], [1, 0]],
])("a tolerance includes its edge exactly: %s with %j", async (expected, settings, answers, scores) => {
  expect(await scoresOf(answers, (answer) => numeric(expected, answer, settings))).toEqual(scores);
});

test("a tolerance on a percentage is in percentage points", async () => {
  const score = (answer) => numeric("35%", answer, { tolerance: 0.5 });
  expect(await scoresOf(["35.4%", "0.354", "36%"], score)).toEqual([1, 1, 0]);
});

test.each([
  ["7", "7 dozen", "How many dozens of eggs?"],
  ["3", "$3 million", "What is the cost, in millions?"],
  ["0.5", "0.5%", "What percentage is lost?"],
])("a scale word is a unit when the question asks in it: %s as %s", async (expected, answer, question) => {
  expect(await numeric(expected, answer, {}, question)).toBe(1);
});

test("a sentence that holds the expected word is not that word", async () => {
  expect(await fuzzy("no", "No answer", {}, "What is the answer?")).toBe(0);
  expect(await fuzzy("Carol", "Carol finished last.", {}, "Who finished first?")).toBe(0);
});

test("an alias is as right as the expected text", async () => {
  expect(await fuzzy("New York", "It is <answer>NYC</answer>.", { aliases: ["NYC"] })).toBe(1);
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

test("thinking has been removed whether or not its tags are paired", () => {
  const texts = ["<think>a</think>b", "a</think>b", "b<think>a", "<think>a</think><think>c</think> b", "b"];
  expect(texts.map(stripThinking)).toEqual(["b", "b", "b", "b", "b"]);
});
