import { calculate, type Method } from "./method.js";

/** A story whose figures, in the order told, go into one expression for the calculator. */
function formula(fits: RegExp, expression: (...figures: string[]) => string): Method {
  return {
    fits,
    solve: (question) =>
      calculate(expression(...(question.match(/\d+/g) ?? [])), "The story is one formula."),
  };
}

export const FORMULAS: readonly Method[] = [
  formula(/rectangle is \d+ wide and \d+ long\. What is its area/, (a, b) => `${a} * ${b}`),
  formula(/are \d+ \w+ and \d+ \w+\. In how many ways can you pick one \w+ and one/, (a, b) => `${a} * ${b}`),
  formula(/\d+ jobs, one after another\. Each takes \d+/, (jobs, each) => `${jobs} * ${each}`),
  formula(/has \d+ \w+\. You (take out|win by leaving exactly) \d+/, (all, part) => `${all} - ${part}`),
  formula(/is \d+ km from \w+ to \w+, and \d+ km from/, (a, b) => `${a} + ${b}`),
  formula(/adds \d+ litres every minute\. How many minutes/, (rate, litres) => `${litres} / ${rate}`),
  formula(
    /\d+ red and \d+ blue \w+\. What is the probability of drawing a red/,
    (a, b) => `${a} / (${a} + ${b})`,
  ),
  formula(/worth \d+, \d+ and \d+\. You can take two/, (...worth) => `sum(${worth}) - min(${worth})`),
  formula(/^1 \w+ = \d+ \w+\. How many \w+ are \d+/, (_, each, amount) => `${each} * ${amount}`),
  formula(/^What is the reciprocal of \d+/, (a) => `1 / ${a}`),
  formula(/^What is \\sqrt\{\d+\} \+ \d+\?/, (a, b) => `sqrt(${a}) + ${b}`),
  formula(/smallest whole number x with x \+ \d+ > \d+/, (a, b) => `${b} - ${a} + 1`),
  formula(/^The numbers (\d+, ){3}\d+ go up in equal steps/, (a, b, _, last) => `${last} + ${b} - ${a}`),
];
