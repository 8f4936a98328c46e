import { type Draft, levelled } from "../../levelled.js";
import { range } from "../../numbers.js";
import { drawPolynomial, type Polynomial, plus, polynomialText, times } from "./polynomials.js";

const EXPONENTIAL_LEVEL = 3;

const slopeOf = (polynomial: Polynomial): Polynomial =>
  polynomial.slice(1).map((coefficient, power) => coefficient * BigInt(power + 1));

function plain(polynomial: Polynomial): Draft<"unchanged" | "operator" | "one_off"> {
  const text = polynomialText(polynomial);
  return {
    question: `What is the derivative of ${text}?`,
    expected: polynomialText(slopeOf(polynomial)),
    grader: { type: "math" },
    guesses: { unchanged: text, operator: `\\frac{d}{dx}(${text})` },
  };
}

export const derivative = levelled({
  name: "derivative",
  task_type: "math",
  description: "Differentiate a polynomial, and then its product with an exponential, more and more times.",
  max_level: 40,
  shortcuts: {
    unchanged: "send the polynomial back",
    operator: "write d/dx before the function",
    no_product_rule: "differentiate only the exponential",
    one_off: "miss one coefficient by 1",
  },
  generate(random, level) {
    if (level === 0) return plain([...range(random.int(2, 5)).map(() => 0n), BigInt(random.int(1, 12))]);
    if (level < EXPONENTIAL_LEVEL) return plain(drawPolynomial(random, 2 * level, 9));
    const order = Math.floor((level + 1) / 4);
    const factor = drawPolynomial(random, 1 + Math.floor(level / 6), 6 + level);
    const exponent = drawPolynomial(random, level < 9 ? 1 : level < 25 ? 2 : 3, 3).with(0, 0n);
    const inner = slopeOf(exponent);
    const answer = range(order).reduce((q: Polynomial) => plus(slopeOf(q), times(inner, q)), factor);
    const [text, power] = [polynomialText(factor), `e^{${polynomialText(exponent)}}`];
    const operator = order === 1 ? "\\frac{d}{dx}" : `\\frac{d^{${order}}}{dx^{${order}}}`;
    return {
      question: `Let f(x) = (${text}) ${power}. Its derivative of order ${order} is q(x) ${power}. What is the polynomial q(x), expanded?`,
      expected: polynomialText(answer),
      grader: { type: "math" },
      guesses: {
        unchanged: text,
        operator: `\\frac{${operator}((${text}) ${power})}{${power}}`,
        no_product_rule: polynomialText(range(order).reduce((q: Polynomial) => times(inner, q), factor)),
        one_off: polynomialText(plus(answer, [1n])),
      },
    };
  },
});
