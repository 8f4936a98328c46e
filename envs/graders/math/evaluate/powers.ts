// The exponential and the logarithm, from which every other irrational value comes.

import {
  type Arithmetic,
  bitsOf,
  isZero,
  MAX_BITS,
  magnitude,
  NeedsPrecision,
  negative,
  sizeOf,
  Undefined,
  type Value,
  whole,
} from "./arithmetic.js";
import { TooLarge } from "./work.js";

type Pair = readonly [re: bigint, im: bigint];

/** An exponent such as 1/3 takes the real root of a negative number, as schools do. */
const MAX_ODD_ROOT = 99n;

function product([a, b]: Pair, [c, d]: Pair, bits: bigint): Pair {
  return b === 0n && d === 0n ? [(a * c) >> bits, 0n] : [(a * c - b * d) >> bits, (a * d + b * c) >> bits];
}

/** Halves the argument until the series is short, then squares the sum back. */
function fixedExp(math: Arithmetic, [re, im]: Pair): Pair {
  const halvings =
    Math.max(0, bitsOf(magnitude(re) | magnitude(im)) - math.bits) + Math.ceil(Math.sqrt(math.bits));
  const guard = BigInt(halvings + 16);
  const bits = BigInt(math.bits) + guard;
  math.work.multiply(Number(bits), (halvings + Math.sqrt(math.bits)) * (im === 0n ? 2 : 5));
  const small: Pair = [re << 16n, im << 16n];
  let sum: Pair = [1n << bits, 0n];
  for (let term = sum, n = 1n; term[0] !== 0n || term[1] !== 0n; n++) {
    const [a, b] = product(term, small, bits);
    term = [a / n, b / n];
    sum = [sum[0] + term[0], sum[1] + term[1]];
  }
  for (let count = 0; count < halvings; count++) sum = product(sum, sum, bits);
  return [sum[0] >> guard, sum[1] >> guard];
}

export function exp(math: Arithmetic, value: Value): Value {
  const { re, im } = math.rounded(value);
  if (magnitude(re) / math.one > math.reach) throw new NeedsPrecision();
  return math.fixed(...fixedExp(math, [re, im]));
}

/** Starts from the logarithm in floating point, and adds the series for the ratio that is left. */
export function ln(math: Arithmetic, value: Value): Value {
  const { re, im } = math.rounded(value);
  if (re === 0n && im === 0n) throw new Undefined();
  const bits = BigInt(math.bits);
  const dropped = bitsOf(magnitude(re) | magnitude(im)) - 60;
  const [x, y] = [Number(re >> BigInt(dropped)), Number(im >> BigInt(dropped))];
  const fixed = (number: number): bigint => BigInt(Math.round(number * 2 ** 40)) << (bits - 40n);
  let sum: Pair = [
    fixed(Math.log(Math.hypot(x, y)) + (dropped - math.bits) * Math.LN2),
    fixed(Math.atan2(y, x)),
  ];
  const ratio = product([re, im], fixedExp(math, [-sum[0], -sum[1]]), bits);
  const rest: Pair = [math.one - ratio[0], -ratio[1]];
  const terms = Math.ceil(math.bits / 36);
  math.work.multiply(math.bits, 4 * terms);
  for (let power = rest, n = 1n; n <= terms; n++, power = product(power, rest, bits)) {
    sum = [sum[0] - power[0] / n, sum[1] - power[1] / n];
  }
  return math.fixed(...sum);
}

export function power(math: Arithmetic, base: Value, exponent: Value): Value {
  const count = math.integer(exponent);
  if (count !== undefined) return wholePower(math, base, count);
  if (isZero(base)) {
    if (exponent.re <= 0n) throw new Undefined();
    return base;
  }
  const isReal = base.im === 0n && exponent.im === 0n && exponent.exact;
  if (isReal && base.re < 0n && exponent.over % 2n === 1n && exponent.over <= MAX_ODD_ROOT) {
    const size = power(math, negative(base), exponent);
    return exponent.re % 2n === 0n ? size : negative(size);
  }
  if (isReal && exponent.over === 2n) return wholePower(math, squareRoot(math, base), exponent.re);
  return exp(math, math.multiply(ln(math, base), exponent));
}

/** Newton's method, from a start in floating point. */
function squareRoot(math: Arithmetic, real: Value): Value {
  const square = magnitude(math.rounded(real).re) * math.one;
  const half = BigInt((bitsOf(square) >> 1) - 50);
  let root = BigInt(Math.round(Math.sqrt(Number(square >> (2n * half))))) << half;
  for (let good = 40; good < math.bits + math.reach; good *= 2) {
    math.work.multiply(2 * math.bits);
    root = (root + square / root) >> 1n;
  }
  return real.re < 0n ? math.fixed(0n, root) : math.fixed(root, 0n);
}

function wholePower(math: Arithmetic, base: Value, count: bigint): Value {
  if (count < 0n) return math.divide(whole(1), wholePower(math, base, -count));
  if (count === 0n && isZero(base)) throw new Undefined();
  if (base.exact && Math.max(0, sizeOf(base) - 4) * Number(count) > MAX_BITS) throw new TooLarge();
  math.work.spend(2 * bitsOf(count));
  let result = whole(1);
  for (const bit of count.toString(2)) {
    result = math.multiply(result, result);
    if (bit === "1") result = math.multiply(result, base);
  }
  return result;
}
