import { mark, numberChange, numberTest } from "./phrases.js";
import { type Stage, stage } from "./stage.js";

/** Steps that read a list of whole numbers, or one number. */
export const NUMBER_STAGES: readonly Stage[] = [
  stage("keep numbers", "numbers", "numbers", (context) => {
    const { x, y } = context;
    const [test, tested] = numberTest(context);
    return {
      code: [`${y} = [n for n in ${x} if ${test}]`],
      says: `Keep the numbers that are ${tested}.`,
    };
  }),
  stage("change numbers", "numbers", "numbers", (context) => {
    const { x, y } = context;
    const [change, changed] = numberChange(context);
    return {
      code: [`${y} = [${change} for n in ${x}]`],
      says: `Turn each number into ${changed}.`,
    };
  }),
  stage("change some numbers", "numbers", "numbers", (context) => {
    const { x, y } = context;
    const [test, tested] = numberTest(context);
    const [change, changed] = numberChange(context);
    return {
      code: [
        `${y} = []`,
        `for n in ${x}:`,
        `    if ${test}:`,
        `        ${y}.append(${change})`,
        "    else:",
        `        ${y}.append(n)`,
      ],
      says: `Turn each number that is ${tested} into ${changed}.`,
    };
  }),
  stage("running total", "numbers", "numbers", (context) => {
    const { x, y, random } = context;
    const [test, tested] = numberTest(context);
    const start = random.int(0, 5);
    return {
      code: [
        `${y} = []`,
        `total = ${start}`,
        `for n in ${x}:`,
        `    total += n if ${test} else -1`,
        `    ${y}.append(total)`,
      ],
      says: `List a running total that starts at ${start}: a number that is ${tested} adds itself, and any other takes one off.`,
    };
  }),
  stage("neighbours", "numbers", "numbers", ({ x, y, random, small }) => {
    const [factor, term] = [small(), random.int(1, 9)];
    const sign = random.pick(["+", "-"]);
    return {
      code: [`${y} = [a * ${factor} ${sign} b + ${term} for a, b in zip(${x}, ${x}[1:])]`],
      says: `For each two neighbours a and b, list a * ${factor} ${sign} b + ${term}.`,
    };
  }),
  stage("sort numbers", "numbers", "numbers", ({ x, y, random, small }) => {
    const [centre, divisor] = [random.int(4, 16), small()];
    return {
      code: [`${y} = sorted(${x}, key=lambda n: (n % ${divisor}, abs(n - ${centre})))`],
      says: `Sort the numbers, stably, by their remainder modulo ${divisor} and then by their distance from ${centre}.`,
    };
  }),
  stage("deal", "numbers", "numbers", (context) => {
    const { x, y } = context;
    const [test, tested] = numberTest(context);
    return {
      code: [
        `${y} = []`,
        `for n in ${x}:`,
        `    if ${test}:`,
        `        ${y}.insert(0, n)`,
        "    else:",
        `        ${y}.append(n)`,
      ],
      says: `Build a list in turn: a number that is ${tested} goes to the front, and any other to the back.`,
    };
  }),
  stage("write numbers", "numbers", "text", (context) => {
    const { x, y, random } = context;
    const [test, tested] = numberTest(context);
    const sign = mark(random);
    return {
      code: [`${y} = ${sign}.join(str(n) if ${test} else 'x' for n in ${x})`],
      says: `Join the numbers with ${sign}, keeping those that are ${tested} and writing 'x' for the others.`,
    };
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
      says: `Sum the numbers in a dict, under ${sign} and their remainder modulo ${divisor}, each sum starting at ${term}.`,
    };
  }),
  stage("weigh", "numbers", "number", (context) => {
    const { x, y, small } = context;
    const [test, tested] = numberTest(context);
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
      says: `Add up ${factor} times each number that is ${tested}, less the index of each other one.`,
    };
  }),
  stage("digits", "number", "numbers", ({ x, y, random, small }) => {
    const [base, factor, term] = [random.int(4, 10), small(), random.int(10, 40)];
    return {
      code: [
        `${y} = []`,
        `rest = abs(${x}) * ${factor} + ${term}`,
        "while rest > 0:",
        `    ${y}.append(rest % ${base})`,
        `    rest //= ${base}`,
      ],
      says: `Take the absolute value times ${factor} plus ${term}, and list its digits in base ${base}, lowest first.`,
    };
  }),
];
