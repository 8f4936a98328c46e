import type { Random } from "../../../../core/random.js";
import type { Family } from "../../../family.js";
import { codeProblem } from "./code-problem.js";

type Step = { text: string; apply(s: string): string };

const ALPHABET = "abcdefghijklmnopqrstuvwxyz";
/** Inputs draw on few letters, so that they hold repeats and runs. */
const LETTERS = [..."abdeinorstyz"];

const STEPS: readonly ((random: Random) => Step)[] = [
  () => ({ text: "reverse it", apply: (s) => [...s].reverse().join("") }),
  () => ({ text: "delete the vowels (aeiou)", apply: (s) => s.replace(/[aeiou]/g, "") }),
  () => ({
    text: "shorten each run of one letter to a single letter",
    apply: (s) => s.replace(/(.)\1+/g, "$1"),
  }),
  () => ({ text: "keep only the first occurrence of each letter", apply: (s) => [...new Set(s)].join("") }),
  () => ({
    text: "swap the letters at indexes 0 and 1, 2 and 3, and so on, leaving an odd last one in place",
    apply: (s) => s.replace(/(.)(.)/g, "$2$1"),
  }),
  (random) => {
    const count = random.int(2, 6);
    return {
      text: `move the first ${count} letters to the end, unless there are fewer`,
      apply: (s) => s.slice(count) + s.slice(0, count),
    };
  },
  (random) => {
    const period = random.int(2, 5);
    return {
      text: `delete the letters whose index, from 0, is a multiple of ${period}`,
      apply: (s) => [...s].filter((_, index) => index % period !== 0).join(""),
    };
  },
  (random) => {
    const [from, to] = [random.pick(LETTERS), ALPHABET.charAt(random.int(0, 25))];
    return { text: `replace every '${from}' with '${to}'`, apply: (s) => s.replaceAll(from, to) };
  },
  (random) => {
    const shift = random.int(2, 24);
    return {
      text: `shift each letter ${shift} places forward in the alphabet, wrapping from z to a`,
      apply: (s) => [...s].map((c) => ALPHABET.charAt((c.charCodeAt(0) - 97 + shift) % 26)).join(""),
    };
  },
];

const PROBES = ["thequickbrownfoxxjumpsoverthelazzydog", "aabbdeeinnorsstyz"];

const run = (steps: readonly Step[], input: string): string =>
  steps.reduce((s, step) => step.apply(s), input);

export const stringFunction: Family = {
  name: "string_function",
  difficulty: "medium",
  task_type: "coding",
  description: "Write a function that puts a string through three or four edits.",
  generate(random) {
    const steps = random.sample(STEPS, random.int(3, 4)).map((make) => make(random));
    const word = (length: number): string => {
      let s = "";
      while (s.length < length) s += random.pick(LETTERS).repeat(random.chance(0.2) ? 2 : 1);
      return s;
    };
    return codeProblem<string>({
      question:
        "Write a Python function f(s) that takes a string of lowercase letters and returns it after these " +
        `steps, in order: ${steps.map((step) => step.text).join("; ")}.`,
      solve: (s) => run(steps, s),
      probes: PROBES,
      example: word(9),
      hidden: [0, 3, 6, 8, 10, 11, 12, 15, 18, 24].map(word),
      mistakes: steps.map((_, skipped) => (s) => run(steps.toSpliced(skipped, 1), s)),
    });
  },
};
