const PLAIN = /^[\w .,'!?:;%()=/+-]*$/;
const SYMBOLS = new Map(
  Object.entries({
    ...{
      times: "×",
      cdot: "×",
      div: "÷",
      pm: "±",
      mp: "±",
      sqrt: "√",
      pi: "π",
      infty: "∞",
      circ: "°",
      degree: "°",
    },
    ...{ approx: "≈", sim: "~", ne: "≠", neq: "≠", le: "≤", leq: "≤", ge: "≥", geq: "≥", lt: "<", gt: ">" },
    ...{ to: "→", rightarrow: "→", Rightarrow: "→", implies: "→", dots: "...", ldots: "...", cdots: "..." },
    ...{ euro: "€", pounds: "£", quad: " ", qquad: " ", left: "", right: "", displaystyle: "" },
  }),
);
const WRAPPER =
  /\\(?:text[a-z]{0,6}|math[a-z]{0,4}|mbox|fbox|boxed|bm|boldsymbol|underline|operatorname) ?\{([^{}]*)\}/g;
const FRACTION = /(\d ?)?\\[dtc]?frac ?(?:\{([^{}]*)\}|(\d)) ?(?:\{([^{}]*)\}|(\d))/g;
const MAX_NESTING = 4;
/** Stands for a dollar sign that is money while those that open and close mathematics are removed. */
const MONEY = "\uE000";

/** Rewrites LaTeX, Markdown, HTML and typographic forms as the plain text that they show. */
export function plainText(text: string): string {
  if (PLAIN.test(text) && !text.includes("_")) return text.replace(/ {2,}/g, " ").trim();
  return withoutMarkdown(withoutLatex(withPlainCharacters(text)))
    .replace(/\s+/g, " ")
    .trim();
}

function withPlainCharacters(text: string): string {
  return text
    .replace(/[⁰¹²³⁴-⁹⁻]+/g, "^$&")
    .replace(/(?<=\d)[¼-¾⅐-⅞]/g, " $&")
    .normalize("NFKC")
    .replace(/[٠-٩۰-۹]/g, (digit) => String(digit.charCodeAt(0) % 16))
    .replace(/[−‐‑‒]|–(?=\S)|(?<=^|\s)—(?=\d)/g, "-")
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”«»„]/g, '"')
    .replace(/[·⋅]/g, "×")
    .replaceAll("⁄", "/")
    .replace(/[\u200B-\u200D\u2060\u00AD\uFEFF✅✔✓]|\uFE0F/g, "");
}

function withoutLatex(text: string): string {
  let plain = text
    .replaceAll("\\$", MONEY)
    .replace(/\$\$|\\[()[\]]|\\(?:begin|end)\{[a-z*]{1,20}\}/g, "")
    .replace(/\$(?=\S)([^$]{0,200}[^\s$])\$(?!\d)/g, "$1")
    .replaceAll(MONEY, "$");
  if (!/[\\{]/.test(plain)) return plain;
  plain = plain
    .replaceAll("{,}", ",")
    .replace(/(?<=[A-Za-z])_\{(\w{1,20})\}/g, "_$1")
    .replaceAll("\\!", "")
    .replace(/\\[,;: \\]|&(?==)/g, " ")
    .replace(/(?<=\.\d{0,50})\\(?:overline|bar|dot)\{(\d+)\}/g, "($1)");
  for (let depth = 0; depth < MAX_NESTING; depth++) {
    plain = plain
      .replace(/\^\{([^{}]*)\}/g, (_, power: string) =>
        /^(?:-?\d+|\\circ)$/.test(power) ? `^${power}` : `^(${power})`,
      )
      .replace(/\\sqrt ?\{([^{}]*)\}/g, "√($1)")
      .replace(WRAPPER, "$1")
      .replace(FRACTION, (_, whole = "", a, shortA, b, shortB) => {
        const [above, below] = [a ?? shortA, b ?? shortB].map((part: string) =>
          /^-?[\w.,]+$/.test(part.trim()) ? part.trim() : `(${part})`,
        );
        return `${whole && `${whole.trim()} `}${above}/${below}`;
      });
  }
  return plain
    .replace(/\\([A-Za-z]+)/g, (_, name: string) => SYMBOLS.get(name) ?? ` ${name}`)
    .replace(/\\([%{}#&_])/g, "$1");
}

function withoutMarkdown(text: string): string {
  return (
    text
      .replace(/<\/?(?:b|i|u|p|em|br|strong|code|span|answer)>|<\|\w{1,20}\|>|<\/s>|```[a-z]*\n|`/g, "")
      // What is struck out is not said.
      .replace(/~~(?=\S)[^~]{1,200}~~/g, "")
      .replace(/^ ?(?:#{1,6}|>(?= [^\d-])) /, "")
      // A star between two operands multiplies; any other is emphasis.
      .replace(
        /(?<=[\w)%])\*\*?(?=[\w(]|[$.]{1,2}\d)|(?<=[\w)%] )\*\*?(?= [\w($.])|(\*+)/g,
        (star, emphasis) => (emphasis ? "" : star),
      )
      .replace(/(?<![\p{L}\d_])_{1,3}(?=[^\s_])|(?<=[^\s_])_{1,3}(?![\p{L}\d_])/gu, "")
  );
}
