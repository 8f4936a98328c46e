// What an answer is parsed into.

/** The operators whose value is one number. */
type Scalar =
  | "number" // `text` is a decimal numeral
  | "name" // a variable, or one of `CONSTANTS`
  | "add"
  | "negate"
  | "multiply"
  | "divide"
  | "power"
  | "function" // `text` names a function that we can evaluate
  | "unknown" // `text` names one that we cannot, such as f
  | "series" // `text` is sum or prod; index, first, last, term
  | "mixed" // whole part, fraction
  | "repeating" // `text` is the repeated digits; the decimal before them
  | "based" // `text` is the digits; the base
  | "degrees"
  | "percent"
  | "ratio"
  | "signs"; // `text` is ± or ∓

type Structure =
  | "unit" // `text` is the unit
  | "words" // a label in words
  | "relation" // `text` is the signs between the sides, joined by spaces
  | "list" // `text` is what joins the items: or, and, or a comma
  | "brackets" // a tuple or an interval; `text` is its two brackets
  | "set"
  | "builder" // variable, condition
  | "combine" // `text` is ∪, ∩ or ∖
  | "matrix"; // `text` is the number of columns

export type Tree = { readonly op: Scalar | Structure; readonly text: string; readonly args: readonly Tree[] };

/** Text that is not one value. The message is fit to show to a policy. */
export class Unreadable extends Error {}

export const CONSTANTS = new Set(["π", "e", "i", "∞", "ℝ"]);
const STRUCTURES = new Set("unit words relation list brackets set builder combine matrix".split(" "));

export function tree(op: Tree["op"], args: readonly Tree[], text = ""): Tree {
  return { op, text, args };
}

export function leaf(op: "number" | "name" | "words", text: string): Tree {
  return { op, text, args: [] };
}

/** An argument that the operator is known to have. */
export function arg(node: Tree, index = 0): Tree {
  return node.args.at(index) as Tree;
}

export function withoutUnit(node: Tree): Tree {
  return node.op === "unit" ? arg(node) : node;
}

export function isScalar(node: Tree): boolean {
  return !STRUCTURES.has(node.op);
}

export function isVariable(node: Tree): boolean {
  return node.op === "name" && !CONSTANTS.has(node.text);
}

export function holds(node: Tree, test: (node: Tree) => boolean): boolean {
  return test(node) || node.args.some((inner) => holds(inner, test));
}

export function partsOf(node: Tree, parts: Tree[] = []): Tree[] {
  parts.push(node);
  for (const inner of node.args) partsOf(inner, parts);
  return parts;
}

export function variablesOf(...nodes: readonly Tree[]): Set<string> {
  return new Set(nodes.flatMap((node) => partsOf(node).filter(isVariable)).map(({ text }) => text));
}

export function renamed(node: Tree, names: ReadonlyMap<string, string>): Tree {
  if (node.op === "name") return leaf("name", names.get(node.text) ?? node.text);
  return { ...node, args: node.args.map((inner) => renamed(inner, names)) };
}

const spellings = new WeakMap<Tree, string>();

/** The same for two trees that differ only in the order of terms and factors, a zero term or a factor of one. */
export function spelling(node: Tree): string {
  const known = spellings.get(node) ?? spell(node);
  spellings.set(node, known);
  return known;
}

function spell(node: Tree): string {
  if (node.op === "number" || node.op === "name") return node.text;
  if (node.op === "add") return joined("add", termsOf(node).map(spelling), "0");
  if (node.op === "multiply" || node.op === "negate" || node.op === "divide") {
    const factors = factorsOf(node);
    const unsigned = factors.filter((factor) => factor !== "-");
    return ((factors.length - unsigned.length) % 2 === 1 ? "-" : "") + joined("multiply", unsigned, "1");
  }
  return `${node.op}<${node.text}>(${node.args.map(spelling).join(" ")})`;
}

function joined(op: string, parts: readonly string[], neutral: string): string {
  const kept = parts.filter((part) => part !== neutral && part !== `-${neutral}`).sort();
  return kept.length > 1 ? `${op}(${kept.join(" ")})` : (kept[0] ?? neutral);
}

export function termsOf(node: Tree): Tree[] {
  return node.op === "add" ? node.args.flatMap(termsOf) : [node];
}

/** Each factor's spelling, with "-" for a sign and `over(…)` for a divisor. */
export function factorsOf(node: Tree): string[] {
  if (node.op === "multiply") return node.args.flatMap(factorsOf);
  if (node.op === "negate") return ["-", ...factorsOf(arg(node))];
  const last = spelling(node.op === "divide" ? arg(node, 1) : node);
  const [sign, rest] = last.startsWith("-") ? [["-"], last.slice(1)] : [[], last];
  if (node.op !== "divide") return [...sign, rest];
  return [...sign, ...factorsOf(arg(node)), rest === "1" ? rest : `over(${rest})`];
}
