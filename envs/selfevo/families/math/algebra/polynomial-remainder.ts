import { levelled } from "../../levelled.js";
import { numberDraft } from "../../number-draft.js";
import { drawPolynomial, plus, polynomialText, times } from "./polynomials.js";

// A remainder is asked for because a product or a quotient would equal the question's own expression.
export const polynomialRemainder = levelled({
  name: "polynomial_remainder",
  task_type: "math",
  description: "Divide one polynomial by another, and give the remainder. Levels raise both degrees.",
  max_level: 40,
  retries_from: 2,
  shortcuts: {
    low_terms: "copy the dividend's lowest terms",
    dividend: "send the dividend back",
    one_off: "miss one coefficient by 1",
  },
  generate(random, level) {
    if (level === 0) {
      const [slope, added, x] = [random.int(1, 3), random.int(1, 20), random.int(1, 9)];
      const question = `If p(x) = ${polynomialText([BigInt(added), BigInt(slope)])}, what is p(${x})?`;
      return numberDraft(question, slope * x + added, [slope, added, x]);
    }
    const degree = 1 + Math.floor((level + 2) / 4);
    const divisor = [...drawPolynomial(random, degree - 1, 4 + level), 1n];
    const remainder = drawPolynomial(random, degree - 1, 30 + 5 * level);
    const dividend = plus(times(drawPolynomial(random, level, 4 + 3 * level), divisor), remainder);
    const [top, bottom] = [polynomialText(dividend), polynomialText(divisor)];
    return {
      question: `What is the remainder when ${top} is divided by ${bottom}? Give it as a polynomial in x, which may be a constant.`,
      expected: polynomialText(remainder),
      grader: { type: "math" },
      guesses: {
        low_terms: polynomialText(dividend.slice(0, degree)),
        dividend: top,
        one_off: polynomialText(plus(remainder, [1n])),
      },
    };
  },
});
