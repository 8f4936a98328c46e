import { charTest, mark } from "./phrases.js";
import { type Stage, stage } from "./stage.js";

/** Steps that call a recursive function. A helper gets `k`, where it needs it, as an argument. */
export const RECURSIVE_STAGES: readonly Stage[] = [
  stage("swap halves", "text", "text", ({ x, y, small }) => {
    const size = small();
    return {
      helper: [
        "def swap_halves(s, size):",
        "    if len(s) <= size:",
        "        return s",
        "    middle = len(s) // 2",
        "    return swap_halves(s[middle:], size) + swap_halves(s[:middle], size)",
      ],
      code: [`${y} = swap_halves(${x}, ${size})`],
      says: `Cut the string at half its length, rounded down, and swap the parts; do the same inside each part longer than ${size}.`,
    };
  }),
  stage("unwind", "text", "text", (context) => {
    const { x, y } = context;
    const [test, tested] = charTest(context);
    return {
      helper: [
        "def unwind(s):",
        "    if not s:",
        "        return ''",
        "    ch = s[0]",
        `    if ${test}:`,
        "        return ch + unwind(s[1:])",
        "    return unwind(s[1:]) + ch",
      ],
      code: [`${y} = unwind(${x})`],
      says: `Put first the characters that are ${tested}, in order, and then the others in reverse.`,
    };
  }),
  stage("nest", "words", "text", ({ x, y, random, small }) => {
    const [sign, count] = [mark(random), small()];
    return {
      helper: [
        "def nest(parts, size):",
        "    if not parts:",
        `        return ${sign}`,
        "    return parts[0][:size] + '(' + nest(parts[1:], size) + ')'",
      ],
      code: [`${y} = nest(${x}, ${count})`],
      says: `Write the first ${count} characters of the first word, then in round brackets the same for the rest; an empty rest is ${sign}.`,
    };
  }),
  stage("merge close", "numbers", "numbers", ({ x, y, small }) => {
    const gap = small();
    return {
      helper: [
        "def merge_close(row, gap):",
        "    if len(row) < 2:",
        "        return row",
        "    if abs(row[0] - row[1]) <= gap:",
        "        return [row[0] + row[1]] + merge_close(row[2:], gap)",
        "    return row[:1] + merge_close(row[1:], gap)",
      ],
      code: [`${y} = merge_close(${x}, ${gap})`],
      says: `From the left, replace two neighbours by their sum when they differ by at most ${gap}; a sum is not merged again.`,
    };
  }),
  stage("digit sums", "numbers", "numbers", ({ x, y, random }) => {
    const base = random.int(3, 10);
    return {
      helper: [
        "def digit_sum(n):",
        `    if n < ${base}:`,
        "        return n",
        `    return n % ${base} + digit_sum(n // ${base})`,
      ],
      code: [`${y} = [digit_sum(abs(n)) for n in ${x}]`],
      says: `Turn each number into the sum of the digits of its absolute value in base ${base}.`,
    };
  }),
  stage("common factors", "numbers", "numbers", ({ x, y, random }) => {
    const other = 6 * random.int(2, 12);
    return {
      helper: ["def common(a, b):", "    return a if b == 0 else common(b, a % b)"],
      code: [`${y} = [n + common(${other}, abs(n)) for n in ${x}]`],
      says: `Add to each number its greatest common divisor with ${other}.`,
    };
  }),
  stage("fold", "numbers", "number", ({ x, y, random, small }) => {
    const [factor, start] = [small(), random.int(0, 9)];
    return {
      helper: [
        "def fold(row, factor):",
        "    if not row:",
        `        return ${start}`,
        "    return row[0] * factor - fold(row[1:], factor)",
      ],
      code: [`${y} = fold(${x}, ${factor})`],
      says: `Fold the list: its value is its first number times ${factor} minus the value of the rest, and an empty list is ${start}.`,
    };
  }),
];
