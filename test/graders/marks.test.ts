import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { joinedMarks, lastMark } from "../../envs/graders/answers/marks.js";
import { THINKING_MARKS, withoutThinking } from "../../envs/graders/answers/thinking.js";
import { checkGrader } from "../../envs/graders/grader.js";
import { grade } from "../../envs/index.js";

const r = String.raw;

test.each([
  [r`\boxed{1}, so \boxed{2}.`, "2"],
  [r`<answer>1</answer> No: \boxed{2}`, "2"],
  [r`\boxed{1} No: <ANSWER> 2 </ANSWER>`, "2"],
  [r`<answer>It is \boxed{2}.</answer>`, "2"],
  [r`\boxed{\frac{1}{\sqrt{2}}}`, r`\frac{1}{\sqrt{2}}`],
  [r`\boxed{\{1, 2\}}`, r`\{1, 2\}`],
  [r`$\boxed 7$`, "7"],
  [r`\boxed{2}, as you asked for \boxed{} or <answer></answer>`, "2"],
  ["I will use <answer> tags. <answer>2</answer>", "2"],
  [r`\boxed{2}, in your \boxed{\text{}} or \boxed{...}`, "2"],
  ["The stop sequence is dropped: <answer>2", "2"],
])("the candidate is the last mark that is not empty: %s", (text, content) => {
  expect(lastMark(text, "marked").content).toBe(content);
});

test.each([
  ["6*12 = 72\n#### 72\n", "72"],
  ["So:\n\nAnswer: $\\frac{3}{2}$", r`$\frac{3}{2}$`],
  ["So:\n**Final answer:** 7", "7"],
  ["So:\n**Answer: 7**", "7"],
  ["So:\n#### Answer: 7", "7"],
  ["So:\n**Answer:**\n\n7", "7"],
  ["\\boxed{6}\nAnswer: 7", "6"],
  ["#### Step 1\nWe add.", undefined],
  ["Answer: 7\nNo, that is wrong.", undefined],
  ["Wrong answer: 7", undefined],
  ["It is not #### 7", undefined],
])("with no box or tags, a last line is the mark: %j", (text, content) => {
  expect(lastMark(text, "marked")?.content).toBe(content);
});

test("the line that a task's own prompt asks for outranks an earlier box", () => {
  expect(lastMark("\\boxed{6} and one more.\n#### 7\nDone.", "marked", "####").content).toBe("7");
  expect(lastMark("Answer: \\boxed{6}", "marked", "Answer:").content).toBe("6");
});

test.each([...THINKING_MARKS, ["(plan)", "(done)"]])(
  "thinking between %s and %s is dropped",
  (open, close) => {
    const own = open === "(plan)" ? [open, close] : undefined;
    const read = (text) => withoutThinking(text, false, own);
    expect([
      read(`${open}\\boxed{1}${close}No.`),
      read(`\\boxed{1}${close}No.`),
      read(`${open}\\boxed{1}`),
    ]).toEqual([
      { text: "No.", open: false },
      { text: "No.", open: false },
      { text: "", open: true },
    ]);
  },
);

test("rules judge the whole reply, and in a composite the mark, unless the part asks for the whole", async () => {
  const rules = { type: "rules", rules: [{ type: "contains", text: ",", absent: true }] };
  const composite = (grader) => ({ type: "composite", parts: [{ grader }] });
  const graders = [rules, composite(rules), composite({ ...rules, answer_format: "whole" })];
  const verdicts = await Promise.all(graders.map((grader) => grade(grader, "Well, <answer>x</answer>", {})));
  expect(verdicts.map(({ score }) => score)).toEqual([0, 1, 0]);
  expect((await grade(rules, "<think>Hm, so.</think>Roses are red", {})).score).toBe(1);
});

test("a format reads only its own mark", () => {
  const text = r`<answer>1</answer> \boxed{2} <answer>3</answer> \boxed{4}`;
  expect([lastMark(text, "tags").content, lastMark(text, "boxed").content]).toEqual(["3", "4"]);
  expect(lastMark("<answer>1</answer>", "boxed")).toBeUndefined();
});

test.each([
  [r`\boxed{1}, \boxed{2}`, "1, 2"],
  [r`$x = \boxed{1}$ oder $x = \boxed{-2}$`, "x = 1, x = -2"],
  ["\\[\\boxed{1}\\]\n\\[\\boxed{2} \\quad \\text{and} \\quad \\boxed{3}\\]", "1, 2, 3"],
  [r`The sum is \boxed{9}, and so the roots are \boxed{4} and \boxed{5}`, "4, 5"],
  [r`\boxed{(0,9)}\cup\boxed{(9,36)}`, "(0,9), (9,36)"],
  ["\\boxed{3,5}\n\n**Answer**\n\\boxed{3}, \\boxed{5}", "3, 5"],
  ["\\boxed{3}, \\boxed{5}\nAnswer: \\boxed{3}, \\boxed{5}", "3, 5"],
  [r`\boxed{1} + 3 = \boxed{4}`, undefined],
])("only boxes side by side are joined: %s", (text, joined) => {
  expect(joinedMarks(text, "marked")).toBe(joined);
});

