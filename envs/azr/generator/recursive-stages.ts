import { charTest, mark } from "./phrases.js";
import { type Stage, stage } from "./stage.js";

/** Steps that call a recursive function. */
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
    };
  }),
  stage("unwind", "text", "text", (context) => {
    const { x, y } = context;
    const test = charTest(context);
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
    };
  }),
  stage("common factors", "numbers", "numbers", ({ x, y, random }) => {
    const other = 6 * random.int(2, 12);
    return {
      helper: ["def common(a, b):", "    return a if b == 0 else common(b, a % b)"],
      code: [`${y} = [n + common(${other}, abs(n)) for n in ${x}]`],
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
    };
  }),
];
