import { mark, numberChange, numberTest } from "./phrases.js";
import { type Stage, stage } from "./stage.js";

/** Steps that read a dict from strings to whole numbers. */
export const TABLE_STAGES: readonly Stage[] = [
  stage("change values", "table", "table", (context) => {
    const { x, y } = context;
    const [change, changed] = numberChange(context);
    return {
      code: [`${y} = {key: ${change} for key, n in ${x}.items()}`],
      says: `Turn each value into ${changed}.`,
    };
  }),
  stage("mark keys", "table", "table", (context) => {
    const { x, y, random } = context;
    const [test, tested] = numberTest(context);
    const sign = mark(random);
    return {
      code: [
        `${y} = {}`,
        `for key, n in ${x}.items():`,
        `    if ${test}:`,
        `        ${y}[key.upper()] = n`,
        "    else:",
        `        ${y}[key + ${sign}] = -n`,
      ],
      says: `Put in capitals the key of each value that is ${tested}; add ${sign} to each other key and negate its value.`,
    };
  }),
  stage("values by key", "table", "numbers", (context) => {
    const { x, y } = context;
    const [change, changed] = numberChange(context);
    return {
      code: [`${y} = [${change} for key, n in sorted(${x}.items())]`],
      says: `List the values in the order of their keys, each turned into ${changed}.`,
    };
  }),
  stage("repeat keys", "table", "words", ({ x, y, random, small }) => {
    const [divisor, sign] = [small(), mark(random)];
    return {
      code: [
        `${y} = []`,
        `for key in sorted(${x}):`,
        `    ${y}.append(key + ${sign} * (${x}[key] % ${divisor}))`,
      ],
      says: `List the keys in order, each followed by as many ${sign} as its value modulo ${divisor}.`,
    };
  }),
  stage("write pairs", "table", "text", ({ x, y, random }) => {
    const [sign, between] = [mark(random), mark(random)];
    return {
      code: [`${y} = ${between}.join(key + ${sign} + str(n) for key, n in sorted(${x}.items()))`],
      says: `In the order of the keys, write each key, ${sign} and its value, joined with ${between}.`,
    };
  }),
];
