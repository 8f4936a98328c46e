// A formula may be followed by the range of its letters: "for all real x", ", k ∈ ℤ" or "(x > 0)". That holds no
// number but a bound of 0 or 1, and so no second answer.

const { raw } = String;

const BOUND = raw`(?:>|≥|\\geq?) ?[01](?![\d.])`;
const NUMBERS = raw`(?:ℝ|\\mathbb(?:\{[ZNQ]\}| [ZNQ]))(?:[_^](?:[+*]|\{(?:[+*]|${BOUND})\}))?`;
const MEMBER = raw`[a-zA-Z] ?\\in ?${NUMBERS}`;
const PHRASE = raw`(?:\\mathrm\{,? ?)?(?:for (?:all|any|every|some)\b|where\b|\\forall)(?:[^\d=]|${BOUND})*?`;
const LEAD = raw`(?:,|,? ?\\mathrm\{,? ?(?:for|where) ?\}) ?`;
/** The end of the text, or of one function among several. */
const END = raw`(?=$| ?(?:[,;]|[,;]? ?\\mathrm\{,? ?(?:or|and) ?\}) ?[a-z]\([a-z]\) ?=)`;

const RANGE = new RegExp(raw`(?:,? ?(?:\( ?)?${PHRASE}|${LEAD}${MEMBER}|,? ?\( ?${MEMBER} ?\))${END}`, "g");
const DOMAIN = new RegExp(raw`(?:${LEAD}([a-z]) ?${BOUND}|,? ?\( ?([a-z]) ?${BOUND} ?\))${END}`, "g");
const FUNCTION = /^[a-z]\(([a-z])\) ?=/;
const INEQUALITY = /[<>≤≥]|\\[lg]e/;

/**
 * Ranges stay if they name other numbers than those of `expected`. A bare bound on a function's variable goes too,
 * unless `expected` has an inequality to compare it with.
 */
export function withoutRanges(latex: string, expected: string | undefined): string {
  const formula = latex.replace(RANGE, "");
  const [named, due] = formula === latex ? [] : [latex, expected ?? ""].map(numbersNamed);
  if (named && due && named !== due) return latex;
  const variable = FUNCTION.exec(formula)?.[1];
  if (!variable || expected === undefined || INEQUALITY.test(expected.replace(RANGE, ""))) return formula;
  return formula.replace(DOMAIN, (bound, letter, bracketed) =>
    (letter ?? bracketed) === variable ? "" : bound,
  );
}

/** The set that the first range names, with the positive whole numbers under one name. */
function numbersNamed(latex: string): string | undefined {
  const set = new RegExp(NUMBERS).exec(latex.match(RANGE)?.[0] ?? "")?.[0].replace("\\mathbb", "");
  return set && (/N|Z.*[+>≥g]/.test(set) ? "N" : /[ZQℝ]/.exec(set)?.[0]);
}
