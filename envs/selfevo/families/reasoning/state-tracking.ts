import type { Random } from "../../../core/random.js";
import { levelled } from "../levelled.js";
import { numberDraft } from "../number-draft.js";
import { keyOf, range } from "../numbers.js";
import { letter, listed } from "../wording.js";

const KINDS = ["add", "swap", "half", "if", "if"] as const;

type Move = {
  readonly kind: (typeof KINDS)[number];
  readonly a: number;
  readonly b: number;
  readonly count: number;
};

function sentence({ kind, a, b, count }: Move): string {
  const [first, second] = [letter(a), letter(b)];
  if (kind === "add") return `Add ${count} to ${first}.`;
  if (kind === "swap") return `Swap the contents of ${first} and ${second}.`;
  if (kind === "half") return `Move half of ${first}, rounded down, to ${second}.`;
  return `If ${first} is odd, add ${count} to ${second}; if not, to ${first}.`;
}

function played(start: readonly number[], moves: readonly Move[]): string {
  const boxes = [...start];
  for (const { kind, a, b, count } of moves) {
    const [x, y] = [boxes[a] as number, boxes[b] as number];
    if (kind === "swap") [boxes[a], boxes[b]] = [y, x];
    else if (kind === "half") [boxes[a], boxes[b]] = [x - (x >> 1), y + (x >> 1)];
    else if (kind === "if" && x % 2 === 1) boxes[b] = y + count;
    else boxes[a] = x + count;
  }
  return boxes.join(", ");
}

function drawMove(random: Random, boxes: number, level: number): Move {
  const [a, b] = random.sample(range(boxes), 2) as [number, number];
  return { kind: random.pick(KINDS.slice(0, 1 + level)), a, b, count: random.int(1, 9 + 2 * level) };
}

export const stateTracking = levelled({
  name: "state_tracking",
  task_type: "reasoning",
  description:
    "Follow the balls in some boxes through moves that depend on them. Levels add moves and boxes.",
  max_level: 40,
  shortcuts: { no_swaps: "skip the swaps", no_conditions: "ignore each condition" },
  generate(random, level) {
    if (level === 0) {
      const [start, taken] = [random.int(6, 35), random.int(1, 5)];
      const question = `A box has ${start} balls. You take out ${taken}. How many balls are in the box now?`;
      return numberDraft(question, start - taken, [start, taken]);
    }
    const start = range(2 + Math.floor(level / 4)).map(() => random.int(1, 20 + 10 * level));
    const moves = range(Math.ceil(2.5 * level)).map(() => drawMove(random, start.length, level));
    const names = listed(start.map((_, box) => letter(box)));
    const unconditional = moves.map((move): Move => (move.kind === "if" ? { ...move, kind: "add" } : move));
    const unswapped = moves.filter(({ kind }) => kind !== "swap");
    return {
      question: `Boxes ${names} hold ${listed(start)} balls. Do these in order.\n${moves.map(sentence).join("\n")}\nHow many balls are now in ${names}? Give the numbers in that order, separated by commas.`,
      expected: played(start, moves),
      grader: { type: "math", ordered: true },
      key: keyOf(start),
      guesses: {
        no_swaps: played(start, unswapped),
        no_conditions: level >= 3 ? played(start, unconditional) : undefined,
      },
    };
  },
});
