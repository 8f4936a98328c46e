// The first stage: Markdown, Unicode and plain-text notation become plain LaTeX.

const SUPERSCRIPTS = /[⁰¹²³⁴-⁹⁺⁻ⁿ]+/g;
const SUBSCRIPTS = /[₀-₉ₙ]+/g;

/** Most answers are of this kind, which no rewrite touches. */
const ALREADY_PLAIN = /^(?:[\d{}+-]|\\(?:frac|sqrt)\{|\\pi|(?<=[\d}]) [+-] (?=[\d\\])|\.(?=\d))+$/;

const inWords = (phrases: string): RegExp =>
  new RegExp(String.raw`^ ?(?:\\mathrm\{ ?)?(?:${phrases})\.?(?: ?\})?\.? ?$`, "i");
const NO_NUMBERS = inWords(
  "(?:there (?:is|are) )?no (?:real )?(?:solutions?|roots?)(?: exists?)?|(?:the )?empty set|无解",
);
const ALL_NUMBERS = inWords(
  "(?:all|any|every) real(?:s| numbers?| values?(?: of [a-z])?| \\}? ?[a-z])|全体实数",
);

/** Applied in order. */
const REWRITES: readonly (readonly [RegExp, string])[] = [
  // Data sets that were escaped once too often, or once too seldom.
  [/(?<!\\)\\\\(?=frac|sqrt|text|left|right|big|boxed|infty|pi\b)/g, "\\"],
  [/\f(?=rac)/g, "\\f"],
  [/\t(?=ext|imes)/g, "\\t"],
  // Wrappers and spacing.
  [/(?<!\\)\\[()[\]]|\\?\$|`|\\(?:displaystyle|textstyle|limits|therefore)/g, " "],
  [/\\(?:[lL]arge|[hH]uge)(?![a-z])|\\(?:(?:text)?color|hspace)\{[\w.]*\}/g, " "],
  [/(?<![\w)}])\*\*([^*]+)\*\*(?![\w(])/g, " $1 "],
  [/^\s*([*_]{1,2})([^*_]+)\1/, "$2"],
  [/\\(?:left|right)\.|\\(?:left|right|middle|[bB]igg?[lr]?)(?![a-z])/g, ""],
  [/(?<=\d)(?:\{,\}|,\\! ?|\\,)(?=\d{3}(?!\d))/g, ""],
  [/(?<=\d)\{,\}(?=\d)/g, "."],
  [/(?<!\\)\\(?:[,;:! ]|q?quad)|(?<!~)~(?!~)|\s/g, " "],
  [/ {2,}/g, " "],
  [/\\(?:text(?:bf|it|rm|sf|tt|normal)?|mbox|operatorname|math(?:rm|sf|tt)) ?(?=\{)/g, "\\mathrm"],
  [/\\(?:boxed|fbox|mathbf|mathit|boldsymbol|bm|underline)(?![a-zA-Z])/g, ""],
  [/\\(?:[dtc]|nice)(frac|binom)/g, "\\$1"],
  [/\{(?:small)?([pb]?matrix)\*?\}(?:\[[lcr]\])?/g, "{$1}"],
  [/<sup>([^<]*)<\/sup>/g, "^{$1}"],
  [/<sub>([^<]*)<\/sub>/g, "_{$1}"],
  // A system of equations is a list of them. A function in pieces has an `&` before its conditions, and stays.
  [/&(?= ?=)/g, ""],
  [/^ ?\\begin\{(cases|aligned)\}([^&]*)\\end\{\1\}/, "$2"],
  // The two sets that have a name in words.
  [NO_NUMBERS, "\\emptyset"],
  [ALL_NUMBERS, "ℝ"],
  // A derivative as a label.
  [/^ ?(?:\\frac\{d([a-zA-Z])\}\{d[a-z]\}|d([a-zA-Z]) ?\/ ?d[a-z]) ?(?==)/, "$1$2'"],
  // One spelling for each sign.
  [/[−–‐‑]/g, "-"],
  [/、/g, ","],
  [/\\colon|∶|\{:\}/g, ":"],
  [/\bm ?(?=\\angle|∠)/g, ""],
  [/(?<=^[fg]\([a-z]\) ?|[,}] ?[fg]\([a-z]\) ?)\\equiv(?!.*mod)/g, "="],
  [
    /(?:\\[pb]?mod ?(?:\{(\w+)\}|(\w+))|\( ?(?:mod|\\mathrm\{ ?mod ?\}|\\b?mod) ?(\w+) ?\))$/g,
    "\\pmod{$1$2$3}",
  ],
  [/\\overrightarrow/g, "\\vec"],
  [/(?<=\^\{?)\\(?:top|intercal)(?![a-z])/g, "T"],
  [/≡/g, "\\equiv "],
  [/(?:\{\})?\^ ?(?:°|\\circ|\{ ?(?:\\circ|o) ?\})|\\(?:text)?degree/g, "°"],
  [/\\?%/g, "\\%"],
  [/\*\*/g, "^"],
  [/<=/g, "≤"],
  [/>=/g, "≥"],
  [/(?<= )!=|(?<=^[a-z])!=|\\not ?=/g, "≠"],
  [/\+\/-/g, "±"],
  [/(?<=[)\]]) ?U ?(?=[([])/g, "∪"],
  [/\((\d+)\)(?=_)/g, "$1"],
  [/(?<=^\d+) ?(?:\\mathrm\{ ?)?\(?(?:in )?base (\d+)\)?\}?$/g, "_{$1}"],
  [/(?<=\d) ?x ?(?=10\^)/g, "×"],
  [/(?<![\\a-z])log(\d+)(?=\()/g, "\\log_{$1}"],
  // Repeating decimals.
  [/\\dot ?\{?(\d)\}?(?:(\d*)\\dot ?\{?(\d)\}?)?(?=$| )/g, "\\overline{$1$2$3}"],
  [/(?<=^-?\d*\.\d{0,6})(\d{1,6}?)\1{2,}(?:\.\.\.|\\[lc]?dots)$/g, "\\overline{$1}"],
  // The full stop of a short unit.
  [/(?<=\b(?:sq|cu|ft|in|cm|km|kg|lbs?|oz|min|sec|hrs?))\./g, ""],
  [/\\mathbb ?(?:\{R\}|R)/g, "ℝ"],
  [/√|(?<![\\a-z])sqrt/g, "\\sqrt"],
  [/∛|(?<![\\a-z])cbrt/g, "\\sqrt[3]"],
  [/(?<![\w.])(\d+(?:\.\d+)?)[eE]\+?(-?\d+)(?![\w.^])/g, "$1×10^{$2}"],
  [/(?<=1)st\b|(?<=2)nd\b|(?<=3)rd\b|(?<=\d)(?:th\b|\^\{(?:\\mathrm\{)?(?:st|nd|rd|th)\}\}?)/g, ""],
  // TeX takes one character where plain text means the whole number.
  [/(\^|(?<!log)_|\\sqrt(?:\[\d\])?) ?(-?\d+(?:\.\d+)?|-[a-z])/g, "$1{$2}"],
  [/(\\sqrt(?:\[\d\])?)(?=[a-zA-Z])/g, "$1 "],
];

export function plainLatex(text: string): string {
  if (ALREADY_PLAIN.test(text)) return text;
  let latex = /^[ -~]*$/.test(text) ? text : withoutLookalikes(text);
  for (const [pattern, replacement] of REWRITES) latex = latex.replace(pattern, replacement);
  return bracedArguments(latex.trim().replace(/(?<!\.) ?[.。]$/, ""));
}

/** NFKC would turn 2³ into 23 and 1½ into 11⁄2, so those go first. */
function withoutLookalikes(text: string): string {
  return text
    .replace(SUPERSCRIPTS, "^{$&}")
    .replace(SUBSCRIPTS, "_{$&}")
    .replace(/[¼-¾⅐-⅞]/g, (fraction) => `\\frac{${fraction.normalize("NFKC").replace("⁄", "}{")}}`)
    .replace(/ℝ/g, "\\mathbb{R}")
    .replace(/[º˚]/g, "°")
    .replace(/[\u200B-\u200D\u2060\uFEFF]/g, "")
    .normalize("NFKC")
    .replace(/⁄/g, "/");
}

/** `2^(n+1)` and `sqrt(2)` take all that their brackets hold. */
function bracedArguments(latex: string): string {
  const closers: string[] = [];
  return latex.replace(/(\^|\\sqrt(?:\[\d\])?)? ?\(|\)/g, (bracket, operator?: string) => {
    if (bracket === ")") return closers.pop() ?? ")";
    closers.push(operator ? "}" : ")");
    return operator ? `${operator}{` : bracket;
  });
}

/** For comparing as text. Every sign and bracket stays, and so does a space between two digits. */
export function textKey(latex: string): string {
  const key = latex
    .replace(/\\mathrm\{([^{}]*)\}/g, " $1 ")
    .replace(/([_^])\{(\w)\}(?!\d)/g, "$1$2")
    .replace(/, ?(?=&)|(?<=\\[lgn]e)q(?:slant)?/g, "")
    .replace(/ +/g, " ")
    .replace(/(?<!\d) | (?!\d)/g, "")
    .replace(/^\{([^{},]*)\}$|\.$/, "$1");
  return key.replace(/(?<![\\\p{L}])\p{Lu}(?=\p{Ll}{2})/gu, (capital) => capital.toLowerCase());
}
