import Fraction from "fraction.js";
import {
  type Arithmetic,
  approximate,
  bits,
  MAX_BITS,
  Refusal,
  TOO_LARGE,
  toNumber,
  type Value,
} from "./arithmetic.js";

export interface CalculatorFunction {
  /** The fewest and the most arguments. */
  readonly arity: readonly [number, number];
  apply(math: Arithmetic, first: Value, ...rest: Value[]): Value;
}

const LARGEST = 1n << BigInt(MAX_BITS);
const exact = (whole: bigint): Fraction => new Fraction(whole);
const [ZERO, ONE, TEN, HALF] = [exact(0n), exact(1n), exact(10n), new Fraction(1n, 2n)];

function whole(value: Value): bigint {
  if (typeof value === "number" ? !Number.isSafeInteger(value) : value.d !== 1n) {
    throw new Refusal("this function takes whole numbers");
  }
  return typeof value === "number" ? BigInt(value) : value.s * value.n;
}

function natural(value: Value): bigint {
  const result = whole(value);
  if (result < 0n) throw new Refusal("this function takes no negative number");
  return result;
}

function sign(value: Value): number {
  if (typeof value === "number") return Math.sign(value);
  return value.n === 0n ? 0 : Number(value.s);
}

const abs = (math: Arithmetic, x: Value): Value => (sign(x) < 0 ? math.negate(x) : x);
const sum = (math: Arithmetic, ...xs: Value[]): Value => xs.reduce((a, b) => math.add(a, b));
const below = (math: Arithmetic, a: Value, b: Value): boolean => sign(math.add(a, math.negate(b))) < 0;

function floor(math: Arithmetic, x: Value): Value {
  const result = math.floorDivide(x, ONE);
  return typeof result === "number" && Number.isSafeInteger(result) ? exact(BigInt(result)) : result;
}

/** Applies a rounding to the magnitude, so that both signs move alike. */
function symmetric(math: Arithmetic, x: Value, rounding: (magnitude: Value) => Value): Value {
  return sign(x) < 0 ? math.negate(rounding(math.negate(x))) : rounding(x);
}

function round(math: Arithmetic, x: Value, places: Value = ZERO): Value {
  const scale = math.power(TEN, exact(whole(places)));
  return symmetric(math, x, (m) => math.divide(floor(math, math.add(math.multiply(m, scale), HALF)), scale));
}

/** The product of `count` numbers down from `top`, divided by `count!` when `choose` is set. */
function falling(math: Arithmetic, top: bigint, count: bigint, choose: boolean): Fraction {
  if (count > top) return ZERO;
  const steps = choose && top - count < count ? top - count : count;
  if (steps > BigInt(MAX_BITS)) throw TOO_LARGE;
  math.spend(Number(steps) * (2000 + Math.min(MAX_BITS, Number(steps) * bits(top)) / 2) + bits(top) * 256);
  let product = 1n;
  for (let i = 0n; i < steps; i++) {
    product = choose ? (product * (top - i)) / (i + 1n) : product * (top - i);
    if (product > LARGEST) throw TOO_LARGE;
  }
  return exact(product);
}

export function factorial(math: Arithmetic, x: Value): Value {
  return falling(math, natural(x), natural(x), false);
}

function gcd(math: Arithmetic, a: Value, b: Value): Value {
  const [x, y] = [exact(whole(a)), exact(whole(b))];
  math.spend(bits(x.n) * bits(y.n));
  return x.gcd(y);
}

function lcm(math: Arithmetic, a: Value, b: Value): Value {
  const divisor = gcd(math, a, b);
  return sign(divisor) === 0 ? ZERO : abs(math, math.multiply(math.divide(a, divisor), b));
}

function modularPower(math: Arithmetic, base: Value, exponent: bigint, modulus: Value): Value {
  const m = natural(modulus);
  let factor = whole(math.modulo(base, modulus));
  math.spend(bits(exponent) * (bits(m) + 256) * (16 + bits(m) / 64));
  let result = 1n % m;
  for (const bit of [...exponent.toString(2)].reverse()) {
    if (bit === "1") result = (result * factor) % m;
    factor = (factor * factor) % m;
  }
  return exact(result);
}

