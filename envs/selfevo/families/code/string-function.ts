import type { Random } from "../../../core/random.js";
import { levelled } from "../levelled.js";
import { range } from "../numbers.js";
import { codeProblem } from "./code-problem.js";
import { applyAll, drawSteps, type Step, type StepMaker, stepsText } from "./pipeline.js";

type Edit = (s: string) => string;

const ALPHABET = [..."abcdefghijklmnopqrstuvwxyz"];
/** Inputs draw on few letters, so that they hold repeats and runs. */
const LETTERS = [..."abdeinorstyz"];

const step = (text: string, apply: Edit, ...slips: Edit[]): Step<string> => ({ text, apply, slips });
const reversed: Edit = (s) => [...s].reverse().join("");
const shifted =
  (places: (index: number) => number): Edit =>
  (s) => {
    let result = "";
    for (let i = 0; i < s.length; i++) result += ALPHABET[(s.charCodeAt(i) - 97 + places(i)) % 26];
    return result;
  };

const PLAIN: readonly StepMaker<string>[] = [
  (random) => {
    const ending = random.sample(ALPHABET, 2).join("");
    return step(`add '${ending}' to its end`, (s) => s + ending);
  },
  (random, met) => {
    const [from, to] = [random.pick([...met]), random.pick(ALPHABET)];
    return step(
      `replace every '${from}' with '${to}'`,
      (s) => s.replaceAll(from, to),
      (s) => s.replace(from, to),
    );
  },
];

const MAKERS: readonly StepMaker<string>[] = [
  ...PLAIN,
  () => step("reverse it", reversed),
  () => step("shorten each run of one letter to a single letter", (s) => s.replace(/(.)\1+/g, "$1")),
  () => step("write each vowel (aeiou) twice", (s) => s.replace(/[aeiou]/g, "$&$&")),
  () =>
    step(
      "swap the letters at indexes 0 and 1, 2 and 3, and so on, leaving an odd last one in place",
      (s) => s.replace(/(.)(.)/g, "$2$1"),
      (s) => s.replace(/(.)(.)|./g, "$2$1"),
    ),
  (random) => {
    const count = random.int(2, 6);
    const move =
      (first: number): Edit =>
      (s) =>
        s.slice(first) + s.slice(0, first);
    return step(
      `move the first ${count} letters to the end, unless there are fewer`,
      move(count),
      move(count + 1),
    );
  },
  (random) => {
    const period = random.int(3, 7);
    const thin =
      (first: number): Edit =>
      (s) =>
        [...s].filter((_, index) => (index + first) % period !== 0).join("");
    return step(`delete the letters whose index is a multiple of ${period}`, thin(0), thin(1));
  },
  (random) => {
    const places = random.int(2, 24);
    return step(
      `shift each letter ${places} places forward in the alphabet, wrapping from z to a`,
      shifted(() => places),
    );
  },
  () =>
    step(
      "shift each letter forward in the alphabet by its index, wrapping from z to a",
      shifted((index) => index),
      shifted((index) => index + 1),
    ),
  () => {
    const swap =
      (round: (half: number) => number): Edit =>
      (s) =>
        s.slice(round(s.length / 2)) + s.slice(0, round(s.length / 2));
    return step(
      "swap its two halves; a middle letter belongs to the first half",
      swap(Math.ceil),
      swap(Math.floor),
    );
  },
  (random, met) => {
    const mark = random.pick([...met]);
    const flip = (s: string, index: number): string =>
      index < 0 ? s : s.slice(0, index + 1) + reversed(s.slice(index + 1));
    return step(
      `reverse the part after the first '${mark}', if there is one`,
      (s) => flip(s, s.indexOf(mark)),
      (s) => flip(s, s.lastIndexOf(mark)),
    );
  },
  () => {
    const dropCommonest =
      (pick: (tied: string[]) => string | undefined): Edit =>
      (s) => {
        const counts = ALPHABET.map(() => 0);
        for (let i = 0; i < s.length; i++) (counts[s.charCodeAt(i) - 97] as number)++;
        const most = Math.max(...counts);
        return s.replaceAll(pick(ALPHABET.filter((_, place) => counts[place] === most)) ?? "", "");
      };
    return step(
      "delete every copy of the most frequent letter; of tied letters, take the earliest in the alphabet",
      dropCommonest((tied) => tied[0]),
      dropCommonest((tied) => tied.at(-1)),
    );
  },
  () =>
    step(
      "put the letters at even indexes first and those at odd indexes after them, each in their order",
      (s) => s.replace(/(.).?/g, "$1") + s.replace(/.(.?)/g, "$1"),
    ),
];

const PROBES = ["thequickbrownfoxxjumpsoverthelazzydog", "aabbdeeinnorsstyz"];

function word(random: Random, length: number): string {
  const runs = range(length).map(() => random.pick(LETTERS).repeat(random.chance(0.2) ? 2 : 1));
  return runs.join("").slice(0, length);
}

export const stringFunction = levelled({
  name: "string_function",
  task_type: "coding",
  description: "Write a function that puts a string through a chain of edits.",
  max_level: 30,
  shortcuts: {
    ignored_rule: "leave an edit out",
    off_by_one: "take an index one off, or break a tie the other way",
  },
  generate(random, level) {
    const tests = [0, 1, 2, 3, 8, 11, 12, 15, 18, 21, 24, 29].map((length) => word(random, length));
    const isSound = (words: readonly string[]): boolean =>
      Math.abs((words.at(-1) as string).length - 30) <= 20;
    const steps = drawSteps(random, level === 0 ? PLAIN : MAKERS, level + 1, tests, isSound);
    if (!steps) return undefined;
    return codeProblem<string>({
      question: `Write a Python function f(s) that takes a string of lowercase letters and returns it after ${stepsText(steps)}`,
      solve: (s) => applyAll(steps, s),
      probes: PROBES,
      example: word(random, level === 0 ? 5 : 9),
      tests,
    });
  },
});
