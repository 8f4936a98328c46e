import type { Random } from "../core/random.js";

/** `subject` is a regular plural noun that no other sentence of the notes uses. */
export type Fact = { readonly subject: string; readonly figure: number };
/** The title of the notes of the Alder bakery has the `name` Alder and the `place` bakery. */
export type Notes = {
  readonly text: string;
  readonly facts: readonly Fact[];
  readonly name: string;
  readonly place: string;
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

const FACT_LINES: readonly ((verb: string, subject: string, figure: number) => string)[] = [
  (verb, subject, figure) => `We ${verb} ${figure} ${subject}.`,
  (verb, subject, figure) => `The team ${verb} ${figure} ${subject} in all.`,
  (_, subject, figure) => `The count of ${subject} came to ${figure}.`,
  (_, subject, figure) => `Total ${subject} for the month: ${figure}.`,
  (_, subject, figure) => `Records show ${figure} ${subject}.`,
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

/** Meeting notes with three key facts among remarks that hold no figure. */
export function generateNotes(random: Random, split: Split): Notes {
  const { place, counts } = random.pick(PLACES);
  const figures = drawFigures(random, split);
  const facts: Fact[] = [];
  const lines = random.sample(counts, figures.length).map(([verb = "", subject = ""], index) => {
    const figure = figures[index] ?? 0;
    facts.push({ subject, figure });
    return random.pick(FACT_LINES)(verb, subject, figure);
  });
  const asides = random.sample(ASIDES, random.int(3, 6)).map((aside) => `${random.pick(PEOPLE)} ${aside}`);
  const name = random.pick(NAMES);
  const title = `Meeting notes: the ${name} ${place}, ${random.pick(MONTHS.split(" "))}`;
  return { text: `${title}\n\n${random.shuffle([...lines, ...asides]).join("\n")}\n`, facts, name, place };
}

/** Whether a text says whose notes these are. Listing other places too is a guess. */
export function namesPlace(text: string, { name, place }: Notes): boolean {
  const plain = text
    .toLowerCase()
    .replace("harbor", "harbour")
    .replace(/help[ -]desk/, "helpdesk");
  const words = new Set(plain.match(/[a-z]+/g));
  const named = [...NAMES, ...PLACES.map((known) => known.place)].filter((word) =>
    words.has(word.toLowerCase()),
  );
  return named.length > 0 && named.every((word) => word === name || word === place);
}

/** The figures' sum is a multiple of 5 in `test` and never in `train`, so the splits share no task. */
function drawFigures(random: Random, split: Split): number[] {
  for (;;) {
    const figures = [random.int(100, 999), random.int(100, 999), random.int(1000, 9999)];
    const held = figures.reduce((a, b) => a + b) % 5 === 0;
    if (held === (split === "test") && new Set(figures).size === 3) return random.shuffle(figures);
  }
}
