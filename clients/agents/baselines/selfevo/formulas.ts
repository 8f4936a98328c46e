import { FIGURE, withoutCommas } from "./expression.js";
import { calculate, type Method } from "./method.js";

/** A story whose figures, in the order told, go into one expression. In `wording`, `\d+` stands for any figure. */
function formula(wording: RegExp, expression: (...figures: string[]) => string): Method {
  const figuresOf = (question: string): string[] =>
    (question.match(new RegExp(FIGURE, "g")) ?? []).map(withoutCommas);
  return {
    fits: new RegExp(wording.source.replaceAll("\\d+", FIGURE)),
    solve: (question) => calculate(expression(...figuresOf(question)), "The story is one formula."),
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
  formula(/smallest whole number x with x \+ \d+ > \d+/, (a, b) => `floor(${b} - ${a}) + 1`),
  formula(/^The numbers (\d+, ){3}\d+ go up in equal steps/, (a, b, _, last) => `${last} + ${b} - ${a}`),
];
