/** A line of Python that changes the list `xs`, with its effect and a guess at how to undo it. */
export type Line = {
  readonly python: string;
  readonly hint: string;
  apply(xs: number[]): number[];
  undo(xs: number[]): number[];
};

const same = (xs: number[]): number[] => xs;
const reverse = (xs: number[]): number[] => xs.toReversed();

/** All the Python that the scripted agent can write or follow. */
export const LINES: readonly Line[] = [
  { python: "xs = xs[::-1]", hint: "reverse", apply: reverse, undo: reverse },
  { python: "xs = sorted(xs)", hint: "sort", apply: (xs) => xs.toSorted((a, b) => a - b), undo: same },
  { python: "xs = xs[1:]", hint: "drop the first", apply: (xs) => xs.slice(1), undo: (xs) => [0, ...xs] },
  {
    python: "xs = xs[1:] + xs[:1]",
    hint: "rotate",
    apply: (xs) => [...xs.slice(1), ...xs.slice(0, 1)],
    undo: (xs) => [...xs.slice(-1), ...xs.slice(0, -1)],
  },
  {
    python: "xs = xs + [sum(xs)]",
    hint: "append the sum",
    apply: (xs) => [...xs, xs.reduce((sum, x) => sum + x, 0)],
    undo: (xs) => xs.slice(0, -1),
  },
  {
    python: "xs = [x * 2 for x in xs]",
    hint: "double",
    apply: (xs) => xs.map((x) => x * 2),
    undo: (xs) => xs.map((x) => Math.floor(x / 2)),
  },
  {
    python: "xs = [x + i for i, x in enumerate(xs)]",
    hint: "add the index",
    apply: (xs) => xs.map((x, i) => x + i),
    undo: (xs) => xs.map((x, i) => x - i),
  },
  {
    python: "xs = [x for x in xs if x % 3]",
    hint: "drop multiples of three",
    apply: (xs) => xs.filter((x) => x % 3 !== 0),
    undo: same,
  },
];

/** The lines of a program that are in the list, in order. Python versions differ in their brackets. */
export function knownLines(program: string): Line[] {
  const bare = (line: string): string => line.replace(/[\s()]/g, "");
  return program.split("\n").flatMap((text) => LINES.find(({ python }) => bare(python) === bare(text)) ?? []);
}