/** The natural logarithm, also of a number beyond the range of floating point. */
function ln(x: Value): number {
  if (sign(x) <= 0) throw new Refusal("a logarithm takes a number above zero");
  if (typeof x === "number" || Math.max(bits(x.n), bits(x.d)) < 1000) return Math.log(toNumber(x));
  const lnWhole = (n: bigint, shift = Math.max(0, bits(n) - 64)): number =>
    Math.log(Number(n >> BigInt(shift))) + shift * Math.LN2;
  return lnWhole(x.n) - lnWhole(x.d);
}

/** Rounds away the last bits, so that `floor(log10(1000))` is 3. */
const logarithm = (x: Value, lnBase: number): number => Number(approximate(ln(x) / lnBase).toPrecision(15));

const unary = (apply: CalculatorFunction["apply"]): CalculatorFunction => ({ arity: [1, 1], apply });
const real = (fn: (x: number) => number): CalculatorFunction => unary((_, x) => approximate(fn(toNumber(x))));
const binary = (fn: (math: Arithmetic, a: Value, b: Value) => Value): CalculatorFunction => ({
  arity: [2, 2],
  apply: fn,
});
const folded = (fn: (math: Arithmetic, a: Value, b: Value) => Value): CalculatorFunction => ({
  arity: [1, Infinity],
  apply: (math, ...xs) => xs.reduce((a, b) => fn(math, a, b)),
});

/** Pi is approximate, so a sine or cosine that should be 0 comes out near 1e-16. */
const circular = (fn: (x: number) => number) => (x: number) =>
  Math.abs(x) > 1 && Math.abs(fn(x)) < 1e-15 * Math.min(Math.abs(x), 1000) ? 0 : fn(x);
const [sin, cos] = [circular(Math.sin), circular(Math.cos)];
const comb = binary((math, n, k) => falling(math, natural(n), natural(k), true));
const perm = binary((math, n, k) => falling(math, natural(n), natural(k), false));

export const FUNCTIONS: ReadonlyMap<string, CalculatorFunction> = new Map(
  Object.entries<CalculatorFunction>({
    abs: unary(abs),
    sign: unary((_, x) => exact(BigInt(sign(x)))),
    floor: unary(floor),
    ceil: unary((math, x) => math.negate(floor(math, math.negate(x)))),
    trunc: unary((math, x) => symmetric(math, x, (m) => floor(math, m))),
    round: { arity: [1, 2], apply: round },
    min: folded((math, a, b) => (below(math, b, a) ? b : a)),
    max: folded((math, a, b) => (below(math, a, b) ? b : a)),
    sum: { arity: [1, Infinity], apply: sum },
    mean: { arity: [1, Infinity], apply: (m, ...xs) => m.divide(sum(m, ...xs), exact(BigInt(xs.length))) },
    gcd: folded(gcd),
    lcm: folded(lcm),
    mod: binary((math, a, b) => math.modulo(a, b)),
    pow: {
      arity: [2, 3],
      apply: (math, base, exponent: Value, modulus?: Value) =>
        modulus === undefined
          ? math.power(base, exponent)
          : modularPower(math, base, natural(exponent), modulus),
    },
    sqrt: unary((math, x) => math.power(x, HALF)),
    cbrt: unary((math, x) => (typeof x === "number" ? Math.cbrt(x) : math.power(x, new Fraction(1n, 3n)))),
    isqrt: unary((math, x) => exact(math.wholeRoot(natural(x), 2n))),
    factorial: unary(factorial),
    comb,
    ncr: comb,
    binomial: comb,
    perm,
    npr: perm,
    exp: real(Math.exp),
    ln: unary((_, x) => ln(x)),
    log: { arity: [1, 2], apply: (_, x, base?: Value) => logarithm(x, base === undefined ? 1 : ln(base)) },
    log2: unary((_, x) => logarithm(x, Math.LN2)),
    log10: unary((_, x) => logarithm(x, Math.LN10)),
    sin: real(sin),
    cos: real(cos),
    tan: real((x) => sin(x) / cos(x)),
    asin: real(Math.asin),
    acos: real(Math.acos),
    atan: real(Math.atan),
    atan2: binary((_, y, x) => Math.atan2(toNumber(y), toNumber(x))),
    sinh: real(Math.sinh),
    cosh: real(Math.cosh),
    tanh: real(Math.tanh),
    hypot: binary((math, a, b) => math.power(math.add(math.multiply(a, a), math.multiply(b, b)), HALF)),
    radians: real((x) => (x * Math.PI) / 180),
    degrees: real((x) => (x * 180) / Math.PI),
  }),
);
