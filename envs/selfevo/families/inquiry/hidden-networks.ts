import { z } from "zod";
import { levelled } from "../levelled.js";
import { ascending, readNumberRows, unreadable } from "../list-answer.js";
import { range, sum } from "../numbers.js";
import { counted } from "../wording.js";
import { allowance, halvings, queryTool } from "./inquiry.js";
import { badSelection, holds, type Selection, selectionSchema, spansOf } from "./selection.js";

type Networks = { count: number; networks: number[][] };

/** The networks and the least machines of levels 0 to 9. */
const FIRST_PARTS = [2, 2, 2, 3, 3, 4, 5, 6, 8, 8];
const FIRST_COUNTS = [3, 5, 7, 7, 9, 11, 14, 17, 20, 24];

const FORM = "the machines of each network, with commas between machines and semicolons between networks";

const probe = queryTool<{ machines: Selection }, Networks>({
  name: "probe",
  description: 'Says on how many different networks the given machines, written like "1-4, 9", are.',
  input: z.object({ machines: selectionSchema }),
  answer({ machines }, { count, networks }) {
    const chosen = spansOf(machines, count);
    if (!chosen) return badSelection(count);
    const reached = networks.filter((network) => network.some((machine) => holds(chosen, machine)));
    return `${counted(reached.length, "network")}.`;
  },
});

/** The same text for the same grouping in any order. */
function written(networks: readonly (readonly number[])[]): string {
  return networks
    .map(ascending)
    .sort(([a = 0], [b = 0]) => a - b)
    .map((network) => network.join(", "))
    .join("; ");
}

export const hiddenNetworks = levelled({
  name: "hidden_networks",
  task_type: "reasoning",
  description:
    "Find the connected parts of a hidden graph, from probes that count the parts that a set touches.",
  max_level: 30,
  tools: [probe],
  shortcuts: { pairs: "probe each machine with one machine of each network, then guess" },
  check(answer, { expected }) {
    const networks = readNumberRows(answer, "machine");
    return networks ? written(networks) === expected : unreadable(FORM);
  },
  generate(random, level) {
    const parts = FIRST_PARTS[level] ?? 12 + Math.floor((level - 10) / 5);
    const count = level === 0 ? random.int(3, 5) : (FIRST_COUNTS[level] ?? 16 + level) + random.int(0, 1);
    const homes = random.shuffle(
      range(count).map((index) => (index < parts ? index : random.int(0, parts - 1))),
    );
    const networks = range(parts).map((part) =>
      homes.flatMap((home, index) => (home === part ? index + 1 : [])),
    );
    const expected = written(networks);
    // A binary search among the networks seen so far, and a new one, places each machine.
    const probes = sum(range(count).map((placed) => halvings(Math.min(placed + 1, parts))));
    return {
      question:
        `Hidden cables join ${count} machines, numbered 1 to ${count}, into exactly ${parts} separate networks. ` +
        "Each machine is on one network, perhaps alone. Use the probe tool to find which machines are together. " +
        `Answer with ${FORM}.`,
      expected,
      hidden: { count, networks },
      key: expected,
      ...allowance(probes),
    };
  },
});