test("a heading may part boxes while values are missing", () => {
  expect(joinedMarks("Least: $\\boxed{1}$\nGreatest: $\\boxed{5}$", "marked", 1)).toBe("1, 5");
});

test("any text has a mark or none, and a long one is read in one pass", () => {
  const piece = fc.constantFrom(
    "\\boxed{",
    "\\boxed ",
    "}",
    "{",
    "\\",
    "<answer>",
    "</answer>",
    "1",
    " ",
    "x =",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      const text = pieces.join("");
      const content = lastMark(text, "marked")?.content;
      expect(content === undefined || (content !== "" && text.includes(content))).toBe(true);
      joinedMarks(text, "marked");
    }),
    { seed: 1, numRuns: 2000 },
  );
  // Work that grew with the square of the length would run far past the time-out.
  for (const unit of ["\\boxed{", "\\boxed{}", "<answer>", "<answer></answer>", "\\boxed{1}", "\\boxed x"]) {
    const text = unit.repeat(200_000);
    expect(joinedMarks(text, "marked")?.length ?? 0).toBeLessThan(2 * text.length);
  }
});

const verdict = (grader, text, more) => grade(grader, text, { format: "marked", ...more });

test.each([
  ["(3,2)", r`$x=\boxed{3}$, $y=\boxed{2}$`, 1],
  [r`3, 1\pm\sqrt2`, r`\boxed{3} and \boxed{1\pm\sqrt2}`, 1],
  [r`(-\infty,1)\cup(3,\infty)`, r`\boxed{x<1} or \boxed{x>3}`, 1],
  ["1, 2", "- \\boxed{1} cm and\n- \\boxed{2} cm", 1],
  ["1, 2", r`\boxed{9}, and so \boxed{1} and \boxed{2}`, 1],
  ["(1,2)", r`\boxed{9} so \boxed{1<x<2}`, 1],
  ["1, 2", r`\boxed{9}, \boxed{1}, \boxed{2}`, 0],
  ["1, 2", r`\boxed{1} fails, which leaves only \boxed{2}`, 0],
])("boxes are joined when the last holds fewer values than %s: %s", async (expected, text, score) => {
  expect((await verdict({ type: "math", expected }, text)).score).toBe(score);
});

test.each([
  ["k", "-k", 0],
  ["k", "k!", 0],
  ["ab", "-ab", 0],
  ["east", r`-\text{east}`, 0],
  ["AB-CD", "ABCD", 0],
  ["3:10", "3, 10", 0],
  ["AB-", "AB", 0],
  ["Paris", "London != Paris", 0],
  ["vitamin A deficiency", "vitamin deficiency", 0],
  ["vitamin A deficiency", "vitamin a deficiency", 1],
  ["To Kill a Mockingbird", "To Kill A Mockingbird", 1],
  ["k", "'K'", 1],
  ["4:30 p.m.", r`04{:}30\text{ PM}`, 1],
])("letters and clock times keep their signs: %s and %s", async (expected, candidate, score) => {
  expect((await verdict({ type: "fuzzy", expected }, `\\boxed{${candidate}}`)).score).toBe(score);
});

test.each([
  [r`30^\circ`, r`Adding up, the result is \(\boxed{30^\circ}\).`],
  [r`(0,9) \cup (9,36)`, r`Thus $\boxed{(0,9) \cup (9,36)}$ is the result.`],
  [r`\begin{pmatrix}1\\2\end{pmatrix}`, r`So the result is $\boxed{\begin{pmatrix} 1 \\ 2 \end{pmatrix}}$.`],
  ["(1, 2), (3, 4)", r`\boxed{(1, 2)} and \boxed{(3, 4)}`],
  ["x", "The letter is <answer>x</answer>."],
])("%s is found by its mark in %s", async (expected, text) => {
  expect((await verdict({ type: "math", expected }, text)).score).toBe(1);
});

test.each(["154/7", "15400/7 %", "154/7000 thousand"])("the grader does not divide %s", async (text) => {
  const row = { question: "7 children share 154 sweets. How many does each get?" };
  expect(
    (await verdict({ type: "numeric", expected: "22" }, `<answer>${text}</answer>`, { row })).score,
  ).toBe(0);
});

test("a box that is never closed is unreadable, and hides the one before", async () => {
  const { kind } = await verdict({ type: "math", expected: "41" }, r`\boxed{41}. No, \boxed{42`);
  expect(kind).toBe("unreadable");
});

test.each([
  ["Paris", "right"],
  ["**paris**.", "right"],
  [r`\text{Paris}`, "right"],
  ["City: Paris", "right"],
  ["Paris or Lyon", "wrong"],
  ["not Paris", "wrong"],
  ["Paris, Lyon", "wrong"],
  ["Maybe it is Paris", "wrong"],
])("a text must be the whole candidate: %s", async (candidate, kind) => {
  expect((await verdict({ type: "fuzzy", expected: "Paris" }, `<answer>${candidate}</answer>`)).kind).toBe(
    kind,
  );
});

