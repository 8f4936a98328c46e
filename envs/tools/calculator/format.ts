import type Fraction from "fraction.js";
import type { Value } from "./arithmetic.js";

const SIGNIFICANT_DIGITS = 15;
const MAX_PLACES = 40;
const SCALE = 10n ** BigInt(MAX_PLACES);
/** A fraction with a longer denominator tells a reader nothing, so only its decimal is shown. */
const MAX_DENOMINATOR = 10n ** 100n;

/** A whole number or a short decimal is shown in full, and another fraction beside its approximation. */
export function formatValue(value: Value): string {
  if (typeof value === "number") return formatApproximate(value);
  const sign = value.s < 0n && value.n > 0n ? "-" : "";
  if (value.d === 1n) return sign + value.n;
  if (SCALE % value.d === 0n) {
    const digits = String((value.n * SCALE) / value.d).padStart(MAX_PLACES + 1, "0");
    return `${sign}${digits.slice(0, -MAX_PLACES)}.${digits.slice(-MAX_PLACES).replace(/0+$/, "")}`;
  }
  const decimal = `≈ ${sign}${leadingDigits(value)}`;
  return value.d > MAX_DENOMINATOR ? decimal : `${sign}${value.n}/${value.d} ${decimal}`;
}

/** Uses an exponent where plain digits would suggest that more of them are known. */
function formatApproximate(value: number): string {
  const rounded = Number(value.toPrecision(SIGNIFICANT_DIGITS));
  if (!Number.isFinite(rounded)) return value.toExponential();
  return Math.abs(rounded) >= 10 ** SIGNIFICANT_DIGITS ? rounded.toExponential() : String(rounded);
}

/** Works on whole numbers, since the fraction may lie beyond the range of floating point. */
function leadingDigits({ n, d }: Fraction): string {
  const shift = 20 - String(n).length + String(d).length;
  const scale = 10n ** BigInt(Math.abs(shift));
  const digits = shift >= 0 ? (n * scale) / d : n / (d * scale);
  const dropped = String(digits).length - SIGNIFICANT_DIGITS;
  const rounded = (digits / 10n ** BigInt(dropped - 1) + 5n) / 10n;
  if (Math.abs(shift) < 280) return formatApproximate(Number(`${rounded}e${dropped - shift}`));
  const [mantissa, exponent] = Number(rounded).toExponential().split("e");
  const power = Number(exponent) + dropped - shift;
  return `${mantissa}e${power > 0 ? "+" : ""}${power}`;
}
