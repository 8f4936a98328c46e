// The functions that an answer may name.

import {
  type Arithmetic,
  gcd,
  magnitude,
  negative,
  sizeOf,
  Undefined,
  type Value,
  whole,
} from "./arithmetic.js";
import { exp, ln, power } from "./powers.js";
import { TooLarge } from "./work.js";

type Unary = (math: Arithmetic, x: Value) => Value;

export const I: Value = { re: 0n, im: 1n, over: 1n, exact: true };
const [ONE, TWO] = [whole(1), whole(2)];
const HALF: Value = { ...ONE, over: 2n };
const MAX_FACTORS = 5000n;

export function pi(math: Arithmetic): Value {
  return math.divide(ln(math, whole(-1)), I);
}

/** A number from 0 to 2^32 that depends on every character. */
export function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return (hash ^ (hash >>> 13)) >>> 0;
}

/** Stands for a function of which nothing is known: the same value for the same arguments, and another for others. */
export function arbitrary(math: Arithmetic, name: string, args: readonly Value[]): Value {
  const places = args.map((value) => {
    math.work.multiply(sizeOf(value), 8);
    // The odd scale and the half keep a rounded value away from the step between two places.
    return [value.re, value.im].map(
      (part) => ((part * (3n << 80n)) / value.over + (part < 0n ? -1n : 1n)) / 3n,
    );
  });
  const text = places.flat().map((place) => place.toString(32));
  return { ...whole(hashOf(`${name}(${text})`) + 1), over: 1n << 30n };
}

function hyperbolic(math: Arithmetic, x: Value): { sinh: Value; cosh: Value } {
  const up = exp(math, x);
  const down = math.divide(ONE, up);
  return { sinh: math.divide(math.subtract(up, down), TWO), cosh: math.divide(math.add(up, down), TWO) };
}

function circular(pick: (sin: Value, cos: Value) => readonly [above: Value, below: Value]): Unary {
  return (math, x) => {
    const { sinh, cosh } = hyperbolic(math, math.multiply(I, x));
    return math.divide(...pick(math.divide(sinh, I), cosh));
  };
}

function arcsin(math: Arithmetic, x: Value): Value {
  const cos = power(math, math.subtract(ONE, math.multiply(x, x)), HALF);
  return math.divide(ln(math, math.add(cos, math.multiply(I, x))), I);
}

function arctan(math: Arithmetic, x: Value): Value {
  const turn = math.multiply(I, x);
  return math.divide(ln(math, math.divide(math.add(ONE, turn), math.subtract(ONE, turn))), math.add(I, I));
}

export function abs(math: Arithmetic, x: Value): Value {
  if (x.im === 0n) return { ...x, re: magnitude(x.re) };
  return power(math, math.multiply(x, { ...x, im: -x.im }), HALF);
}

/** top · (top − step) · …, with `count` factors. */
function falling(math: Arithmetic, top: Value, count: bigint, step = 1n): Value {
  if (count > MAX_FACTORS) throw new TooLarge();
  if (count <= 0n) return ONE;
  if (count === 1n) return top;
  const half = count / 2n;
  const middle = math.subtract(top, whole(half * step));
  return math.multiply(falling(math, top, half, step), falling(math, middle, count - half, step));
}

/** Between whole numbers it is any function with x! = x · (x − 1)!, which is all that identities of factorials use. */
function factorial(math: Arithmetic, x: Value): Value {
  const below = math.floor(x);
  if (math.integer(x) !== undefined) return falling(math, whole(natural(math, x)), below);
  const part = math.subtract(x, whole(below));
  const start = arbitrary(math, "!", [part]);
  return below < 0n
    ? math.divide(start, falling(math, part, -below))
    : math.multiply(start, falling(math, x, below));
}

function binomial(math: Arithmetic, n: Value, k: Value): Value {
  const rest = math.subtract(n, k);
  const [chosen, left] = [math.integer(k), math.integer(rest)];
  const count = left !== undefined && left >= 0n && (chosen === undefined || left < chosen) ? left : chosen;
  if (count === undefined)
    return math.divide(factorial(math, n), math.multiply(factorial(math, k), factorial(math, rest)));
  return count < 0n ? whole(0) : math.divide(falling(math, n, count), falling(math, whole(count), count));
}

export function natural(math: Arithmetic, x: Value): bigint {
  const number = math.integer(x);
  if (number === undefined || number < 0n) throw new Undefined();
  return number;
}

function divisor(math: Arithmetic, a: Value, b: Value): Value {
  const size = Math.max(sizeOf(a), sizeOf(b));
  math.work.spend(size * (1 + size / 2000));
  return whole(gcd(natural(math, abs(math, a)), natural(math, abs(math, b))));
}

const UNARY: Readonly<Record<string, Unary>> = {
  sin: circular((sin) => [sin, ONE]),
  cos: circular((_, cos) => [cos, ONE]),
  tan: circular((sin, cos) => [sin, cos]),
  cot: circular((sin, cos) => [cos, sin]),
  sec: circular((_, cos) => [ONE, cos]),
  csc: circular((sin) => [ONE, sin]),
  arcsin,
  arctan,
  arccos: (math, x) => math.subtract(math.divide(pi(math), TWO), arcsin(math, x)),
  arccot: (math, x) => math.subtract(math.divide(pi(math), TWO), arctan(math, x)),
  sinh: (math, x) => hyperbolic(math, x).sinh,
  cosh: (math, x) => hyperbolic(math, x).cosh,
  tanh: (math, x) => math.divide(hyperbolic(math, x).sinh, hyperbolic(math, x).cosh),
  exp,
  ln,
  abs,
  floor: (math, x) => whole(math.floor(x)),
  ceil: (math, x) => whole(-math.floor(negative(x))),
  "!": factorial,
  "!!": (math, x) => falling(math, x, natural(math, math.add(x, ONE)) / 2n, 2n),
};

const BINARY: Readonly<Record<string, (math: Arithmetic, a: Value, b: Value) => Value>> = {
  root: (math, x, index) => power(math, x, math.divide(ONE, index)),
  log: (math, x, base) => math.divide(ln(math, x), ln(math, base)),
  binom: binomial,
  min: (math, a, b) => (math.compare(a, b) < 0 ? a : b),
  max: (math, a, b) => (math.compare(a, b) > 0 ? a : b),
  gcd: divisor,
  lcm: (math, a, b) => math.divide(abs(math, math.multiply(a, b)), divisor(math, a, b)),
};

export function applied(math: Arithmetic, name: string, args: readonly Value[]): Value {
  const [unary, binary] = [UNARY[name], BINARY[name]];
  if (unary && args.length === 1) return unary(math, args[0] as Value);
  if (!binary || args.length < 2 || (name === "log" && args.length > 2)) throw new Undefined();
  return args.reduce((a, b) => binary(math, a, b));
}
