// Complex numbers on BigInt. A rational stays exact. Any other value has a precision that follows the sizes of all
// the numbers that it met, so that no near miss fits inside the rounding.

import { TooLarge, type Work } from "./work.js";

/** (re + im·i) / over, where `over` is positive. */
export type Value = {
  readonly re: bigint;
  readonly im: bigint;
  readonly over: bigint;
  readonly exact: boolean;
};

/** A value that does not exist, such as 1/0. It equals nothing. */
export class Undefined extends Error {}
/** A number too large, too small or too long for the precision in use. */
export class NeedsPrecision extends Error {}

export const MAX_BITS = 66_000;
const SMALL = 1n << 32n;

export function whole(number: bigint | number): Value {
  return { re: BigInt(number), im: 0n, over: 1n, exact: true };
}

export function magnitude(number: bigint): bigint {
  return number < 0n ? -number : number;
}

/** Up to three more than the true count. */
export function bitsOf(number: bigint): number {
  const size = magnitude(number);
  return size < SMALL ? 32 - Math.clz32(Number(size)) : size.toString(16).length * 4;
}

export function sizeOf({ re, im, over }: Value): number {
  return bitsOf(magnitude(re) | magnitude(im) | over);
}

export function gcd(first: bigint, second: bigint): bigint {
  let [a, b] = [magnitude(first), magnitude(second)];
  while (b !== 0n) [a, b] = [b, a % b];
  return a;
}

export function isZero({ re, im }: Value): boolean {
  return re === 0n && im === 0n;
}

export function negative(value: Value): Value {
  return { ...value, re: -value.re, im: -value.im };
}

export class Arithmetic {
  /** The bits after the point of a rounded value. */
  readonly bits: number;
  readonly one: bigint;
  /** What is smaller than this is rounding. A product of two numbers within reach is far larger. */
  private readonly noise: bigint;
  private readonly least: bigint;
  private readonly most: bigint;

  /** Rounded values lie between 2^-reach and 2^reach, and meet only exact ones of at most `reach` bits. */
  constructor(
    readonly reach: number,
    readonly work: Work,
  ) {
    this.bits = 5 * reach + 32;
    this.one = 1n << BigInt(this.bits);
    this.noise = this.one >> BigInt(3 * reach + 8);
    this.least = this.one >> BigInt(reach);
    this.most = this.one << BigInt(reach);
  }

  add(a: Value, b: Value): Value {
    if (a.over === b.over) return this.result(a.re + b.re, a.im + b.im, a.over, a, b);
    return this.result(a.re * b.over + b.re * a.over, a.im * b.over + b.im * a.over, a.over * b.over, a, b);
  }

  subtract(a: Value, b: Value): Value {
    return this.add(a, negative(b));
  }

  multiply(a: Value, b: Value): Value {
    return this.result(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re, a.over * b.over, a, b);
  }

  divide(a: Value, b: Value): Value {
    if (isZero(b)) throw new Undefined();
    if (b.im === 0n) {
      const scale = b.re < 0n ? -b.over : b.over;
      return this.result(a.re * scale, a.im * scale, a.over * magnitude(b.re), a, b);
    }
    const [re, im] = [a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im];
    return this.result(re * b.over, im * b.over, a.over * (b.re * b.re + b.im * b.im), a, b);
  }

  equal(a: Value, b: Value): boolean {
    if (!a.exact || !b.exact) return isZero(this.subtract(a, b));
    this.work.multiply(Math.max(sizeOf(a), sizeOf(b)), 2);
    return a.re * b.over === b.re * a.over && a.im * b.over === b.im * a.over;
  }

  /** Below zero when `a` is the smaller. Both must be real. */
  compare(a: Value, b: Value): number {
    if (a.im !== 0n || b.im !== 0n) throw new Undefined();
    const { re } = this.subtract(a, b);
    return re < 0n ? -1 : Number(re > 0n);
  }

  floor(value: Value): bigint {
    if (value.im !== 0n) throw new Undefined();
    this.work.multiply(sizeOf(value));
    const re = value.exact ? value.re : value.re + this.noise;
    return (re < 0n ? re - value.over + 1n : re) / value.over;
  }

  /** The value as a whole number, if it is one. */
  integer(value: Value): bigint | undefined {
    if (value.im !== 0n) return undefined;
    if (value.over === 1n) return value.re;
    const below = this.floor(value);
    return this.equal(value, whole(below)) ? below : undefined;
  }

  rounded(value: Value): Value {
    if (!value.exact) return value;
    this.admit(value);
    return this.result(value.re, value.im, value.over, { ...value, exact: false });
  }

  /** A rounded value from its parts, which have `bits` bits after the point. */
  fixed(re: bigint, im: bigint): Value {
    return { re: this.settled(re), im: this.settled(im), over: this.one, exact: false };
  }

  private settled(part: bigint): bigint {
    const size = magnitude(part);
    if (size < this.noise) return 0n;
    if (size < this.least || size > this.most) throw new NeedsPrecision();
    return part;
  }

  private admit(value: Value): void {
    if (value.exact && sizeOf(value) > this.reach) throw new NeedsPrecision();
  }

  private result(re: bigint, im: bigint, over: bigint, a: Value, b = a): Value {
    if (!a.exact || !b.exact) {
      this.admit(a);
      this.admit(b);
      this.work.multiply(2 * this.bits, 3);
      return over === this.one
        ? this.fixed(re, im)
        : this.fixed((re * this.one) / over, (im * this.one) / over);
    }
    const size = sizeOf({ re, im, over, exact: true });
    if (size > MAX_BITS) throw new TooLarge();
    this.work.multiply(size, 2);
    // Euclid's algorithm is slow on long numbers, and nothing needs those in lowest terms.
    if (over === 1n || size > 128) return { re, im, over, exact: true };
    this.work.spend(size / 8);
    const common = gcd(gcd(over, re), im);
    return { re: re / common, im: im / common, over: over / common, exact: true };
  }
}
