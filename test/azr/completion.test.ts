import fc from "fast-check";
import { expect, test } from "vitest";
import { argumentList, stripComments } from "../../envs/azr/arguments.js";
import { fence, readAnswer, readInputs, readTriplet, readTyped } from "../../envs/azr/completion.js";

const T = "```";

test.each([
  ["the form that the prompt asks for", `<answer>\n${T}output\n[1]\n${T}\n</answer>`],
  ["reasoning first", `It is a list.\n${T}output\n[2]\n${T}\n<answer>${T}output\n[1]\n${T}</answer>`],
  [
    "thinking that holds an answer",
    `<think><answer>[2]</answer></think><answer>${T}output\n[1]\n${T}</answer>`,
  ],
  ["thinking opened by the chat template", `<answer>[2]</answer></think><answer>[1]</answer>`],
  [
    "reasoning that names the format",
    `I use <answer> tags and a ${T}output fence.\n<answer>\n${T}output\n[1]\n${T}\n</answer>`,
  ],
  ["a corrected answer", "<answer>[2]</answer> No: <answer>[1]</answer>"],
  ["a fence on one line", `<answer>${T}output [1]${T}</answer>`],
  ["a fence closed on the value's line", `<answer>${T}output\n[1]${T}</answer>`],
  ["Windows line ends", `<answer>\r\n${T}output\r\n[1]\r\n${T}\r\n</answer>`],
  ["another label", `<answer>${T}python\n[1]\n${T}</answer>`],
  ["no label", `<answer>${T}\n[1]\n${T}</answer>`],
  ["inline code", "<answer>`[1]`</answer>"],
  ["words after the fence", `<answer>${T}output\n[1]\n${T} is the result</answer>`],
  ["a tag that is not closed", `<answer>${T}output\n[1]\n${T}`],
  ["no fence", "<answer> [1] </answer>"],
  ["a program beside the output", `<answer>${T}output\n[1]\n${T}\n${T}python\nf(2)\n${T}</answer>`],
])("an answer is read with %s", (_, text) => {
  expect(readAnswer(text, "deduction")).toBe("[1]");
});

test.each([
  ["nothing", ""],
  ["no tags", `${T}output\n1\n${T}`],
  ["thinking that is cut off", "<think>maybe <answer>1</answer>"],
  ["an answer only inside thinking", "<think><answer>1</answer></think> I give up."],
])("there is no answer in %s", (_, text) => {
  expect(readAnswer(text, "deduction")).toBeUndefined();
});

test("a program keeps its own indentation and loses the fence's", () => {
  const program = "def f(x):\n    return x";
  expect(readAnswer(`<answer>\n  ${T}py\n  def f(x):\n      return x\n  ${T}\n</answer>`, "induction")).toBe(
    program,
  );
  expect(readAnswer(`<answer> ${program}</answer>`, "induction")).toBe(program);
  expect(readAnswer(`<answer>${T}python ${program}\n${T}</answer>`, "induction")).toBe(program);
});

test("a block that only calls f does not replace the program", () => {
  const program = "def f(x):\n    return x";
  const blocks = [fence("python", program), fence("python", "print(f(1))"), fence("input", "1")];
  const text = `<answer>\n${blocks.join("\n")}\n</answer>`;
  expect([readAnswer(text, "induction"), readTriplet(text)?.program]).toEqual([program, program]);
});

test("a typed answer loses a fence or a margin, and nothing else", () => {
  const program = "def f(x):\n    return x";
  expect(readTyped(fence("python", program), "induction")).toBe(program);
  expect(readTyped("  def f(x):\n      return x", "induction")).toBe(program);
  expect(readTyped("'<answer>`1`</answer>'", "deduction")).toBe("'<answer>`1`</answer>'");
});

test("proposals are read by their fences' labels", () => {
  const blocks = [fence("input", "1"), fence("python", "pass"), fence("input", "2"), fence("message", "hi")];
  const text = `<answer>\n${blocks.join("\n")}\n</answer>`;
  expect(readTriplet(text)).toEqual({ program: "pass", input: "2" });
  expect(readInputs(text)).toEqual({ inputs: ["1", "2"], message: "hi" });
  expect(readTriplet(`<answer>${fence("python", "pass")}</answer>`)).toBeUndefined();
});

const PIECES = [
  T,
  "`",
  "<answer>",
  "</answer>",
  "<think>",
  "</think>",
  "output",
  "python",
  "\n",
  " ",
  "'",
  '"',
  "#",
  "\\",
  "f(",
  ")",
  "x",
];
const noise = fc
  .array(fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: "binary", maxLength: 3 })), { maxLength: 40 })
  .map((parts) => parts.join(""));

test("whatever a fence is given, tags and backticks too, is read back", () => {
  const readsBack = (content: string) =>
    readAnswer(`<answer>\n${fence("output", content)}\n</answer>`, "deduction") === content.trim();
  fc.assert(fc.property(noise, readsBack), { seed: 1, numRuns: 3000 });
});

function readEveryWay(text: string) {
  return [
    readAnswer(text, "induction"),
    readTriplet(text)?.input,
    readInputs(text)?.message,
    argumentList(text),
  ];
}

test("any text is read without an error, and gives no more than it holds", () => {
  const isBounded = (text: string) => readEveryWay(text).every((part) => (part ?? "").length <= text.length);
  fc.assert(fc.property(noise, isBounded), { seed: 2, numRuns: 3000 });
});

// Quadratic work on 4 MiB would take hours, so the test's own time-out is the check.
test.each([
  "`",
  `${T} `,
  `${T}x `,
  `${T}output\n`,
  `${T}\n${T}\n`,
  `${T}\`\n${T}\n`,
  "<answer>",
  "<answer></answer>",
  "<think>",
  "<think></think>",
  " ",
  "\n ",
  "#\n",
  " #\n",
  "'",
  "(",
  "\\",
])("4 MiB of %j is read to its end", (unit) => {
  const flood = unit.repeat((4 << 20) / unit.length);
  const text = `<answer>${flood}</answer>`;
  expect(readAnswer(text, "induction")?.length ?? 0).toBeLessThan(text.length);
  expect(argumentList(`f(${flood}#`).length).toBeLessThan(text.length);
});

test.each([
  ["f(1, 2)", "1, 2"],
  [" f (\n'a)', (1,)\n) # why", "'a)', (1,)"],
  ["f()", ""],
  ["f(1), f(2)", "f(1), f(2)"],
  ["f(0) or (True)", "f(0) or (True)"],
  ["f('cut", "f('cut"],
  ["frozenset([1])", "frozenset([1])"],
  ["f'{1}'", "f'{1}'"],
])("the argument list of %j is %j", (answer, expected) => {
  expect(argumentList(answer)).toBe(expected);
});

test("comments are stripped from arguments, and strings are left alone", () => {
  expect(stripComments(`['#', "\\"#", # it's 7\n '''\n#'''] # 7`)).toBe(`['#', "\\"#",\n '''\n#''']`);
});
