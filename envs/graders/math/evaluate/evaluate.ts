import { arg, spelling, type Tree } from "../tree.js";
import { type Arithmetic, negative, Undefined, type Value, whole } from "./arithmetic.js";
import { applied, arbitrary, I, natural, pi } from "./functions.js";
import { exp, power } from "./powers.js";

/** A value for each variable. */
export type Point = ReadonlyMap<string, Value>;

/** The exact value of a numeral such as `0.25` or `1e-7`. */
export function decimal(numeral: string): Value {
  const [, digits = "", places = "", exponent = "0"] = /^(\d*)\.?(\d*)(?:e(.+))?$/.exec(numeral) ?? [];
  const shift = BigInt(Number(exponent) - places.length);
  const re = BigInt(digits + places);
  return shift < 0n ? { ...whole(re), over: 10n ** -shift } : whole(re * 10n ** shift);
}

/** Gives the values of trees at one point. */
export class Evaluator {
  /** Set when a function of real numbers gave one that is not, as the root of a negative number does. */
  leftReals = false;
  private readonly known = new Map<string, Value>();
  /** Rises whenever a value depends on the point. */
  private reads = 0;

  /** `constants` holds, by spelling, the values that are the same at every point. */
  constructor(
    private readonly math: Arithmetic,
    private readonly point: Point,
    private readonly constants = new Map<string, Value>(),
  ) {}

  value(node: Tree): Value {
    this.math.work.spend(1);
    const [key, reads] = [spelling(node), this.reads];
    const constant = this.constants.get(key);
    if (constant) return constant;
    const known = this.known.get(key);
    if (known || node.op === "series" || this.point.has(key)) this.reads++;
    const value = known ?? this.compute(node);
    (this.reads === reads ? this.constants : this.known).set(key, value);
    return value;
  }

  private compute(node: Tree): Value {
    const { math } = this;
    if (node.op === "series") return this.series(node);
    const args = node.args.map((inner) => this.value(inner));
    const [a, b] = args as [Value, Value];
    switch (node.op) {
      case "number":
        return math.multiply(decimal(node.text), whole(1));
      case "name":
        return this.named(node.text);
      case "add":
      case "mixed":
        return args.reduce((sum, term) => math.add(sum, term));
      case "multiply":
        return args.reduce((product, factor) => math.multiply(product, factor));
      case "negate":
        return negative(a);
      case "ratio":
      case "divide":
        if (args.length > 2) throw new Undefined();
        return math.divide(a, b);
      case "power":
        return this.noted(args, power(math, a, b));
      case "function":
        return this.noted(args, applied(math, node.text, args));
      case "unknown":
        return arbitrary(math, node.text, args);
      case "degrees":
        return math.divide(math.multiply(a, pi(math)), whole(180));
      case "percent":
        return math.divide(a, whole(100));
      case "repeating": {
        const nines = decimal("9".repeat(node.text.length)).re * decimal(arg(node).text).over;
        return math.add(a, math.divide(decimal(node.text), whole(nines)));
      }
      case "based": {
        const digits = [...node.text].map((digit) => whole(Number.parseInt(digit, 16)));
        if (arg(node).op === "number" && digits.some((digit) => math.compare(digit, a) >= 0))
          throw new Undefined();
        return digits.reduce((sum, digit) => math.add(math.multiply(sum, a), digit));
      }
      default:
        throw new Undefined();
    }
  }

  private noted(args: readonly Value[], result: Value): Value {
    if (result.im !== 0n && args.every(({ im }) => im === 0n)) this.leftReals = true;
    return result;
  }

  private named(name: string): Value {
    const value = this.point.get(name);
    if (value) return value;
    if (name === "π") return pi(this.math);
    if (name === "e") return exp(this.math, whole(1));
    if (name === "i") return I;
    throw new Undefined();
  }

  private series(node: Tree): Value {
    const { math } = this;
    const [first, last] = [natural(math, this.value(arg(node, 1))), natural(math, this.value(arg(node, 2)))];
    let total = whole(node.text === "sum" ? 0 : 1);
    for (let index = first; index <= last; index++) {
      math.work.spend(16 + this.point.size);
      const term = new Evaluator(math, new Map(this.point).set(arg(node).text, whole(index))).value(
        arg(node, 3),
      );
      total = node.text === "sum" ? math.add(total, term) : math.multiply(total, term);
    }
    return total;
  }
}
