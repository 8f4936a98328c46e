import Fraction from "fraction.js";

/** A `Fraction` is exact. A `number` is an approximation, and so is all that is computed from it. */
export type Value = Fraction | number;

/** Why an expression has no result. It is no `Error`, since a stack trace costs more than the sum did. */
export class Refusal {
  constructor(readonly message: string) {}
}

/** About 10,000 decimal digits. */
export const MAX_BITS = 33_220;
/** In bits times bits, the cost of reducing a fraction. This much takes a few milliseconds. */
const MAX_WORK = 1e8;
const SMALL = 1n << 32n;

export const TOO_LARGE = new Refusal("the result is too large: the limit is about 10,000 digits");
const TOO_COSTLY = new Refusal("the expression takes too much work; split it or use smaller numbers");
const ZERO_DIVISOR = new Refusal("division by zero");

/** The length in bits of a whole number that is not negative. */
export function bits(whole: bigint): number {
  if (whole < SMALL) return 32 - Math.clz32(Number(whole));
  const hex = whole.toString(16);
  return hex.length * 4 + 28 - Math.clz32(Number.parseInt(hex.charAt(0), 16));
}

export function toNumber(value: Value): number {
  if (typeof value === "number") return value;
  const [top, bottom] = [Math.max(0, bits(value.n) - 1000), Math.max(0, bits(value.d) - 1000)];
  const scaled = Number((value.s * value.n) >> BigInt(top)) / Number(value.d >> BigInt(bottom));
  return approximate(scaled * 2 ** (top - bottom));
}

export function approximate(value: number): number {
  if (Number.isNaN(value)) throw new Refusal("the result is not a real number");
  if (!Number.isFinite(value)) throw new Refusal("the result is infinite, or too large to approximate");
  return value;
}

function size(value: Fraction): number {
  return Math.max(bits(value.n), bits(value.d));
}

/** Arithmetic for one expression. It prices each operation before doing it, so none can run long. */
export class Arithmetic {
  #work = 0;

  spend(work: number): void {
    this.#work += work;
    if (this.#work > MAX_WORK) throw TOO_COSTLY;
  }

  add(a: Value, b: Value): Value {
    if (typeof a === "number" || typeof b === "number") return approximate(toNumber(a) + toNumber(b));
    this.#price(a, b, b.d);
    return this.#bounded(a.add(b));
  }

  negate(a: Value): Value {
    if (typeof a === "number") return -a;
    this.#price(a, a, 1n);
    return a.neg();
  }

  multiply(a: Value, b: Value): Value {
    if (typeof a === "number" || typeof b === "number") return approximate(toNumber(a) * toNumber(b));
    this.#price(a, b, b.d);
    return this.#bounded(a.mul(b));
  }

  divide(a: Value, b: Value): Value {
    if (typeof b === "number" ? b === 0 : b.n === 0n) throw ZERO_DIVISOR;
    if (typeof a === "number" || typeof b === "number") return approximate(toNumber(a) / toNumber(b));
    const even = a.d === 1n && b.d === 1n && a.n % b.n === 0n;
    this.#price(a, b, even ? 1n : b.n);
    return this.#bounded(a.div(b));
  }

  /** Rounds toward minus infinity, as Python's `//` does. */
  floorDivide(a: Value, b: Value): Value {
    if (typeof a === "number" || typeof b === "number") return Math.floor(toNumber(this.divide(a, b)));
    if (b.n === 0n) throw ZERO_DIVISOR;
    this.#price(a, b, 1n);
    const [top, bottom] = [a.s * b.s * a.n * b.d, a.d * b.n];
    return this.#bounded(new Fraction(top / bottom - (top % bottom < 0n ? 1n : 0n)));
  }

  /** Takes the sign of the divisor, as Python's `%` does. */
  modulo(a: Value, b: Value): Value {
    return this.add(a, this.negate(this.multiply(b, this.floorDivide(a, b))));
  }

  power(base: Value, exponent: Value): Value {
    if (typeof base !== "number" && typeof exponent !== "number") {
      if (base.n === 0n && exponent.s < 0n && exponent.n > 0n) throw ZERO_DIVISOR;
      const root = exponent.d === 1n ? base : this.#exactRoot(base, exponent.d);
      const exact = root && this.#wholePower(root, exponent.s * exponent.n);
      if (exact) return exact;
      if (base.s < 0n && exponent.d % 2n === 1n) {
        const magnitude = this.power(-toNumber(base), exponent);
        return exponent.n % 2n === 1n ? this.negate(magnitude) : magnitude;
      }
    }
    const result = approximate(toNumber(base) ** toNumber(exponent));
    if (result === 0 && toNumber(base) !== 0) throw new Refusal("the result is too close to zero to hold");
    return result;
  }

  /** Gives undefined for a fraction too long to keep exact, as in thirty years of daily interest. */
  #wholePower(base: Fraction, exponent: bigint): Fraction | undefined {
    const times = exponent < 0n ? -exponent : exponent;
    if (base.n <= 1n && base.d === 1n) return times === 0n ? new Fraction(1n) : base.pow(2n - (times % 2n));
    const [top = 0, bottom = 0] = [base.n, base.d].map((part) =>
      part === 1n ? 1 : Number(times) * (part < SMALL ? Math.log2(Number(part)) : bits(part)),
    );
    const whole = base.n === 1n || base.d === 1n;
    if (!whole && top * bottom > MAX_WORK / 16) return undefined;
    if (Math.max(top, bottom) > MAX_BITS) throw TOO_LARGE;
    this.spend((top + 64) * (bottom + 64));
    const [n, d] = [(base.s * base.n) ** times, base.d ** times];
    return exponent < 0n ? new Fraction(d, n) : new Fraction(n, d);
  }

  #exactRoot(base: Fraction, degree: bigint): Fraction | undefined {
    if (degree > 64n || (base.s < 0n && degree % 2n === 0n)) return undefined;
    const [n, d] = [this.wholeRoot(base.n, degree), this.wholeRoot(base.d, degree)];
    return n ** degree === base.n && d ** degree === base.d ? new Fraction(base.s * n, d) : undefined;
  }

  /** The largest whole number whose power does not pass `whole`, by Newton's method. */
  wholeRoot(whole: bigint, degree: bigint): bigint {
    if (whole < 2n) return whole;
    const length = bits(whole);
    let guess = 1n << BigInt(Math.ceil(length / Number(degree)));
    for (;;) {
      this.spend((length + 256) * 128);
      const next = ((degree - 1n) * guess + whole / guess ** (degree - 1n)) / degree;
      if (next >= guess) return guess;
      guess = next;
    }
  }

  #price(a: Fraction, b: Fraction, divisor: bigint): void {
    this.spend((size(a) + size(b)) * (bits(a.d) + bits(divisor) + 64));
  }

  #bounded(value: Fraction): Fraction {
    if (size(value) > MAX_BITS) throw TOO_LARGE;
    return value;
  }
}
