import { z } from "zod";
import { levelled } from "../levelled.js";
import { ascending, readNumbers, unreadable } from "../list-answer.js";
import { range } from "../numbers.js";
import { letter } from "../wording.js";
import { allowance, halvings, queryTool } from "./inquiry.js";
import { badSelection, holds, type Selection, selectionSchema, spansOf } from "./selection.js";

/** `lamps` has the switches of each lamp. */
type Wiring = { count: number; lamps: number[][] };

/** From this level a lamp has two switches, so the trials must form a code that corrects two errors. */
const PAIRS_FROM = 16;

const setSwitches = queryTool<{ on: Selection }, Wiring>({
  name: "set_switches",
  description:
    'Turns these switches on, written like "1-4, 9", and all others off, and says which lamps are lit.',
  input: z.object({ on: selectionSchema }),
  answer({ on }, { count, lamps }) {
    const chosen = spansOf(on, count);
    if (!chosen) return badSelection(count);
    const isLit = (switches: number[]): boolean =>
      switches.filter((item) => holds(chosen, item)).length === 1;
    const lit = lamps.flatMap((switches, lamp) => (isLit(switches) ? letter(lamp) : []));
    return `Lit: ${lit.join(", ") || "none"}.`;
  },
});

function wording(lamps: number, paired: boolean): string {
  if (lamps === 1) {
    return "Lamp A is lit when one hidden switch is on. Use the set_switches tool to find it. Answer with its number.";
  }
  const [rule, form] = paired
    ? [
        "two hidden switches, and is lit when exactly one of the two is on",
        "the two switches of each lamp, from lamp A on, with a comma inside a pair and semicolons between pairs",
      ]
    : [
        "one hidden switch, and is lit when that is on",
        "the switch of each lamp, from lamp A on, separated by commas",
      ];
  return (
    `Each of ${lamps} lamps, A to ${letter(lamps - 1)}, is wired to ${rule}. Lamps may share a switch. ` +
    `Use the set_switches tool to find the wiring. Answer with ${form}.`
  );
}

export const wiring = levelled({
  name: "wiring",
  task_type: "reasoning",
  description: "Find the switches of many lamps at once, with trials that each tell of every lamp.",
  max_level: 30,
  tools: [setSwitches],
  shortcuts: {
    one_by_one: "try single switches, then guess",
    lamp_by_lamp: "search for one lamp's switch at a time, then guess",
  },
  check(answer, { expected, hidden }) {
    const numbers = readNumbers(answer, "switch");
    if (!numbers) return unreadable("the numbers of switches");
    const { lamps } = hidden as Wiring;
    const each = lamps[0]?.length ?? 1;
    if (numbers.length !== each * lamps.length) return false;
    return written(lamps.map((_, lamp) => numbers.slice(lamp * each, (lamp + 1) * each))) === expected;
  },
  generate(random, level) {
    const paired = level >= PAIRS_FROM;
    const digits = paired ? 5 + Math.floor((level - PAIRS_FROM) / 4) : 4 + Math.floor(level / 4);
    const count = level === 0 ? random.int(2, 8) : 2 ** digits - random.int(1, 2 ** (digits - 3));
    const switches = range(count).map((index) => index + 1);
    const lamps = range(level === 0 ? 1 : 3 + Math.floor(level * 0.75)).map(() =>
      ascending(random.sample(switches, paired ? 2 : 1)),
    );
    return {
      question: `There are ${count} switches, numbered 1 to ${count}. ${wording(lamps.length, paired)}`,
      expected: written(lamps),
      hidden: { count, lamps },
      key: [count, lamps],
      ...allowance(halvings(count) * (paired ? 2 : 1)),
    };
  },
});

function written(lamps: readonly (readonly number[])[]): string {
  return lamps.map((switches) => ascending(switches).join(", ")).join(lamps[0]?.length === 1 ? ", " : "; ");
}
