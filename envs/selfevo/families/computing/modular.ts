/** A prime that keeps a count short. The product of two remainders is exact in a float. */
export const PRIME = 9_999_991;

/** `base` multiplied by itself `exponent` times, by squaring. */
export function power<T>(base: T, exponent: bigint, one: T, times: (a: T, b: T) => T): T {
  let result = one;
  for (const bit of exponent.toString(2)) {
    result = times(result, result);
    if (bit === "1") result = times(result, base);
  }
  return result;
}

const WITNESSES = [2n, 3n, 5n, 7n, 11n, 13n, 17n, 19n, 23n, 29n, 31n, 37n, 41n];

/** The Miller-Rabin test, which these witnesses make exact from 2 up to 3 * 10^24. */
export function isPrime(value: bigint): boolean {
  if (WITNESSES.some((prime) => value % prime === 0n)) return WITNESSES.includes(value);
  let odd = value - 1n;
  while (odd % 2n === 0n) odd /= 2n;
  return WITNESSES.every((witness) => {
    let rest = power(witness, odd, 1n, (a, b) => (a * b) % value);
    if (rest === 1n) return true;
    for (let exponent = odd; exponent < value - 1n; exponent *= 2n) {
      if (rest === value - 1n) return true;
      rest = (rest * rest) % value;
    }
    return false;
  });
}
