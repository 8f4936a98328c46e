import type { Random } from "../../../core/random.js";
import { levelled } from "../levelled.js";
import { COPY, EXACTLY, numberDraft } from "../number-draft.js";
import { fraction, range, sum } from "../numbers.js";
import { counted } from "../wording.js";

/** Water is counted in this many parts of a litre, which every period up to 9 minutes divides. */
const PARTS = 2520;

/** A drain has negative `litres`. */
type Pipe = { readonly litres: number; readonly period: number; readonly from: number; readonly to: number };

const rateOf = ({ litres, period }: Pipe): number => (litres * PARTS) / period;

function pipe(random: Random, level: number, sign: number, from: number, to: number): Pipe {
  const period = random.int(1, Math.min(9, 1 + Math.floor(level / 2)));
  return { litres: sign * random.int(2, 9 + level), period, from, to };
}

/** The water at the start and after each minute. */
function depths(pipes: readonly Pipe[], minutes: number, floor: number): number[] {
  const water = [0];
  for (let minute = 0; minute < minutes; minute++) {
    const flow = sum(pipes.filter(({ from, to }) => from <= minute && minute < to).map(rateOf));
    water.push(Math.max(floor, (water[minute] as number) + flow));
  }
  return water;
}

function sentence({ litres, period, from, to }: Pipe): string {
  const action = litres > 0 ? `A tap adds ${litres}` : `A drain removes ${-litres}`;
  const span = Number.isFinite(to) ? `to minute ${to}` : "on";
  return `${action} litres every ${counted(period, "minute")}, from minute ${from} ${span}.`;
}

export const rates = levelled({
  name: "rates",
  task_type: "math",
  description: "Find when a tank is full, while taps and drains open and shut. Levels add pipes.",
  max_level: 40,
  retries_from: 3,
  shortcuts: { no_drains: "ignore the drains", below_empty: "let an empty tank go on draining", ...COPY },
  generate(random, level) {
    if (level === 0) {
      const [rate, minutes] = [random.int(2, 5), random.int(2, 25)];
      const question = `A tap adds ${rate} litres every minute. How many minutes does it take to add ${rate * minutes} litres?`;
      return numberDraft(question, minutes, [rate, rate * minutes]);
    }
    const end = 8 + 3 * level;
    const timed = range(level).map((index) => {
      const [from, to] = random.sample(range(end + 1), 2).sort((a, b) => a - b) as [number, number];
      return pipe(random, level, index % 2 ? -1 : 1, from, to);
    });
    const last = pipe(random, level, 1, random.int(0, end >> 1), Number.POSITIVE_INFINITY);
    const pipes = random.shuffle([...timed, last]);
    // The tank outlasts every timed pipe, so each of them has to be worked through.
    const capacity = Math.ceil(Math.max(...depths(pipes, end, 0)) / PARTS) + random.int(1, 60);
    const fullAt = (open: readonly Pipe[], floor: number): string => {
      const missing = capacity * PARTS - (depths(open, end, floor)[end] as number);
      return fraction(BigInt(end * rateOf(last) + missing), BigInt(rateOf(last)));
    };
    const question = `A tank of ${capacity} litres is empty at minute 0. All flows are steady, and the tank never holds less than nothing.\n${pipes.map(sentence).join("\n")}\nAt what minute is the tank first full? ${EXACTLY}`;
    const taps = pipes.filter(({ litres }) => litres > 0);
    return numberDraft(question, fullAt(pipes, 0), question.match(/\d+/g) as string[], {
      no_drains: level >= 2 ? fullAt(taps, 0) : undefined,
      below_empty: level >= 6 ? fullAt(pipes, Number.NEGATIVE_INFINITY) : undefined,
    });
  },
});
