import { levelled } from "../levelled.js";
import { COPY, numberDraft } from "../number-draft.js";
import { range, sum } from "../numbers.js";
import { label } from "../wording.js";

const DAY = 1440;
const ZONE_LEVEL = 4;

/** In minutes. `shift` is how far the clocks at its end are ahead of those at its start. */
type Leg = { readonly first: number; readonly gap: number; readonly length: number; readonly shift: number };

const clock = (minutes: number): string =>
  [Math.floor(minutes / 60), minutes % 60].map((part) => `${part}`.padStart(2, "0")).join(":");
const span = (minutes: number): string => `${Math.floor(minutes / 60)} h ${minutes % 60} min`;

function duration(start: number, legs: readonly Leg[]): number {
  let [now, total] = [start, 0];
  for (const { first, gap, length, shift } of legs) {
    const today = first + Math.max(0, Math.ceil((now - first) / gap)) * gap;
    const leaves = today < DAY ? today : DAY + first;
    total += leaves - now + length;
    now = (leaves + length + shift + DAY) % DAY;
  }
  return total;
}

function sentence({ first, gap, length, shift }: Leg, index: number): string {
  const [from, to] = [label(index), label(index + 1)];
  const zone = shift
    ? ` ${to}'s clocks are ${span(Math.abs(shift))} ${shift > 0 ? "ahead of" : "behind"} ${from}'s.`
    : "";
  return `${from} to ${to}: first at ${clock(first)}, then every ${gap} min; it takes ${span(length)}.${zone}`;
}

export const elapsedTime = levelled({
  name: "elapsed_time",
  task_type: "reasoning",
  description: "Time a journey through timetables, nights and time zones. Levels add changes of train.",
  max_level: 40,
  retries_from: 2,
  shortcuts: { no_waits: "add up the rides alone", no_zones: "ignore the time zones", ...COPY },
  generate(random, level) {
    if (level === 0) {
      const [start, length] = [60 * random.int(1, 11) + 5 * random.int(0, 4), random.int(2, 35)];
      const question = `How many minutes are there from ${clock(start)} to ${clock(start + length)}?`;
      if (start % 60 === 0) return undefined;
      return numberDraft(question, length, [start, length]);
    }
    const start = random.int(0, DAY - 1);
    const legs = range(level).map(
      (): Leg => ({
        first: random.int(240, 540),
        gap: random.int(15, 40 + 4 * level),
        length: random.int(61, 200 + 10 * level),
        shift: level < ZONE_LEVEL ? 0 : 15 * random.int(5, 30) * random.pick([1, -1]),
      }),
    );
    const question = [
      "Trains run every day, in local time, and each day's last one leaves by 23:59. You can board in the minute that you arrive.",
      ...legs.map(sentence),
      `You are at A at ${clock(start)}, and always take the next train. How many minutes pass until you reach ${label(level)}?`,
    ].join("\n");
    const unshifted = legs.map((leg) => ({ ...leg, shift: 0 }));
    return numberDraft(question, duration(start, legs), [start, ...legs.map(({ length }) => length)], {
      no_waits: sum(legs.map(({ length }) => length)),
      no_zones: level < ZONE_LEVEL ? undefined : duration(start, unshifted),
    });
  },
});
