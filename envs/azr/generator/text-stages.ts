import { charTest, letter, mark } from "./phrases.js";
import { type Stage, stage } from "./stage.js";

/** Steps that read a string. */
export const TEXT_STAGES: readonly Stage[] = [
  stage("keep characters", "text", "text", (context) => {
    const { x, y } = context;
    const test = charTest(context);
    return { code: [`${y} = ''.join(ch for ch in ${x} if ${test})`] };
  }),
  stage("capitalise some", "text", "text", (context) => {
    const { x, y } = context;
    const test = charTest(context);
    return {
      code: [
        `${y} = ''`,
        `for ch in ${x}:`,
        `    if ${test}:`,
        `        ${y} += ch.upper()`,
        "    else:",
        `        ${y} += ch`,
      ],
    };
  }),
  stage("replace", "text", "text", ({ x, y, random }) => {
    const [old, sign] = [letter(random), mark(random)];
    return { code: [`${y} = ${x}.replace(${old}, ${sign})`] };
  }),
  stage("rotate text", "text", "text", ({ x, y, random, small }) => {
    const [cut, sign] = [small(), mark(random)];
    return { code: [`${y} = ${x}[${cut}:] + ${sign} + ${x}[:${cut}]`] };
  }),
  stage("mask places", "text", "text", ({ x, y, random, small }) => {
    const [step, sign, rest] = [small(), mark(random), random.int(0, 1)];
    return {
      code: [
        `${y} = ''`,
        `for i, ch in enumerate(${x}):`,
        `    ${y} += ${sign} if i % ${step} == ${rest} else ch`,
      ],
    };
  }),
  stage("branch on length", "text", "text", ({ x, y, random, small }) => {
    const [limit, cut, sign] = [random.int(6, 12), small(), mark(random)];
    return {
      code: [
        `if len(${x}) > ${limit}:`,
        `    ${y} = ${x}[${cut}:][::-1]`,
        "else:",
        `    ${y} = ${x} + ${sign} + ${x}[:${cut}]`,
      ],
    };
  }),
  stage("move to front", "text", "text", (context) => {
    const { x, y } = context;
    const test = charTest(context);
    return {
      code: [
        "front, back = ('', '')",
        `for ch in ${x}:`,
        `    if ${test}:`,
        "        front += ch",
        "    else:",
        "        back += ch",
        `${y} = front + back`,
      ],
    };
  }),
  stage("chunks", "text", "words", ({ x, y, random, small }) => {
    const [size, start, sign] = [small(), random.int(0, 2), mark(random)];
    return {
      code: [
        `${y} = [${x}[i:i + ${size}].replace(' ', ${sign}) for i in range(${start}, len(${x}), ${size})]`,
      ],
    };
  }),
  stage("split", "text", "words", ({ x, y, random }) => {
    const [old, sign] = [letter(random), letter(random)];
    return { code: [`${y} = ${x}.replace(${old}, ' ').replace(${sign}, ' ').split()`] };
  }),
  stage("positions", "text", "numbers", (context) => {
    const { x, y } = context;
    const test = charTest(context);
    return { code: [`${y} = [i for i, ch in enumerate(${x}) if ${test}]`] };
  }),
  stage("count characters", "text", "table", (context) => {
    const { x, y } = context;
    const test = charTest(context);
    return {
      code: [`${y} = {}`, `for ch in ${x}:`, `    if ${test}:`, `        ${y}[ch] = ${y}.get(ch, 0) + 1`],
    };
  }),
  stage("last places", "text", "table", (context) => {
    const { x, y } = context;
    const test = charTest(context);
    return { code: [`${y} = {ch: i for i, ch in enumerate(${x}) if ${test}}`] };
  }),
];
