import type { Random } from "../../../core/random.js";
import { inventedNames } from "../invented-names.js";
import { type Draft, levelled } from "../levelled.js";
import { COPY, EXACTLY, numberDraft } from "../number-draft.js";
import { fraction, range } from "../numbers.js";

const EVERYDAY = [
  ["week", "days", 7],
  ["yard", "feet", 3],
  ["year", "months", 12],
  ["centimetre", "millimetres", 10],
  ["gallon", "quarts", 4],
  ["quart", "pints", 2],
  ["hour", "minutes", 60],
] as const;

/** An amount is a weight, then a weight for each time, then that for each area. */
const POWERS = [1, -1, -2];

/** One `from` is `top`/`bottom` of a `to`. */
type Chain = { from: string; to: string; top: bigint; bottom: bigint; rules: string[] };

function everyday(random: Random): Draft<"copy"> {
  const [large, small, size] = random.pick(EVERYDAY);
  const count = random.int(2, 10);
  const question = `1 ${large} = ${size} ${small}. How many ${small} are ${count} ${large}s?`;
  return numberDraft(question, count * size, [count, size]);
}

/** Links the first `links` + 1 names in a row. The other names hang off them, and lead nowhere. */
function chain(random: Random, names: readonly string[], links: number, largest: number): Chain {
  const made: Chain = {
    from: names[0] as string,
    to: names[links] as string,
    top: 1n,
    bottom: 1n,
    rules: [],
  };
  for (let unit = 1; unit < names.length; unit++) {
    const [given, got] = random.sample(range(largest), 2).map((count) => BigInt(count + 1)) as [
      bigint,
      bigint,
    ];
    const before = unit <= links ? unit - 1 : random.int(0, unit - 1);
    made.rules.push(random.shuffle([`${given} ${names[before]}`, `${got} ${names[unit]}`]).join(" = "));
    if (unit > links) continue;
    made.top *= got;
    made.bottom *= given;
  }
  return made;
}

function converted(amount: number, chains: readonly Chain[], powers: readonly number[]): string {
  let [top, bottom] = [BigInt(amount), 1n];
  for (const [index, link] of chains.entries()) {
    const power = powers[index] as number;
    top *= (power > 0 ? link.top : link.bottom) ** BigInt(Math.abs(power));
    bottom *= (power > 0 ? link.bottom : link.top) ** BigInt(Math.abs(power));
  }
  return fraction(top, bottom);
}

export const unitConversion = levelled({
  name: "unit_conversion",
  task_type: "math",
  description: "Convert between invented units through a web of rules. Levels add rules, rates and areas.",
  max_level: 40,
  shortcuts: { upside_down: "turn every ratio over", no_square: "convert an area as a length", ...COPY },
  generate(random, level) {
    if (level === 0) return everyday(random);
    const kinds = Math.min(POWERS.length, 1 + Math.floor(level / 6));
    const links = Math.ceil(level / kinds);
    const each = 1 + links + Math.floor(links / 2);
    const names = inventedNames(random, kinds * each).map((name) => name.toLowerCase());
    const chains = range(kinds).map((kind) =>
      chain(random, names.slice(kind * each, (kind + 1) * each), links, 8 + 2 * level),
    );
    const unit = (end: "from" | "to"): string =>
      chains.map((link, kind) => `${["", "per ", "per square "][kind]}${link[end]}`).join(" ");
    const amount = random.int(2, 60);
    const rules = random.shuffle(chains.flatMap((link) => link.rules)).join("\n");
    const question = `These rules relate some invented units:\n${rules}\nConvert ${amount} ${unit("from")} into ${unit("to")}. ${EXACTLY} Leave the unit out.`;
    return numberDraft(question, converted(amount, chains, POWERS), question.match(/\d+/g) as string[], {
      upside_down: converted(amount, chains, [-1, 1, 2]),
      no_square: kinds === 3 ? converted(amount, chains, [1, -1, -1]) : undefined,
    });
  },
});
