import { letter, mark, wordChange, wordMeasure, wordTest } from "./phrases.js";
import { type Stage, stage } from "./stage.js";

/** Steps that read a list of strings. */
export const WORD_STAGES: readonly Stage[] = [
  stage("keep words", "words", "words", (context) => {
    const { x, y } = context;
    const [test, tested] = wordTest(context);
    return {
      code: [`${y} = [word for word in ${x} if ${test}]`],
      says: `Keep the words that are ${tested}.`,
    };
  }),
  stage("change words", "words", "words", (context) => {
    const { x, y } = context;
    const [change, changed] = wordChange(context);
    return {
      code: [`${y} = [${change} for word in ${x}]`],
      says: `Turn each word into ${changed}.`,
    };
  }),
  stage("change some words", "words", "words", (context) => {
    const { x, y } = context;
    const [test, tested] = wordTest(context);
    const [change, changed] = wordChange(context);
    return {
      code: [
        `${y} = []`,
        `for word in ${x}:`,
        `    if ${test}:`,
        `        ${y}.append(${change})`,
        "    else:",
        `        ${y}.append(word)`,
      ],
      says: `Turn each word that is ${tested} into ${changed}.`,
    };
  }),
  stage("sort words", "words", "words", ({ x, y, random, small }) => {
    const [char, count] = [letter(random), small()];
    return {
      code: [`${y} = sorted(${x}, key=lambda word: (${char} in word, word[-${count}:]))`],
      says: `Sort the words, stably: those that hold ${char} go last, and ties go by their last ${count} characters.`,
    };
  }),
  stage("join", "words", "text", ({ x, y, random, small }) => {
    const [sign, count, start] = [mark(random), small(), random.int(0, 1)];
    return {
      code: [`${y} = ${sign}.join(word[:${count}] for word in ${x}[${start}:])`],
      says: `Join with ${sign} the first ${count} characters of each word from index ${start} on.`,
    };
  }),
  stage("ends", "words", "text", (context) => {
    const { x, y } = context;
    const [test, tested] = wordTest(context);
    return {
      code: [
        `${y} = ''`,
        `for word in ${x}:`,
        `    if ${test}:`,
        `        ${y} += word[0] + word[-1]`,
        "    else:",
        `        ${y} = word[0] + ${y}`,
      ],
      says: `Build a string: a word that is ${tested} adds its first and last character at the end, and any other its first at the front.`,
    };
  }),
  stage("measure words", "words", "numbers", (context) => {
    const { x, y } = context;
    const [measure, measured] = wordMeasure(context);
    return {
      code: [`${y} = [${measure} for word in ${x}]`],
      says: `Turn each word into ${measured}.`,
    };
  }),
  stage("sum by initial", "words", "table", (context) => {
    const { x, y } = context;
    const [measure, measured] = wordMeasure(context);
    return {
      code: [`${y} = {}`, `for word in ${x}:`, `    ${y}[word[0]] = ${y}.get(word[0], 0) + (${measure})`],
      says: `Make a dict by first character, to which each word adds ${measured}.`,
    };
  }),
  stage("index words", "words", "table", (context) => {
    const { x, y } = context;
    const [change, changed] = wordChange(context);
    return {
      code: [`${y} = {${change}: i for i, word in enumerate(${x})}`],
      says: `Make a dict from each word, turned into ${changed}, to its index.`,
    };
  }),
];
