import { charTest, letter, mark } from "./phrases.js";
import { type Stage, stage } from "./stage.js";

/** Steps that read a string. */
export const TEXT_STAGES: readonly Stage[] = [
  stage("keep characters", "text", "text", (context) => {
    const { x, y } = context;
    const [test, tested] = charTest(context);
    return {
      code: [`${y} = ''.join(ch for ch in ${x} if ${test})`],
      says: `Keep the characters that are ${tested}.`,
    };
  }),
  stage("capitalise some", "text", "text", (context) => {
    const { x, y } = context;
    const [test, tested] = charTest(context);
    return {
      code: [
        `${y} = ''`,
        `for ch in ${x}:`,
        `    if ${test}:`,
        `        ${y} += ch.upper()`,
        "    else:",
        `        ${y} += ch`,
      ],
      says: `Put the characters that are ${tested} in capitals.`,
    };
  }),
  stage("replace", "text", "text", ({ x, y, random }) => {
    const [old, sign] = [letter(random), mark(random)];
    return {
      code: [`${y} = ${x}.replace(${old}, ${sign})`],
      says: `Replace each ${old} with ${sign}.`,
    };
  }),
  stage("rotate text", "text", "text", ({ x, y, random, small }) => {
    const [cut, sign] = [small(), mark(random)];
    return {
      code: [`${y} = ${x}[${cut}:] + ${sign} + ${x}[:${cut}]`],
      says: `Add ${sign} at the end, then move the first ${cut} characters of the original after it.`,
    };
  }),
  stage("mask places", "text", "text", ({ x, y, random, small }) => {
    const [step, sign, rest] = [small(), mark(random), random.int(0, 1)];
    return {
      code: [
        `${y} = ''`,
        `for i, ch in enumerate(${x}):`,
        `    ${y} += ${sign} if i % ${step} == ${rest} else ch`,
      ],
      says: `Put ${sign} in place of each character whose index is ${rest} modulo ${step}.`,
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
      says: `If the string is longer than ${limit}, drop its first ${cut} characters and reverse it; if not, add ${sign} and its first ${cut} characters.`,
    };
  }),
  stage("move to front", "text", "text", (context) => {
    const { x, y } = context;
    const [test, tested] = charTest(context);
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
      says: `Move the characters that are ${tested} to the front, in order.`,
    };
  }),
  stage("chunks", "text", "words", ({ x, y, random, small }) => {
    const [size, start, sign] = [small(), random.int(0, 2), mark(random)];
    return {
      code: [
        `${y} = [${x}[i:i + ${size}].replace(' ', ${sign}) for i in range(${start}, len(${x}), ${size})]`,
      ],
      says: `From index ${start} on, cut the string into pieces of ${size}, with ${sign} for each space.`,
    };
  }),
  stage("split", "text", "words", ({ x, y, random }) => {
    const [old, sign] = [letter(random), letter(random)];
    return {
      code: [`${y} = ${x}.replace(${old}, ' ').replace(${sign}, ' ').split()`],
      says: `Split the string into words at spaces, at ${old} and at ${sign}.`,
    };
  }),
  stage("positions", "text", "numbers", (context) => {
    const { x, y } = context;
    const [test, tested] = charTest(context);
    return {
      code: [`${y} = [i for i, ch in enumerate(${x}) if ${test}]`],
      says: `List the indexes of the characters that are ${tested}.`,
    };
  }),
  stage("count characters", "text", "table", (context) => {
    const { x, y } = context;
    const [test, tested] = charTest(context);
    return {
      code: [`${y} = {}`, `for ch in ${x}:`, `    if ${test}:`, `        ${y}[ch] = ${y}.get(ch, 0) + 1`],
      says: `Make a dict of how often each character occurs, for those that are ${tested}.`,
    };
  }),
  stage("last places", "text", "table", (context) => {
    const { x, y } = context;
    const [test, tested] = charTest(context);
    return {
      code: [`${y} = {ch: i for i, ch in enumerate(${x}) if ${test}}`],
      says: `Make a dict from each character that is ${tested} to its last index.`,
    };
  }),
];
