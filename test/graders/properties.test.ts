import fc from "fast-check";
import { expect, test } from "vitest";
import { programReadings } from "../../envs/graders/code/readings.js";
import { gradeFuzzy } from "../../envs/graders/text/fuzzy.js";
import { gradeNumeric, isNumber } from "../../envs/graders/text/numeric.js";
import { RIGHT_NUMBERS, RIGHT_TEXTS, WRONG_NUMBERS } from "./fixtures/spellings.js";

const numeric = (expected, answer) => gradeNumeric({ type: "numeric" }, answer, expected);
const fuzzy = (expected, answer) => gradeFuzzy({ type: "fuzzy" }, answer, expected);

const PIECES = [
  ..."<think> </think> <answer> </answer> \\boxed{ \\frac{ \\text{ #### ``` ** 10^ e 0 1 42 000 one half million or not".split(
    " ",
  ),
  ..."{}()$%/.,-=\n ½²",
  "The answer is ",
];
const known = [RIGHT_NUMBERS, WRONG_NUMBERS, RIGHT_TEXTS].flatMap((table) => Object.values(table).flat());
const spliced = fc
  .tuple(fc.constantFrom(...known), fc.nat(40), fc.nat(3), fc.constantFrom(...PIECES))
  .map(([[, text], at, cut, piece]) => text.slice(0, at) + piece + text.slice(at + cut));
const soup = fc
  .array(fc.constantFrom(...PIECES), { maxLength: 30, size: "max" })
  .map((parts) => parts.join(""));
const anyText = fc.oneof(soup, spliced, fc.string({ unit: "binary" }));

const whole = fc.bigInt(-(10n ** 30n), 10n ** 30n);
const spelling = fc.constantFrom(
  (n) => `${n}`,
  (n) => n.toLocaleString("en-US"),
  (n) => `${n}.00`,
  (n) => `${n * 10n}e-1`,
  (n) => `\\frac{${n * 7n}}{7}`,
  (n) => `${n}`.replace("-", "−"),
);
const frame = fc.constantFrom(
  (x) => x,
  (x) => `<think>Maybe 5.</think>\n${x}`,
  (x) => `We have 3 boxes of 4.\nThe answer is **${x}**.`,
  (x) => `So $\\boxed{${x}}$ apples.`,
  (x) => `2 + 2 = 4\n#### ${x}`,
  (x) => `<answer>${x}</answer>`,
);

test("a number in any spelling and frame is right for its own value and wrong for its neighbour", () => {
  const property = fc.property(whole, spelling, frame, (n, spell, wrap) => {
    const answer = wrap(spell(n));
    expect([numeric(`${n}`, answer).score, numeric(`${n + 1n}`, answer).score]).toEqual([1, 0]);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("two numbers offered together are wrong for both", () => {
  const joiner = fc.constantFrom(" or ", ", ", " and ", "; ", " to ", ", maybe ");
  const property = fc.property(whole, whole, spelling, joiner, frame, (a, b, spell, join, wrap) => {
    fc.pre(a !== b);
    const answer = wrap(spell(a) + join + spell(b));
    expect([numeric(`${a}`, answer).score, numeric(`${b}`, answer).score]).toEqual([0, 0]);
  });
  fc.assert(property, { seed: 2, numRuns: 1000 });
});

test("no text without units is right for two different whole numbers", () => {
  const candidates = ["0", "10", "41", "42", "43", "420", "-42"];
  const property = fc.property(anyText, (answer) => {
    expect(candidates.filter((expected) => numeric(expected, answer).score > 0).length).toBeLessThan(2);
  });
  fc.assert(property, { seed: 3, numRuns: 1000 });
});

test("any text gets a verdict, and the verdict never holds the expected answer", () => {
  const property = fc.property(anyText, (answer) => {
    for (const verdict of [numeric("8128", answer), fuzzy("Canberra", answer)]) {
      expect(verdict).toEqual({ score: 0, reason: expect.not.stringMatching(/8128|Canberra/) });
    }
    // A splice can spell "f=", which may define f. No text here can define this name.
    expect(programReadings(answer, "solve_it")).toEqual([]);
  });
  fc.assert(property, { seed: 4, numRuns: 2000 });
});

test("any expected value is right as its own answer", () => {
  const property = fc.property(anyText, (text) => {
    fc.pre(text.trim() !== "");
    expect((isNumber(text) ? numeric : fuzzy)(text, text).score).toBe(1);
  });
  fc.assert(property, { seed: 5, numRuns: 2000 });
});

// Work that grew with the square of the length would run for hours here, far past the time-out.
test.each(["1", " ", "\\boxed{", "<answer>", "<think>", "1, ", "answer is ", "{", "$", "a. "])(
  "4 MiB of %j is graded, and an answer after it is found",
  (piece) => {
    const flood = piece.repeat(Math.floor((4 << 20) / piece.length));
    expect([numeric("42", flood).score, fuzzy("Paris", flood).score]).toEqual([0, 0]);
    expect(numeric("42", `${flood}</think>\n<answer>42</answer>`).score).toBe(1);
  },
);
