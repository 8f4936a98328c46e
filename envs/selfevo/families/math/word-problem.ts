import type { Random } from "../../../core/random.js";
import { levelled } from "../levelled.js";
import { COPY, numberDraft } from "../number-draft.js";
import { people } from "../people.js";

const GOODS = ["apples", "coins", "books", "stamps", "shells", "cards"];

/** From this level the one known amount lies at the end of the chain, so an unknown has to be carried along it. */
const BACKWARD_LEVEL = 6;

/** `slope` is how many more this person would have if the first had one more. */
type Person = { readonly name: string; readonly has: bigint; readonly slope: bigint; readonly fact: string };

function related(
  random: Random,
  name: string,
  base: Person,
  other: Person,
  goods: string,
  level: number,
): Person {
  const step = BigInt(random.int(1, 9 + 3 * level));
  const person = (has: bigint, slope: bigint, fact: string): Person => ({
    name,
    has,
    slope,
    fact: `${name} has ${fact}.`,
  });
  const kind = random.int(0, level === 0 ? 0 : other === base ? 2 : 4);
  if (kind === 1 && base.has > step) {
    return person(base.has - step, base.slope, `${step} fewer ${goods} than ${base.name}`);
  }
  if (kind === 2) {
    const times = BigInt(random.int(2, 4 + Math.floor(level / 3)));
    return person(base.has * times, base.slope * times, `${times} times as many ${goods} as ${base.name}`);
  }
  if (kind === 4 && base.has > other.has) {
    const fact = `as many ${goods} as ${base.name} has more than ${other.name}`;
    return person(base.has - other.has, base.slope - other.slope, fact);
  }
  if (kind >= 3) {
    const fact = `as many ${goods} as ${base.name} and ${other.name} together`;
    return person(base.has + other.has, base.slope + other.slope, fact);
  }
  return person(base.has + step, base.slope, `${step} more ${goods} than ${base.name}`);
}

export const wordProblem = levelled({
  name: "word_problem",
  task_type: "math",
  description:
    "Untangle shuffled statements of who has how many, past some that do not matter. Higher levels run backward.",
  max_level: 40,
  retries_from: 3,
  shortcuts: { neighbour: "stop one statement early", ...COPY },
  generate(random, level) {
    const length = 2 + level;
    const goods = random.pick(GOODS);
    const [first, ...rest] = people(random, length + Math.floor(level / 3)) as [string, ...string[]];
    const group: Person[] = [
      { name: first, has: BigInt(random.int(2, 20 + 25 * level)), slope: 1n, fact: "" },
    ];
    for (const name of rest) {
      const base = group.length < length ? (group.at(-1) as Person) : random.pick(group);
      group.push(related(random, name, base, random.pick(group), goods, level));
    }
    const backward = level >= BACKWARD_LEVEL;
    const known = group[backward ? length - 1 : 0] as Person;
    const place = backward ? random.int(1, Math.floor(length / 3)) : length - 1;
    const asked = group[place] as Person;
    if (known.slope === 0n || asked.slope === 0n) return undefined;
    const facts = [`${known.name} has ${known.has} ${goods}.`, ...group.slice(1).map(({ fact }) => fact)];
    const story = (level < 2 ? facts : random.shuffle(facts)).join(" ");
    const question = `${story} How many ${goods} does ${asked.name} have?`;
    return numberDraft(question, asked.has, story.match(/\d+/g) as string[], {
      neighbour: group[backward ? place + 1 : place - 1]?.has,
    });
  },
});
