import { mark, numberChange, numberTest } from "./phrases.js";
import { type Stage, stage } from "./stage.js";

/** Steps that read a list of whole numbers. */
export const NUMBER_STAGES: readonly Stage[] = [
  stage("keep numbers", "numbers", "numbers", (context) => {
    const { x, y } = context;
    const test = numberTest(context);
    return { code: [`${y} = [n for n in ${x} if ${test}]`] };
  }),
  stage("change numbers", "numbers", "numbers", (context) => {
    const { x, y } = context;
    const change = numberChange(context);
    return { code: [`${y} = [${change} for n in ${x}]`] };
  }),
  stage("change some numbers", "numbers", "numbers", (context) => {
    const { x, y } = context;
    const test = numberTest(context);
    const change = numberChange(context);
    return {
      code: [
        `${y} = []`,
        `for n in ${x}:`,
        `    if ${test}:`,
        `        ${y}.append(${change})`,
        "    else:",
        `        ${y}.append(n)`,
      ],
    };
  }),
  stage("running total", "numbers", "numbers", (context) => {
    const { x, y, random } = context;
    const test = numberTest(context);
    const start = random.int(0, 5);
    return {
      code: [
        `${y} = []`,
        `total = ${start}`,
        `for n in ${x}:`,
        `    total += n if ${test} else -1`,
        `    ${y}.append(total)`,
      ],
    };
  }),
  stage("neighbours", "numbers", "numbers", ({ x, y, random, small }) => {
    const [factor, term] = [small(), random.int(1, 9)];
    const sign = random.pick(["+", "-"]);
    return { code: [`${y} = [a * ${factor} ${sign} b + ${term} for a, b in zip(${x}, ${x}[1:])]`] };
  }),
  stage("sort numbers", "numbers", "numbers", ({ x, y, random, small }) => {
    const [centre, divisor] = [random.int(4, 16), small()];
    return { code: [`${y} = sorted(${x}, key=lambda n: (n % ${divisor}, abs(n - ${centre})))`] };
  }),
  stage("deal", "numbers", "numbers", (context) => {
    const { x, y } = context;
    const test = numberTest(context);
    return {
      code: [
        `${y} = []`,
        `for n in ${x}:`,
        `    if ${test}:`,
        `        ${y}.insert(0, n)`,
        "    else:",
        `        ${y}.append(n)`,
      ],
    };
  }),
  stage("write numbers", "numbers", "text", (context) => {
    const { x, y, random } = context;
    const test = numberTest(context);
    const sign = mark(random);
    return { code: [`${y} = ${sign}.join(str(n) if ${test} else 'x' for n in ${x})`] };
  }),
  stage("sum by remainder", "numbers", "table", ({ x, y, random, small }) => {
    const [divisor, term, sign] = [small(), random.int(1, 9), mark(random)];
    return {
      code: [
        `${y} = {}`,
        `for n in ${x}:`,
        `    key = ${sign} + str(n % ${divisor})`,
        `    ${y}[key] = ${y}.get(key, ${term}) + n`,
      ],
    };
  }),
  stage("weigh", "numbers", "number", (context) => {
    const { x, y, small } = context;
    const test = numberTest(context);
    const factor = small();
    return {
      code: [
        `${y} = 0`,
        `for i, n in enumerate(${x}):`,
        `    if ${test}:`,
        `        ${y} += n * ${factor}`,
        "    else:",
        `        ${y} -= i`,
      ],
    };
  }),
];