describe("a choice", () => {
  const choices = ["Oxygen", "Argon", "Nitrogen", "Neon"];
  const kindOf = async (text, expected = "C", among = choices) =>
    (await verdict({ type: "choice", expected }, text, { choices: among })).kind;

  test.each([
    ...[
      "C",
      "c",
      "(C)",
      "C)",
      "C.",
      r`\text{C}`,
      r`\textbf{(C)}`,
      "C. Nitrogen",
      "C (Nitrogen)",
      "Option C",
    ].map((content) => `\\boxed{${content}}`),
    "<answer>nitrogen</answer>",
    "Answer: C",
    "**Answer:** C) Nitrogen",
    "So the correct answer is (C).",
    "Final answer: $C$",
    "**Answer:**\nC",
    "It is 78% of air. The correct option is C.",
    "\\boxed{C}\nThe answer is consistent with this.",
    "Answer: The correct option is C.",
    "\\boxed{C}\nFinal answer: option C is correct.",
    "\\boxed{C}\n**Answer:** Nitrogen (Option C)",
    "\\boxed{C}\n✅ **Final answer: C** — Nitrogen",
    "Answer: Option C, nitrogen",
    "Answer: A\nOn reflection:\n\\boxed{C}",
  ])("is right as %s", async (text) => expect(await kindOf(text)).toBe("right"));

  test.each([
    [r`\boxed{B}`, "wrong"],
    ["\\boxed{C}\nAnswer: B", "wrong"],
    ["\\boxed{C}\nAnswer: not C", "unreadable"],
    ["\\boxed{C}\nAnswer: C. Or else B", "unreadable"],
    ["\\boxed{C}\nAnswer: C. The gas neon", "unreadable"],
    ["Answer: Neon (C)", "unreadable"],
    ["Answer: C, Neon", "unreadable"],
    ["Answer: C is not correct", "unreadable"],
    [r`\boxed{B or C}`, "unreadable"],
    [r`\boxed{B or option C}`, "unreadable"],
    [r`\boxed{not option C}`, "unreadable"],
    ["Wrong answer: C", "no_answer"],
    [r`\boxed{C, D}`, "unreadable"],
    [r`\boxed{A: C}`, "unreadable"],
    [r`\boxed{C) Neon}`, "unreadable"],
    [r`\boxed{A) Nitrogen}`, "unreadable"],
    [r`\boxed{2}`, "unreadable"],
    ["The answer is not C", "unreadable"],
    ["It could be C.", "no_answer"],
  ])("is not paid for %s", async (text, kind) => expect(await kindOf(text)).toBe(kind));

  test("keeps the signs, brackets and telling letter case of its texts", async () => {
    const among = ["x", "-x", "(1, 2)", "[1, 2]", "Aa", "AA"];
    const texts = ["-x", "[1,2]", "AA", "aa"].map((text) => `\\boxed{${text}}`);
    const kinds = await Promise.all(texts.map((text, place) => kindOf(text, "BCFF"[place], among)));
    expect(kinds).toEqual(["right", "wrong", "right", "unreadable"]);
  });

  test("whose own text ends as a sentence does is read whole", async () => {
    const among = ["Only I is correct", "Both are correct", "Neither is correct"];
    const texts = ["Answer: Neither is correct", "\\boxed{C}\nThe answer is A. Only I is correct"];
    expect(await Promise.all(texts.map((text) => kindOf(text, "C", among)))).toEqual(["right", "wrong"]);
  });

  test("is named by its number without the unit, if no other choice has that number", async () => {
    const among = ["24 minutes", "24 hours", "36 minutes"];
    const texts = ["36", r`\textbf{(C) }36`, "(C) 24", "24"].map((text) => `\\boxed{${text}}`);
    const kinds = await Promise.all(texts.map((text) => kindOf(text, "C", among)));
    expect(kinds).toEqual(["right", "right", "unreadable", "unreadable"]);
  });

  test("that is listed twice is right by its text and by its own letter", async () => {
    const texts = ["Argon", "C", "A"].map((text) => `\\boxed{${text}}`);
    const kinds = await Promise.all(texts.map((text) => kindOf(text, "C", ["Argon", "Neon", "Argon"])));
    expect(kinds).toEqual(["right", "right", "wrong"]);
  });

  test("is named by its letter, index or text, and never by what could be two of them", async () => {
    for (const expected of ["C", "2", "Nitrogen"]) expect(await kindOf("Answer: C", expected)).toBe("right");
    expect(() => checkGrader({ type: "choice" }, "2", ["1", "2", "3"])).toThrow("give the letter");
    expect(() => checkGrader({ type: "choice" }, "E", choices)).toThrow("a letter from A to D");
    expect(() => checkGrader({ type: "choice" }, "A")).toThrow('"choices"');
  });
});
