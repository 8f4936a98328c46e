// Reads arithmetic out of a question. A reading is whole or there is none: no word or sign of it is dropped.

/** A number without its sign, as a question writes it. */
export const FIGURE = String.raw`(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:e[+-]?\d+)?`;

export const withoutCommas = (figure: string): string => figure.replaceAll(",", "");

const OPERAND = `(-?${FIGURE}(?:/${FIGURE})?)`;

/** The calculator's spelling for each of a question's, in the order applied. */
const SPELLINGS: readonly (readonly [RegExp, string])[] = [
  [/\s+/g, " "],
  [/\$/g, ""],
  [/[−–]|\bminus\b/g, "-"],
  [/\bplus\b/g, "+"],
  [/[×·]|\\times|\\cdot|\b(?:times|multiplied by)\b/g, "*"],
  [/÷|\b(?:is )?divided by\b/g, "/"],
  [/\bto the power of\b/g, "^"],
  [/ squared\b/g, "^2"],
  [/ cubed\b/g, "^3"],
  [/ ?(?:\\%|per ?cent\b)/g, "%"],
  [new RegExp(`(?:the )?square root of ${OPERAND}`, "g"), "sqrt($1)"],
  [new RegExp(`(?:the )?reciprocal of ${OPERAND}`, "g"), "(1 / ($1))"],
  [/\|([^|]+)\|/g, "abs($1)"],
];

const ASKING =
  /^(?:what is|what's|how much is|compute|calculate|evaluate|simplify|work out|find)(?: the value of)?:? /;
/** A name that the calculator may know, or a number with an exponent. Any other letter is prose or an unknown. */
const NAMES = /\\?[a-z][a-z\d]* ?(?=[({])|\b(?:pi|e|mod)\b|(?<=\d)e(?=[+-]?\d)|(?<=%) of\b/g;
/** Before an operand, the sign means a remainder. */
const PERCENTAGE = new RegExp(`(${FIGURE}) ?%(?! ?-?[\\d.(])( of\\b)?`, "g");
const RAISED_BY_SHARE = new RegExp(`^([^%]*[^%(*/^+\\- ]) ?([+-]) ?(${FIGURE}) ?%$`);
/** A share of the sum so far, or else a plain hundredth: the question does not say which. */
const UNCLEAR_SHARE = new RegExp(`[\\d)] ?[+-] ?${FIGURE} ?%(?! ?(?:of\\b|-?[\\d.(]))`);

function respelled(text: string): string {
  return SPELLINGS.reduce((spelled, [from, to]) => spelled.replace(from, to), text.toLowerCase()).trim();
}

/** All of `text` as the calculator's input, if it is arithmetic and nothing else. */
function arithmetic(text: string): string | undefined {
  const spelled = text
    .replace(/(?<=[\d)%] ?)x(?= ?(?:-?[\d.(]))/g, "*")
    .replace(RAISED_BY_SHARE, "($1) * (1 $2 $3%)");
  if (!/\d/.test(spelled) || /[a-z=]/.test(spelled.replace(NAMES, ""))) return undefined;
  if (!RAISED_BY_SHARE.test(text) && UNCLEAR_SHARE.test(spelled)) return undefined;
  return spelled.replace(PERCENTAGE, (_, figure, of) => `(${figure} / 100)${of ? " *" : ""}`);
}

/** The expression whose value one of the question's sentences asks for, or that is all of one. */
export function readExpression(question: string): string | undefined {
  const readings = question
    .split(/(?<=[.?])\s+/)
    .map((sentence) => respelled(sentence).replace(/ ?=? ?[.?]?$/, ""))
    .filter((sentence) => ASKING.test(sentence) || /\d.*[^\d., ]|^\D+\d/.test(sentence))
    .flatMap((sentence) => arithmetic(sentence.replace(ASKING, "")) ?? []);
  return readings.length === 1 ? readings[0] : undefined;
}

/** All from the question's first figure to its last, if that is arithmetic. The words around it may ask for more. */
export function guessExpression(question: string): string | undefined {
  return arithmetic(/[-(]*\d.*[\d)]/.exec(respelled(question))?.[0] ?? "");
}

const SIDE = String.raw`((?:[-+*/^().\d ]|(?<![a-z])[a-z](?![a-z]))+?)`;
const EQUATION = new RegExp(
  `^(?:solve(?: for [a-z])?:? |if )?${SIDE}=${SIDE}(?:(?: for|[,.] (?:what is|find|solve for)) [a-z])?[.?]?$`,
);

/** The left side less the right, in Python and in `x`, of a question that is one equation in one unknown. */
export function readEquation(question: string): string | undefined {
  const text = respelled(question).replace(new RegExp(FIGURE, "g"), withoutCommas);
  const [, left, right] = EQUATION.exec(text) ?? [];
  const unknowns = new Set(text.match(/(?<![a-z])[a-z](?![a-z])/g));
  const difference = `(${left}) - (${right})`;
  if (!left || unknowns.size !== 1 || !/[a-z]/.test(difference)) return undefined;
  return difference
    .replace(/[a-z]/g, "x")
    .replaceAll("^", "**")
    .replace(/([\dx)]) ?(?=[x(])/g, "$1 * ");
}
