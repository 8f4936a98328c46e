import { z } from "zod";
import { levelled } from "../levelled.js";
import { readRows, unreadable } from "../list-answer.js";
import { range } from "../numbers.js";
import { counted, letter } from "../wording.js";
import { allowance, queryTool, refusal } from "./inquiry.js";

type Lock = { code: string };

const tryCode = queryTool<{ guess: string }, Lock>({
  name: "try_code",
  description:
    "Takes a guess as long as the code, in which _ leaves a place blank, and says how many places are right.",
  input: z.object({ guess: z.string().max(200) }),
  answer({ guess }, { code }) {
    const places = guess.replace(/[\s,]/g, "").toUpperCase();
    if (places.length !== code.length || /[^A-Z_]/.test(places)) {
      return refusal(`A guess has exactly ${counted(code.length, "character")}, each a letter or _.`);
    }
    return `Right places: ${[...code].filter((symbol, place) => symbol === places[place]).length}.`;
  },
});

/** Once a stretch's letters are counted, counting all but one of them in its first half settles both halves. */
function triesToPlace(length: number, letters: number): number {
  if (length === 1) return 0;
  const half = Math.floor(length / 2);
  return Math.min(length, letters) - 1 + triesToPlace(half, letters) + triesToPlace(length - half, letters);
}

export const codeBreaking = levelled({
  name: "code_breaking",
  task_type: "reasoning",
  description: "Break a code from guesses that are told only how many places are right.",
  max_level: 30,
  tools: [tryCode],
  shortcuts: { place_by_place: "try each letter in each place, then guess" },
  check(answer, { expected = "" }) {
    const code = readRows(answer).flat().join("").toUpperCase();
    if (code.length === expected.length && /^[A-Z]+$/.test(code)) return code === expected;
    return unreadable(counted(expected.length, "letter"));
  },
  generate(random, level) {
    const length = Math.min(Math.max(1 + level, 2 * level - 4), 5 + level);
    const letters = level === 0 ? random.int(2, 4) : Math.min(Math.max(2 + level, 2 * level - 2), 16);
    // A run that starts anywhere gives the one-letter codes of level 0 enough variety for two splits.
    const first = random.int(0, 26 - letters);
    const code = range(length)
      .map(() => letter(first + random.int(0, letters - 1)))
      .join("");
    const alphabet = `from ${letter(first)} to ${letter(first + letters - 1)}`;
    const shape = length === 1 ? `one letter ${alphabet}` : `${length} letters ${alphabet}, which may repeat`;
    return {
      question: `A lock's secret code is ${shape}. Use the try_code tool to find it. Answer with the code.`,
      expected: code,
      hidden: { code },
      key: [alphabet, code],
      ...allowance(letters - 1 + triesToPlace(length, letters)),
    };
  },
});
