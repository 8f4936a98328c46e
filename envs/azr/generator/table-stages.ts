import { mark, numberChange, numberTest } from "./phrases.js";
import { type Stage, stage } from "./stage.js";

/** Steps that read a dict from strings to whole numbers. */
export const TABLE_STAGES: readonly Stage[] = [
  stage("change values", "table", "table", (context) => {
    const { x, y } = context;
    const change = numberChange(context);
    return { code: [`${y} = {key: ${change} for key, n in ${x}.items()}`] };
  }),
  stage("mark keys", "table", "table", (context) => {
    const { x, y, random } = context;
    const test = numberTest(context);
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
    };
  }),
  stage("values by key", "table", "numbers", (context) => {
    const { x, y } = context;
    const change = numberChange(context);
    return { code: [`${y} = [${change} for key, n in sorted(${x}.items())]`] };
  }),
  stage("repeat keys", "table", "words", ({ x, y, random, small }) => {
    const [divisor, sign] = [small(), mark(random)];
    return {
      code: [
        `${y} = []`,
        `for key in sorted(${x}):`,
        `    ${y}.append(key + ${sign} * (${x}[key] % ${divisor}))`,
      ],
    };
  }),
  stage("write pairs", "table", "text", ({ x, y, random }) => {
    const [sign, between] = [mark(random), mark(random)];
    return { code: [`${y} = ${between}.join(key + ${sign} + str(n) for key, n in sorted(${x}.items()))`] };
  }),
];
