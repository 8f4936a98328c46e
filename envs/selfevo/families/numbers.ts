import type { Random } from "../../core/random.js";

/** The whole numbers from 0 up to, but not including, `count`. */
export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function gcd(a: bigint, b: bigint): bigint {
  let [x, y] = [a, b];
  while (y !== 0n) [x, y] = [y, x % y];
  return x < 0n ? -x : x;
}

/** The remainder from 0 to `modulus` - 1, for a negative `value` too. */
export function mod(value: bigint, modulus: bigint): bigint {
  return ((value % modulus) + modulus) % modulus;
}

/** A fraction in lowest terms, or a whole number. */
export function fraction(top: bigint, bottom: bigint): string {
  const divisor = gcd(top, bottom) * (bottom < 0n ? -1n : 1n);
  return bottom === divisor ? `${top / divisor}` : `${top / divisor}/${bottom / divisor}`;
}

/** A whole number from -`limit` to `limit` other than 0. */
export function nonZero(random: Random, limit: number): number {
  return random.int(1, limit) * random.pick([1, -1]);
}

/** A whole number with exactly `count` digits. */
export function withDigits(random: Random, count: number): bigint {
  return BigInt(
    range(count)
      .map((place) => random.int(place === 0 ? 1 : 0, 9))
      .join(""),
  );
}

/** The same for the same numbers in any order, so that no retelling moves a problem to the other split. */
export function keyOf(givens: readonly (number | bigint | string)[]): string {
  return givens.map(String).sort().join(" ");
}
