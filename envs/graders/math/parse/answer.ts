// A parsed text as a row of values, each apart from its label.

import {
  arg,
  holds,
  isScalar,
  isVariable,
  partsOf,
  spelling,
  type Tree,
  tree,
  Unreadable,
  variablesOf,
} from "../tree.js";

export type Item = {
  readonly value: Tree;
  /** The `x` of `x = 3`, or the `Total` of `Total: 3`. */
  readonly label?: Tree;
  /** The item as an equation or whatever else it is, with its label. */
  readonly written: Tree;
  /** The other sides of a chain such as `6 · 7 = 42`, and the rounding in `1/3 ≈ 0.33`. */
  readonly steps?: readonly Tree[];
  readonly rounding?: Tree;
  /** The `y` and `z` of `x = y = z = 1`. */
  readonly moreLabels?: readonly Tree[];
};

export type Answer = {
  /** The members of a bare list or of a set, or else one item. */
  readonly items: readonly Item[];
  readonly whole: Tree;
};

const MAX_SIGNS = 3;

/** A policy's label may be any formula with no number, such as `m + n`. In an expected answer that is an equation. */
export function answerOf(whole: Tree, isCandidate: boolean): Answer {
  const items = membersOf(whole).flatMap((member) => {
    const item = itemOf(member, isCandidate);
    if (item.value.op !== "set" || !item.label) return [item];
    return membersOf(item.value).map((value) => ({ ...item, value }));
  });
  return { whole, items: withTuplesApart(items) };
}

/** `1 ± 2` is two members. */
export function membersOf(node: Tree): Tree[] {
  return (node.op === "list" || node.op === "set" ? node.args : [node]).flatMap(withEachSign);
}

/** Signs are free of each other, unless a ∓ ties them together. */
function withEachSign(node: Tree): Tree[] {
  const signs = signsIn(node);
  if (signs.length === 0) return [node];
  const tied = signs.some(({ text }) => text === "∓");
  if (!tied && signs.length > MAX_SIGNS) throw new Unreadable("The answer holds too many ± signs to check.");
  return Array.from({ length: tied ? 2 : 2 ** signs.length }, (_, choice) => {
    const chosen = (part: Tree): Tree => {
      if (part.op === "set") return part;
      if (part.op !== "signs") return { ...part, args: part.args.map(chosen) };
      const isMinus = tied ? (choice === 1) === (part.text === "±") : (choice >> signs.indexOf(part)) & 1;
      return isMinus ? opposite(chosen(arg(part))) : chosen(arg(part));
    };
    return chosen(node);
  });
}

function opposite(node: Tree): Tree {
  if (node.op === "negate") return arg(node);
  const isVector = node.op === "matrix" || (node.op === "brackets" && node.text === "()");
  return isVector ? { ...node, args: node.args.map(opposite) } : tree("negate", [node]);
}

function signsIn(node: Tree): Tree[] {
  if (node.op === "set") return [];
  return [...(node.op === "signs" ? [node] : []), ...node.args.flatMap(signsIn)];
}

function itemOf(written: Tree, isCandidate: boolean): Item {
  const bare = { value: written, written };
  if (written.op !== "relation") return bare;
  const first = arg(written);
  if (written.text === "=" && isVariable(arg(written, 1)) && !holds(first, isVariable)) {
    return itemOf(tree("relation", written.args.toReversed(), "="), isCandidate);
  }
  if (written.text === "∈") {
    return first.op === "name" || first.op === "brackets"
      ? { label: first, value: arg(written, 1), written }
      : bare;
  }
  if (!/^(?:= )*[=≈]$/.test(written.text)) return bare;
  const label = isLabel(first, isCandidate) ? first : undefined;
  const sides = written.args.slice(label ? 1 : 0);
  const rounding = written.text.endsWith("≈") && sides.length > 1 ? sides.pop() : undefined;
  const value = sides.pop() as Tree;
  if (!label) return holds(written, isVariable) ? bare : { value, written, steps: sides, rounding };
  const own = label.op === "unknown" || label.op === "brackets" ? [] : [...variablesOf(label)];
  if (own.some((name) => variablesOf(value).has(name))) return bare;
  // In `a = b = 2` the middle is one more label.
  const steps = sides.filter((side) => !isLabel(side, true));
  const moreLabels = sides.filter(isVariable);
  return { label, value, steps, rounding, moreLabels, written: tree("relation", [label, value], "=") };
}

/** `x = y = 1` as `x = 1, y = 1`. */
export function withEachLabel({ whole, items }: Answer): Answer {
  const apart = items.flatMap(({ moreLabels = [], ...item }) => [
    item,
    ...moreLabels.map((label) => ({ ...item, label, written: tree("relation", [label, item.value], "=") })),
  ]);
  return { whole, items: apart };
}

function isLabel(node: Tree, mayBeFormula: boolean): boolean {
  if (node.op === "words" || node.op === "unknown") return true;
  if (node.op === "name") return isVariable(node) || node.text === "e" || node.text === "i";
  if (node.op === "brackets" || node.op === "ratio") return node.args.every((inner) => isLabel(inner, false));
  if (node.op === "multiply" && node.args.every(({ op, text }) => op === "name" && /^[A-Z∠]/.test(text)))
    return true;
  return (
    mayBeFormula &&
    isScalar(node) &&
    holds(node, isVariable) &&
    !partsOf(node).some(({ op }) => op === "number")
  );
}

/** `(x, y) = (1, 2), (3, 4)` says `x = 1, y = 2, x = 3, y = 4`. */
function withTuplesApart(items: readonly Item[]): readonly Item[] {
  const names = items[0]?.label;
  if (names?.op !== "brackets") return items;
  const fits = ({ label = names, value }: Item): boolean =>
    spelling(label) === spelling(names) && value.text === "()" && value.args.length === names.args.length;
  if (!items.every(fits)) return items;
  return items.flatMap((item) =>
    item.value.args.map((value, place) => {
      const label = arg(names, place);
      return { label, value, written: tree("relation", [label, value], "=") };
    }),
  );
}
