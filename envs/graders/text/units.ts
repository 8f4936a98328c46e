import type Fraction from "fraction.js";
import type { Quantity } from "./quantity.js";

const MAX_PLACES = 40;

/** For each dimension, its units and their sizes. An answer may restate itself in another of them. */
const DIMENSIONS: readonly Record<string, number>[] = [
  { "s sec second": 1, "min minute": 60, "h hr hour": 3600, day: 86_400, week: 604_800 },
  { month: 1, "yr year": 12 },
  { mm: 1, "cm centimeter centimetre": 10, "m meter metre": 1000, "km kilometer kilometre": 1e6 },
  { "in inch inche": 1, "ft foot feet": 12, "yd yard": 36, "mi mile": 63_360 },
  { mg: 1, "g gram": 1000, "kg kilogram": 1e6 },
  { "oz ounce": 1, "lb pound": 16 },
  { "ml milliliter millilitre": 1, "l liter litre": 1000 },
  { cent: 1, "$ dollar": 100 },
];

const UNITS = new Map(
  DIMENSIONS.flatMap((units, dimension) =>
    Object.entries(units).flatMap(([names, size]) =>
      names.split(" ").map((name) => [name, { dimension, size }]),
    ),
  ),
);

export function isMeasure(unit: string): boolean {
  return unitNamed(unit) !== undefined;
}

function unitNamed(unit: string): { dimension: number; size: number } | undefined {
  return UNITS.get(unit) ?? UNITS.get(unit.replace(/(?<=..)s$/, ""));
}

/** The sizes of two quantities' units, when both measure the same thing. */
export function unitSizes(a: Quantity, b: Quantity): readonly [number, number] | undefined {
  const [first, second] = [unitNamed(a.unit), unitNamed(b.unit)];
  return first && first.dimension === second?.dimension ? [first.size, second.size] : undefined;
}

/** Whether two quantities say the same: "3/4" and "75%", "2 hours" and "120 minutes", "10/3" and "3.33". */
export function restates(a: Quantity, b: Quantity): boolean {
  if (!a.value || !b.value) return false;
  if (a.value.equals(b.value) || roundsTo(a.value, b.value) || roundsTo(b.value, a.value)) return true;
  const sizes = unitSizes(a, b);
  return sizes !== undefined && a.value.mul(sizes[0]).equals(b.value.mul(sizes[1]));
}

/** Only a fraction that no decimal can spell may be restated by rounding. */
function roundsTo(exact: Fraction, decimal: Fraction): boolean {
  if (10n ** BigInt(MAX_PLACES) % exact.d === 0n || decimal.d === 1n) return false;
  for (let places = 1; places <= MAX_PLACES; places++) {
    const scale = 10n ** BigInt(places);
    if (scale % decimal.d !== 0n) continue;
    const [cut, wanted] = [(exact.n * scale * 2n) / exact.d, (decimal.n * scale) / decimal.d];
    return exact.s === decimal.s && (cut / 2n === wanted || (cut + 1n) / 2n === wanted);
  }
  return false;
}
