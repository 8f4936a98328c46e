import fc from "fast-check";
import { expect, test } from "vitest";
import { calculator } from "../../envs/tools/calculator/calculator.js";
import type { ToolResult } from "../../envs/tools/tool.js";
import { numeric } from "./scores.js";

const calculate = (expression) => calculator.run({ expression }, undefined) as ToolResult;

test.each(
  Object.entries({
    "2+2": "4",
    "0.1 + 0.2": "0.3",
    "1/3 + 1/6": "0.5",
    "2/6": "1/3 ≈ 0.333333333333333",
    "-7/2": "-3.5",
    "2^100": "1267650600228229401496703205376",
    "2**3**2": "512",
    "-2^2": "-4",
    "2^-2": "0.25",
    "(-2)^-3": "-0.125",
    "0^0": "1",
    "9007199254740993 + 0": "9007199254740993",
    "1e3 + 1.5E-1": "1000.15",
    "(-1)^(10^100 + 1)": "-1",
    "-7 // 2": "-4",
    "-7 % 3": "2",
    "7 mod -3": "-2",
    "5.5 % 2": "1.5",
    "15% * 80": "12",
    "15% of 80": "12",
    "25!": "15511210043330985984000000",
    "1000! / 998!": "999000",
    "comb(100, 50)": "100891344545564193334812497256",
    "perm(5, 2)": "20",
    "sqrt(10^40)": "100000000000000000000",
    "sqrt(2)": "1.4142135623731",
    "sqrt(9/4)": "1.5",
    "(-8)^(1/3)": "-2",
    "27^(2/3)": "9",
    "isqrt(99)": "9",
    "gcd(12, 18, 27)": "3",
    "lcm(4, 6)": "12",
    "gcd(100,250)": "50",
    "pow(7, 10^18, 1000)": "1",
    "max([1, 5, 3])": "5",
    "mean(1, 2)": "1.5",
    "round(2.5)": "3",
    "round(-2.345, 2)": "-2.35",
    "round(1234, -2)": "1200",
    "floor(-0.5)": "-1",
    "ceil(-0.5)": "0",
    "round(pi, 4)": "3.1416",
    "log(e)": "1",
    "log(8, 2)": "3",
    "floor(log10(1000))": "3",
    "log2(2^5000)": "5000",
    "sin(pi)": "0",
    "cos(60°)": "0.5",
    "math.sqrt(16)": "4",
    "$1,200 × 3 ÷ 2 − 1 =": "1799",
    "3 x 4": "12",
    "2(3 + 4)": "14",
    "5² + √16": "29",
    "\\frac{3}{4} \\times 8": "6",
    "1000 * (1 + 0.05/365)^10950": "4481.22868",
  }),
)("%s is %s", (expression, output) => {
  const result = calculate(expression);
  expect(result.ok).toBe(true);
  expect(expression.includes("10950") ? result.output.slice(0, 10) : result.output).toBe(output);
});

test.each([
  ["9^9^9", /too large/],
  ["10**10**10", /too large/],
  ["1e999999999", /too large/],
  ["(10^9)!", /too large/],
  ["20000!", /too large|too much work/],
  ["comb(10^9, 10^8)", /too large/],
  ["round(1, 10^9)", /too large/],
  ["2^30000 / 3^20000", /too much work/],
  ["pow(3, 10^9000, 7^9000)", /too much work/],
  [Array(300).fill("3^20000 % 7").join("+"), /too much work/],
  ["(".repeat(500), /nested/],
  ["1+".repeat(100_000), /characters long/],
  ["1/0", /division by zero/],
  ["5 % 0", /division by zero/],
  ["pow(2, 3, 0)", /division by zero/],
  ["0^-1", /division by zero/],
  ["sqrt(-1)", /not a real number/],
  ["2.5!", /whole numbers/],
  ["constructor(1)", /unknown name/],
  ["x + 1", /unknown name "x"/],
  ["(1 + 2", /closing "\)"/],
  ["1 2", /unexpected "2"/],
  ["1,5 + 1", /unexpected ","/],
  ["sqrt(1, 2)", /takes 1 argument/],
  ["", /empty/],
])("what has no quick result is refused with its cause (%#)", (expression, cause) => {
  expect(calculate(expression)).toEqual({ ok: false, output: expect.stringMatching(cause) });
});

test("whole-number arithmetic agrees with BigInt", () => {
  const big = fc.bigInt(-(10n ** 40n), 10n ** 40n);
  const property = fc.property(big, big, big, fc.bigInt(0n, 9n), (a, b, c, power) => {
    expect(calculate(`${a} + ${b} * (${c})^${power} - ${a}`).output).toBe(String(b * c ** power));
    if (b !== 0n) expect(calculate(`(${a} // ${b}) * ${b} + ${a} % (${b})`).output).toBe(String(a));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a quotient as the calculator prints it is graded as that quotient", async () => {
  const property = fc.asyncProperty(fc.integer(), fc.integer({ min: 1 }), async (a, b) => {
    const { output } = calculate(`${a}/${b}`);
    expect(await numeric(`${a}/${b}`, output)).toBe(1);
  });
  await fc.assert(property, { seed: 2, numRuns: 300 });
});

test("any expression gives a number or a refusal, never an exception", () => {
  const atoms = "0 1 -1 2 9 0.5 1e300 1e-300 99999 (1/3) pi 10^5000 7^-900 -0".split(" ");
  const names =
    "sqrt cbrt isqrt abs round floor ceil exp ln log tan gcd lcm comb perm pow mod factorial hypot max".split(
      " ",
    );
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(...atoms),
      fc
        .tuple(tie("tree"), fc.constantFrom(..."+ - * / // % ^".split(" ")), tie("tree"))
        .map((p) => `(${p.join(" ")})`),
      fc
        .tuple(fc.constantFrom(...names), fc.array(tie("tree"), { minLength: 1, maxLength: 3 }))
        .map(([f, xs]) => `${f}(${xs.join(", ")})`),
    ),
  }));
  const soup = fc
    .array(fc.constantFrom(...atoms, ...names, ..."()[]{},!%^*/.e√°\\ "))
    .map((parts) => parts.join(""));
  const property = fc.property(fc.oneof(tree, soup, fc.string({ unit: "binary" })), (expression) => {
    const { ok, output } = calculate(expression);
    expect(output).toMatch(ok ? /^(?:≈ )?-?\d[\d./≈ e+-]*$/ : /^Error: /);
  });
  fc.assert(property, { seed: 3, numRuns: 3000 });
});
