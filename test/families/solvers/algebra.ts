import Fraction from "fraction.js";
import { numbersIn, solveRows, upTo } from "./exact.js";

/** Each term of a sum, as its coefficient and what follows that. */
function termsOf(text) {
  return text
    .replaceAll(" ", "")
    .match(/[+-]?[^+-]+/g)
    .map((term) => {
      const [, sign, digits, symbol] = /([+-]?)(\d*)(.*)/.exec(term);
      return [BigInt(sign + (digits || 1)), symbol];
    });
}

function readPolynomial(text) {
  const coefficients = [];
  for (const [times, symbol] of termsOf(text)) coefficients[symbol ? (numbersIn(symbol)[0] ?? 1) : 0] = times;
  return Array.from(coefficients, (times) => times ?? 0n);
}

/** Lowest power first, unlike the generators, so that the grader has to compare values. */
const written = (coefficients) =>
  coefficients
    .flatMap((times, power) => (times === 0n ? [] : [power === 0 ? times : `${times}x^{${power}}`]))
    .join("+")
    .replaceAll("+-", "-");

const valueAt = (coefficients, x) => coefficients.reduceRight((value, times) => value * x + times, 0n);

function linearEquations(question) {
  const equations = question.replace(/^If |, what.*/g, "").match(/.* = .*/g);
  const rows = equations.map((equation) => {
    const [left, right] = equation.split(" = ");
    const terms = termsOf(left);
    const constant = terms.find(([, symbol]) => !symbol)?.[0] ?? 0n;
    return [...terms.filter(([, symbol]) => symbol).map(([times]) => times), BigInt(right) - constant];
  });
  return solveRows(rows, rows.length).join(",");
}

function polynomialRemainder(question) {
  const value = /= (.*), what is p\((\d+)/.exec(question);
  if (value) return valueAt(readPolynomial(value[1]), BigInt(value[2]));
  const [rest, divisor] = /when (.*) is divided by (.*)\?/.exec(question).slice(1).map(readPolynomial);
  while (rest.length >= divisor.length) {
    const [times, shift] = [rest.at(-1), rest.length - divisor.length];
    for (const [power, coefficient] of divisor.entries()) rest[power + shift] -= times * coefficient;
    rest.pop();
  }
  return written(rest);
}

function derivative(question) {
  const [, factor, exponent = "0", order = 1] =
    /derivative of ([^o]*)\?/.exec(question) ??
    /= \((.*)\) e\^\{(.*?)\}\. Its derivative of order (\d+)/.exec(question);
  let q = readPolynomial(factor);
  for (const _ of upTo(Number(order))) {
    const next = Array(q.length + 3).fill(0n);
    for (const [power, times] of q.entries()) {
      if (power > 0) next[power - 1] += BigInt(power) * times;
      for (const [inner, rate] of readPolynomial(exponent).entries()) {
        if (inner > 0) next[power + inner - 1] += BigInt(inner) * rate * times;
      }
    }
    q = next;
  }
  return written(q);
}

function radicals(question) {
  if (!question.startsWith("Write")) return Math.sqrt(numbersIn(question)[0]) + numbersIn(question)[1];
  const [, text, d] = /Write (.*) as a \+ b\\sqrt\{(\d+)/.exec(question);
  function read(factor) {
    const [[a], [times, root]] = termsOf(factor.replace(/^\(|^\\sqrt\{|[)}]$/g, ""));
    const [p, q] = [Number(a), Number(times) * Math.sqrt(numbersIn(root)[0] / d)];
    if (factor.startsWith("(")) return [p, q];
    // The roots of the number and of its conjugate give the two parts, up to the conjugate's sign.
    const [own, other] = [Math.sqrt(p + q * Math.sqrt(d)), Math.sqrt(p - q * Math.sqrt(d))];
    return [other, -other]
      .map((conjugate) => [(own + conjugate) / 2, (own - conjugate) / 2 / Math.sqrt(d)].map(Math.round))
      .find(([x, y]) => x * x + y * y * d === p && 2 * x * y === q && x + y * Math.sqrt(d) > 0);
  }
  const productOf = (part = "") =>
    (part.match(/\(.*?\)|\\sqrt\{\d+ .*?\}\}/g) ?? [])
      .map((factor) => read(factor).map(BigInt))
      .reduce(([a, b], [x, y]) => [a * x + b * y * BigInt(d), a * y + b * x], [1n, 0n]);
  const [top, bottom] = text.split("}{");
  const [[a, b], [x, y]] = [productOf(top), productOf(bottom)];
  const rows = [
    [x, y * BigInt(d), a],
    [y, x, b],
  ];
  return solveRows(rows, 2)
    .map(([part]) => part.toFraction())
    .join(", ");
}

function matrixInverse(question) {
  if (question.includes("reciprocal")) return new Fraction(1, numbersIn(question)[0]).toLatex();
  const rows = question.split("\\\\").map(numbersIn);
  const wide = rows.map((row, index) => [...row, ...rows.map((_, column) => Number(column === index))]);
  const body = solveRows(wide, rows.length).map((row) => row.join("&"));
  return `\\begin{pmatrix}${body.join("\\\\")}\\end{pmatrix}`;
}

/** Tries each whole number, and a point between each two. */
function inequality(question) {
  if (question.includes("smallest")) return numbersIn(question)[1] - numbersIn(question)[0] + 1;
  const [, text, sign] = /is (.*) (\S+) 0\?/.exec(question);
  const [top, bottom = []] = text
    .replace(/^\\frac\{(.*)\}$/, "$1")
    .split("}{")
    .map((part) => part.match(/[^()]+/g).map(readPolynomial));
  const signAt = (factors, halves) =>
    factors.reduce((sofar, factor) => {
      const doubled = factor.map((times, power) => times << BigInt(factor.length - power));
      return sofar * Math.sign(Number(valueAt(doubled, BigInt(halves))));
    }, 1);
  function holds(halves) {
    const value = signAt(top, halves) / signAt(bottom, halves);
    return (
      Number.isFinite(value) &&
      { ">": value > 0, "<": value < 0, "\\ge": value >= 0, "\\le": value <= 0 }[sign]
    );
  }
  const FAR = 200;
  let answer = holds(-FAR) ? "(-\\infty," : "";
  for (let halves = -FAR; halves < FAR; halves++) {
    if (holds(halves) === holds(halves + 1)) continue;
    const [isWhole, end] = [halves % 2 === 0, Math.ceil(halves / 2)];
    if (holds(halves)) answer += `${end}${isWhole ? "]" : ")"}`;
    else answer += `${answer && "\\cup"}${isWhole ? "(" : "["}${end},`;
  }
  return holds(FAR) ? `${answer}\\infty)` : answer;
}

export const ALGEBRA_SOLVERS = {
  linear_equations: linearEquations,
  polynomial_remainder: polynomialRemainder,
  derivative,
  radicals,
  matrix_inverse: matrixInverse,
  inequality,
};
