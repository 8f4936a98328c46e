import type { Random } from "../../../core/random.js";
import { levelled } from "../levelled.js";
import { keyOf, range } from "../numbers.js";
import { namesIn, people } from "../people.js";

type Form = {
  readonly text: (a: string, b: string) => string;
  readonly holds: (a: boolean, b: boolean) => boolean;
};
type Claim = { readonly form: Form; readonly a: number; readonly b: number };

/** The last two say as much either way, so a wrong guess spreads through them and is not lost. */
const FORMS: readonly Form[] = [
  { text: (a, b) => `${a} and ${b} are both knights`, holds: (a, b) => a && b },
  { text: (a, b) => `${a} and ${b} are both knaves`, holds: (a, b) => !a && !b },
  { text: (a, b) => `At least one of ${a} and ${b} is a knight`, holds: (a, b) => a || b },
  { text: (a, b) => `At least one of ${a} and ${b} is a knave`, holds: (a, b) => !a || !b },
  { text: (a, b) => `Exactly one of ${a} and ${b} is a knight`, holds: (a, b) => a !== b },
  { text: (a, b) => `${a} and ${b} are of the same kind`, holds: (a, b) => a === b },
];

const isTrue = ({ form, a, b }: Claim, knights: readonly boolean[]): boolean =>
  form.holds(knights[a] as boolean, knights[b] as boolean);

/** The first `free` people speak of anyone, and the others of those before them, so the first settle all. */
function drawClaims(random: Random, size: number, free: number): Claim[] {
  return range(size).map((speaker) => {
    const others =
      speaker < free ? range(size).filter((other) => size === 2 || other !== speaker) : range(speaker);
    const [a, b] = random.sample(others, 2) as [number, number];
    return { form: random.pick(random.chance(0.5) ? FORMS : FORMS.slice(-2)), a, b };
  });
}

function onlySolution(claims: readonly Claim[], free: number): boolean[] | undefined {
  let found: boolean[] | undefined;
  const knights = claims.map(() => false);
  for (let guess = 0; guess < 2 ** free; guess++) {
    for (let at = 0; at < claims.length; at++) {
      knights[at] = at < free ? ((guess >> at) & 1) === 1 : isTrue(claims[at] as Claim, knights);
    }
    if (!claims.every((claim, speaker) => isTrue(claim, knights) === knights[speaker])) continue;
    if (found) return undefined;
    found = [...knights];
  }
  return found;
}

export const knightsAndKnaves = levelled({
  name: "knights_and_knaves",
  task_type: "reasoning",
  description:
    "Tell the truthful from the liars by what they say of each other. Levels add people and loops.",
  max_level: 40,
  shortcuts: { everyone: "trust everyone", one_pass: "judge each claim as if all the others were true" },
  generate(random, level) {
    const [size, free] = [2 + level, 2 + Math.floor(level / 7)];
    const claims = drawClaims(random, size, free);
    const knights = onlySolution(claims, free);
    if (!knights?.includes(true)) return undefined;
    const names = people(random, size);
    const those = (chosen: readonly boolean[]): string =>
      names
        .filter((_, at) => chosen[at])
        .sort()
        .join(", ");
    const lines = claims.map(
      ({ form, a, b }, speaker) =>
        `${names[speaker]} says: "${form.text(names[a] as string, names[b] as string)}."`,
    );
    const trusted = names.map(() => true);
    const guesses = {
      everyone: those(trusted),
      one_pass: those(claims.map((claim) => isTrue(claim, trusted))),
    };
    return {
      question: `Each person is a knight, who always tells the truth, or a knave, who always lies.\n${random.shuffle(lines).join("\n")}\nWho are the knights? Give only their names, separated by commas.`,
      expected: those(knights),
      hidden: names,
      // Small groups have too few shapes to split, so there the names count too.
      key: keyOf(
        size <= 3 ? names : claims.map(({ form, a, b }, at) => [at, FORMS.indexOf(form), a, b].join()),
      ),
      single_submission: size <= 7,
      // Among few answers, barring these would point to the right one.
      guesses: size < 4 ? undefined : guesses,
    };
  },
  check(answer, { expected = "", hidden }) {
    const [given, knights] = [answer, expected].map((text) =>
      namesIn(text, hidden as string[], ["knight", "knights"])
        ?.sort()
        .join(),
    );
    if (given === undefined)
      return { score: 0, unreadable: true, reason: "List the knights' names, and nothing else." };
    return given === knights;
  },
});
