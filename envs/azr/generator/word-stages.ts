import { letter, mark, wordChange, wordMeasure, wordTest } from "./phrases.js";
import { type Stage, stage } from "./stage.js";

/** Steps that read a list of strings. */
export const WORD_STAGES: readonly Stage[] = [
  stage("keep words", "words", "words", (context) => {
    const { x, y } = context;
    const test = wordTest(context);
    return { code: [`${y} = [word for word in ${x} if ${test}]`] };
  }),
  stage("change words", "words", "words", (context) => {
    const { x, y } = context;
    const change = wordChange(context);
    return { code: [`${y} = [${change} for word in ${x}]`] };
  }),
  stage("change some words", "words", "words", (context) => {
    const { x, y } = context;
    const test = wordTest(context);
    const change = wordChange(context);
    return {
      code: [
        `${y} = []`,
        `for word in ${x}:`,
        `    if ${test}:`,
        `        ${y}.append(${change})`,
        "    else:",
        `        ${y}.append(word)`,
      ],
    };
  }),
  stage("sort words", "words", "words", ({ x, y, random, small }) => {
    const [char, count] = [letter(random), small()];
    return { code: [`${y} = sorted(${x}, key=lambda word: (${char} in word, word[-${count}:]))`] };
  }),
  stage("join", "words", "text", ({ x, y, random, small }) => {
    const [sign, count, start] = [mark(random), small(), random.int(0, 1)];
    return { code: [`${y} = ${sign}.join(word[:${count}] for word in ${x}[${start}:])`] };
  }),
  stage("ends", "words", "text", (context) => {
    const { x, y } = context;
    const test = wordTest(context);
    return {
      code: [
        `${y} = ''`,
        `for word in ${x}:`,
        `    if ${test}:`,
        `        ${y} += word[0] + word[-1]`,
        "    else:",
        `        ${y} = word[0] + ${y}`,
      ],
    };
  }),
  stage("measure words", "words", "numbers", (context) => {
    const { x, y } = context;
    const measure = wordMeasure(context);
    return { code: [`${y} = [${measure} for word in ${x}]`] };
  }),
  stage("sum by initial", "words", "table", (context) => {
    const { x, y } = context;
    const measure = wordMeasure(context);
    return {
      code: [`${y} = {}`, `for word in ${x}:`, `    ${y}[word[0]] = ${y}.get(word[0], 0) + (${measure})`],
    };
  }),
  stage("index words", "words", "table", (context) => {
    const { x, y } = context;
    const change = wordChange(context);
    return { code: [`${y} = {${change}: i for i, word in enumerate(${x})}`] };
  }),
];
