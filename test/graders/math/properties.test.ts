import fc from "fast-check";
import { expect, test } from "vitest";
import { gradeMath } from "../../../envs/graders/math/index.js";

const SEEDED = { seed: 14, numRuns: 300 };
const verdictOf = (answer, expected, form = "any") => gradeMath({ form }, answer, expected);

/** Formulas that are positive wherever their letters are real, so that each rewriting below is defined. */
const { positive } = fc.letrec((tie) => ({
  positive: fc.oneof(
    { maxDepth: 2 },
    fc.integer({ min: 1, max: 99 }).map(String),
    fc.constantFrom("\\pi", "e", "(x^2+1)", "(|y|+2)", "0.25", "2^{n}", "\\ln(3)"),
    fc
      .tuple(tie("positive"), tie("positive"))
      .chain(([a, b]) =>
        fc.constantFrom(`(${a}+${b})`, `(${a} \\cdot ${b})`, `\\frac{${a}}{${b}}`, `\\sqrt{${a}}`),
      ),
  ),
}));

const KEEPING = [
  (a, b) => `${a}+${b}-${b}`,
  (a, b) => `\\dfrac{${b} \\times ${a}}{${b}}`,
  (a) => `\\sqrt{\\left(${a}\\right)^2}`,
  (a) => `e^{\\ln(${a})}`,
  (a) => `-(-${a})`,
  (a, b) => `(${a}+1)(${b}+1)-${a} \\cdot ${b}-${b}-1`,
];
const CHANGING = [
  (a) => `-${a}`,
  (a, b) => `${a}+${b}`,
  (a) => `${a}+10^{-40}`,
  (a) => `${a} \\cdot 1.000000000000000000001`,
  (a) => `${a}+i`,
  (a) => `\\pm ${a}`,
  (a, b) => `${a}, ${a}+${b}`,
];

test("a rewriting that keeps a value is paid", () => {
  const property = fc.property(positive, positive, fc.constantFrom(...KEEPING), (a, b, rewrite) => {
    expect(verdictOf(rewrite(a, b), a), rewrite(a, b)).toMatchObject({ score: 1 });
  });
  fc.assert(property, SEEDED);
});

test("a rewriting that changes a value is not paid", () => {
  const property = fc.property(positive, positive, fc.constantFrom(...CHANGING), (a, b, rewrite) => {
    expect(verdictOf(rewrite(a, b), a).score, rewrite(a, b)).toBe(0);
  });
  fc.assert(property, SEEDED);
});

test("no notation around a sum makes the grader work it out", () => {
  const around =
    String.raw`10_{#} 1_{#} #_{10} (#) {#} -# #^\circ #\% 100(#)\% \frac{#}{1} 1\frac{#}{1} 0\frac{#}{1} #:1 x=#
    #=x \{#\} [#] |#| #\text{cm} #^T #^{1} #\times10^{0} 1\times10^{#} #\approx# #,# \pm# f(#) x_{#} \overline{#}
    \begin{pmatrix}#\end{pmatrix} (#,#) #\le{x}\le# x\in\{#\} #\text{million}`.split(/\s+/);
  const wrapped = (sum) =>
    fc
      .array(fc.constantFrom(...around), { maxLength: 3 })
      .map((all) => all.reduce((inner, outer) => outer.replaceAll("#", inner), sum));
  const property = fc.property(
    wrapped("57+85"),
    fc.constantFrom("142", "142\\%", "142^\\circ"),
    (answer, expected) => {
      expect(verdictOf(answer, expected, "finished").score, answer).toBe(0);
    },
  );
  fc.assert(property, { ...SEEDED, numRuns: 3000 });
});

test("an inequality is an interval only when both ends are of the same kind", () => {
  const end = fc.boolean();
  const property = fc.property(fc.integer(), fc.nat(), end, end, end, end, (low, width, a, b, c, d) => {
    const high = low + width + 1;
    const interval = `${a ? "[" : "("}${low},${high}${b ? "]" : ")"}`;
    const inequality = `${low} ${c ? "\\le" : "<"} x ${d ? "\\le" : "<"} ${high}`;
    expect(verdictOf(inequality, interval, "finished").score).toBe(Number(a === c && b === d));
  });
  fc.assert(property, SEEDED);
});

test("any text gets a verdict, as an answer and as an expected answer", () => {
  const pieces =
    String.raw`0 1 25 .5 x y n i e f( ( ) [ ] { } \{ \} ^ _ ! + - / * , ; : = < \le \ne \approx \in \pm \mp | \% °
    \frac \sqrt \binom \sin \log \gcd \max \pi \infty \cup \setminus \lfloor \rfloor \overline \sum_{k=1}^ \text{ or cm Total ℝ
    \begin{pmatrix} \end{pmatrix} & \\ $ é 或 ² ½ (1,2) x<1 \{1\}`.split(/\s+/);
  const text = fc.oneof(
    {
      weight: 9,
      arbitrary: fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((parts) => parts.join(" ")),
    },
    { weight: 1, arbitrary: fc.string({ unit: "binary" }) },
  );
  const usual = fc.constantFrom("7", "x+1", "1,2", "(0,1]", "x<1", "a=1,b=2", "y=2x", "5^\\circ", "52_8");
  const property = fc.property(text, usual, fc.constantFrom("any", "finished"), (odd, other, form) => {
    expect([0, 1]).toContain(verdictOf(odd, other, form).score);
    expect([0, 1]).toContain(verdictOf(other, odd, form).score);
  });
  fc.assert(property, { ...SEEDED, numRuns: 3000 });
});

test.each([
  ["a tower of powers", "9^{9^{9^9}}"],
  ["10,000 nested braces", `${"{".repeat(10_000)}1${"}".repeat(10_000)}`],
  ["400 nested brackets", `${"(".repeat(400)}1${")".repeat(400)}`],
  ["a row of functions", `${"\\sin".repeat(200)} 1`],
  ["a huge factorial", "(10^9)!"],
  ["a long sum", "\\sum_{k=1}^{10^{12}} k"],
  ["a huge exponential", "e^{e^{e^{9}}}"],
  ["many signs", "\\pm 1".repeat(30)],
  ["a macro that calls itself", "\\def\\a{\\a\\a}\\a"],
])("%s is refused as past the bounds", (_name, answer) => {
  expect(verdictOf(answer, "\\sqrt2")).toMatchObject({ score: 0, kind: "unreadable" });
});
