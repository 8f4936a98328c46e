import type { Random } from "../../../../core/random.js";
import { nonZero, range } from "../../numbers.js";

/** Coefficients, from the constant up. */
export type Polynomial = readonly bigint[];

export function drawPolynomial(random: Random, degree: number, limit: number): Polynomial {
  return range(degree + 1).map(() => BigInt(nonZero(random, limit)));
}

export function plus(a: Polynomial, b: Polynomial): Polynomial {
  return range(Math.max(a.length, b.length)).map((power) => (a[power] ?? 0n) + (b[power] ?? 0n));
}

export function times(a: Polynomial, b: Polynomial): Polynomial {
  return range(a.length + b.length - 1).map((power) =>
    a.reduce((total, coefficient, own) => total + coefficient * (b[power - own] ?? 0n), 0n),
  );
}

/** Writes multiples of symbols as a sum, such as `2x - y + 3`. A constant's symbol is empty. */
export function sumText(terms: readonly (readonly [coefficient: bigint, symbol: string])[]): string {
  const signed = terms
    .filter(([coefficient]) => coefficient !== 0n)
    .map(([coefficient, symbol]) => {
      const size = coefficient < 0n ? -coefficient : coefficient;
      return `${coefficient < 0n ? "-" : "+"} ${size === 1n && symbol ? "" : size}${symbol}`;
    });
  return signed.join(" ").replace(/^\+ /, "").replace(/^- /, "-") || "0";
}

export function polynomialText(polynomial: Polynomial): string {
  const symbol = (power: number): string => ["", "x"][power] ?? (power < 10 ? `x^${power}` : `x^{${power}}`);
  return sumText(polynomial.map((coefficient, power) => [coefficient, symbol(power)] as const).reverse());
}
