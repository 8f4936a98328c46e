import type { Random } from "../core/random.js";

/** `subject` is a plural noun in lower case. */
export type Fact = { readonly subject: string; readonly figure: number };
/** The notes of the Alder bakery have the `name` Alder and the `place` bakery. `facts` are as corrected. */
export type Notes = {
  readonly text: string;
  readonly facts: readonly Fact[];
  readonly name: string;
  readonly place: string;
  readonly month: string;
};
export type Split = "train" | "test";

/** Each place, with what it counts and the verb for it. */
const PLACES = Object.entries({
  library: "lent novels, welcomed visitors, repaired bindings, scanned maps, issued cards, shelved magazines",
  bakery: "baked baguettes, delivered cakes, served customers, sold croissants, packed hampers, iced buns",
  clinic: "saw patients, gave vaccines, ran scans, filled prescriptions, sent reminders, tested samples",
  warehouse:
    "shipped parcels, unloaded pallets, processed refunds, printed labels, checked invoices, sealed crates",
  nursery: "planted saplings, sold bulbs, pruned shrubs, potted ferns, hung baskets, tied bouquets",
  museum: "sold tickets, guided pupils, restored coins, framed sketches, mailed catalogues, signed members",
  workshop: "fixed bicycles, replaced tyres, oiled chains, sold helmets, fitted saddles, adjusted brakes",
  hotel: "hosted guests, washed towels, served breakfasts, took bookings, cleaned rooms, stored suitcases",
  studio: "edited portraits, printed posters, bound albums, scanned negatives, sold frames, drafted logos",
  harbour:
    "berthed yachts, inspected containers, issued permits, mended nets, painted buoys, carried passengers",
  orchard: "picked apples, filled barrels, grafted trees, labelled jars, pressed pears, weighed sacks",
  helpdesk:
    "answered calls, reset passwords, patched laptops, replaced cables, opened accounts, fixed printers",
}).map(([place, list]) => ({ place, counts: list.split(", ").map((pair) => pair.split(" ")) }));

const NAMES = "Alder Brookside Cedar Dunmore Elmwood Fairview Glenholm Hillcrest Juniper Kestrel".split(" ");
const PEOPLE = "Amara Bruno Chen Dalia Emil Farah Goran Hana Imani Jonas Keiko Luis".split(" ");
const MONTHS = "January February March April May June July August September October November December";

type Wording = (verb: string, subject: string, figure: number) => string;

/** No line is a bare subject and figure, so no copied line is a bullet. */
const COUNTS: readonly Wording[] = [
  (verb, subject, figure) => `We ${verb} ${figure} ${subject}.`,
  (verb, subject, figure) => `The team ${verb} ${figure} ${subject} in all.`,
  (_, subject, figure) => `The count of ${subject} came to ${figure}.`,
  (_, subject, figure) => `Total ${subject} for the month: ${figure}.`,
  (_, subject, figure) => `Records show ${figure} ${subject}.`,
];

const CORRECTIONS: readonly ((subject: string, wrong: number, right: number) => string)[] = [
  (subject, wrong, right) => `Correction: the count of ${subject} is ${right}, not ${wrong}.`,
  (subject, wrong, right) => `Correction: it was not ${wrong} ${subject} but ${right}.`,
  (subject, _, right) => `We recounted the ${subject}, and the right figure is ${right}.`,
];

/** Figures of another time or place. */
const STRAYS: readonly Wording[] = [
  (verb, subject, figure) => `In the same month last year we ${verb} ${figure} ${subject}.`,
  (_, subject, figure) => `Last year the count of ${subject} was ${figure}.`,
  (_, subject, figure) => `The target for next month is ${figure} ${subject}.`,
  (_, subject, figure) => `We hope to reach ${figure} ${subject} next month.`,
  (verb, subject, figure) => `A rival across town ${verb} ${figure} ${subject}.`,
];

const ASIDES = [
  "will look into the noisy heater.",
  "asked whether the kettle could be descaled.",
  "arrived late because of roadworks.",
  "offered to take the minutes next time.",
  "thinks that the entrance needs fresh paint.",
  "is away for part of next month.",
  "thanked everyone for covering the busy days.",
  "wants to move the meeting to the morning.",
  "found an umbrella that nobody has claimed.",
  "suggested a picnic when the weather improves.",
];

/**
 * Meeting notes with three key facts. Each subject has a second figure, and a fourth subject has only a stray one.
 * One count is followed by its correction and one by a stray, so neither the first nor the last figures are right.
 */
export function generateNotes(random: Random, split: Split): Notes {
  const { place, counts } = random.pick(PLACES);
  const figures = drawFigures(random, split);
  const taken = new Set(figures);
  const topics = random.sample(counts, figures.length + 1);
  const threads = topics.map(([verb = "", subject = ""], index) => {
    const figure = figures[index];
    const other = drawNear(random, figure ?? random.pick(figures), taken);
    const stray = random.pick(STRAYS)(verb, subject, other);
    if (figure === undefined) return [stray];
    const count = random.pick(COUNTS);
    if (index === 0 || (index === 2 && random.chance(1 / 3)))
      return [count(verb, subject, other), random.pick(CORRECTIONS)(subject, other, figure)];
    const lines = [count(verb, subject, figure), stray];
    return index === 1 ? lines : random.shuffle(lines);
  });
  const asides = random.sample(ASIDES, random.int(2, 4)).map((aside) => [`${random.pick(PEOPLE)} ${aside}`]);
  const name = random.pick(NAMES);
  const month = random.pick(MONTHS.split(" "));
  const body = interleave(random, [...threads, ...asides]).join("\n");
  const facts = figures.map((figure, index) => ({ subject: topics[index]?.[1] ?? "", figure }));
  return { text: `Meeting notes: the ${name} ${place}, ${month}\n\n${body}\n`, facts, name, place, month };
}

/** Mixes the threads, and keeps the order within each. */
function interleave(random: Random, threads: readonly (readonly string[])[]): string[] {
  const turns = threads.map((lines) => [...lines]).flatMap((queue) => queue.map(() => queue));
  return random.shuffle(turns).flatMap((queue) => queue.splice(0, 1));
}

/** Takes a new figure with as many digits as `figure`, so that its size does not give it away. */
function drawNear(random: Random, figure: number, taken: Set<number>): number {
  for (;;) {
    const other = figure < 1000 ? random.int(100, 999) : random.int(1000, 9999);
    if (taken.has(other)) continue;
    taken.add(other);
    return other;
  }
}

/** The figures' sum is a multiple of 5 in `test` and never in `train`, so the splits share no task. */
function drawFigures(random: Random, split: Split): number[] {
  for (;;) {
    const figures = [random.int(100, 999), random.int(100, 999), random.int(1000, 9999)];
    const held = figures.reduce((a, b) => a + b) % 5 === 0;
    if (held === (split === "test") && new Set(figures).size === 3) return random.shuffle(figures);
  }
}
