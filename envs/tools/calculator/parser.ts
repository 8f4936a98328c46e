import Fraction from "fraction.js";
import { Arithmetic, Refusal, type Value } from "./arithmetic.js";
import { FUNCTIONS, factorial } from "./functions.js";

const MAX_CHARS = 12_000;
const MAX_TOKENS = 2000;
const MAX_DEPTH = 100;
const TOKEN = /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|[a-z][a-z\d]*|\*\*|\/\/|\S/gu;
const PLAIN = /^[\d\s.+\-*/^()]*$/;
const CONSTANTS = new Map([
  ["pi", Math.PI],
  ["e", Math.E],
  ["tau", 2 * Math.PI],
]);
const CLOSERS = new Map(Object.entries({ "(": ")", "[": "]", "{": "}" }));
const [TEN, HUNDRED, HALF] = [new Fraction(10n), new Fraction(100n), new Fraction(1n, 2n)];

/** Computes an expression, or throws a `Refusal`. */
export function evaluate(expression: string): Value {
  if (expression.length > MAX_CHARS) throw new Refusal(`the expression is over ${MAX_CHARS} characters long`);
  const tokens = (PLAIN.test(expression) ? expression : respell(expression)).match(TOKEN);
  if (!tokens) throw new Refusal("the expression is empty");
  if (tokens.length > MAX_TOKENS) throw new Refusal(`the expression has over ${MAX_TOKENS} symbols`);
  return new Parser(tokens).whole();
}

/** Turns the notations that models borrow from print, LaTeX and Python into the calculator's own. */
function respell(expression: string): string {
  const text = expression
    .replace(/[⁰¹²³⁴-⁹⁻]+/g, "^$&")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\\(?:left|right)|\b(?:math|np)\.|[$€£`]|(?<=\d)_(?=\d)/g, "")
    .replace(/[×·⋅]|\\times|\\cdot|(?<=[\d)] ?)x(?= ?[\d(])/g, "*")
    .replace(/[÷⁄]|\\div/g, "/")
    .replace(/[−–]/g, "-")
    .replaceAll("π", " pi ")
    .replace(/\\(?=[a-z%])/g, "")
    .trim()
    .replace(/=(?: ?\?)?$/, "");
  // Among a function's arguments a comma separates them; elsewhere it groups thousands.
  const inCall: boolean[] = [];
  return text.replace(/[a-z]\d{0,2} ?\(|[()]|(?<![\d.])\d{1,3}(?:,\d{3})+(?!\d)/g, (piece) => {
    if (piece === ")") inCall.pop();
    else if (piece.endsWith("(")) inCall.push(piece.length > 1);
    else if (!inCall.at(-1)) return piece.replaceAll(",", "");
    return piece;
  });
}

/** Recursive descent with Python's precedence. It computes as it reads. */
class Parser {
  readonly #math = new Arithmetic();
  #at = 0;
  #depth = 0;

  constructor(private readonly tokens: readonly string[]) {}

  whole(): Value {
    const value = this.#sum();
    if (this.#at < this.tokens.length) throw this.#unexpected();
    return value;
  }

  #sum(): Value {
    let value = this.#product();
    for (;;) {
      if (this.#take("+")) value = this.#math.add(value, this.#product());
      else if (this.#take("-")) value = this.#math.add(value, this.#math.negate(this.#product()));
      else return value;
    }
  }

  #product(): Value {
    let value = this.#signed();
    for (;;) {
      if (this.#take("*") || this.#take("of")) value = this.#math.multiply(value, this.#signed());
      else if (this.#take("/")) value = this.#math.divide(value, this.#signed());
      else if (this.#take("//")) value = this.#math.floorDivide(value, this.#signed());
      else if (this.#take("%") || this.#take("mod")) value = this.#math.modulo(value, this.#signed());
      else if (this.#startsFactor(this.tokens[this.#at])) value = this.#math.multiply(value, this.#signed());
      else return value;
    }
  }

  /** Whether a token can follow a value with no `*` between, as in `2(3 + 4)` and `2pi`. */
  #startsFactor(token: string | undefined): boolean {
    return (
      token !== undefined && (token === "(" || token === "√" || CONSTANTS.has(token) || FUNCTIONS.has(token))
    );
  }

  #signed(): Value {
    if (++this.#depth > MAX_DEPTH)
      throw new Refusal(`the expression is nested over ${MAX_DEPTH} levels deep`);
    let value: Value;
    if (this.#take("-")) value = this.#math.negate(this.#signed());
    else if (this.#take("+")) value = this.#signed();
    else if (this.#take("√")) value = this.#math.power(this.#signed(), HALF);
    else {
      value = this.#suffixed();
      if (this.#take("^") || this.#take("**")) value = this.#math.power(value, this.#signed());
    }
    this.#depth--;
    return value;
  }

  #suffixed(): Value {
    const value = this.#atom();
    if (this.#take("!")) return factorial(this.#math, value);
    if (this.#take("°")) return this.#math.multiply(value, Math.PI / 180);
    if (this.tokens[this.#at] !== "%") return value;
    // `%` is a remainder when an operand follows it, and otherwise a percentage.
    const next = this.tokens[this.#at + 1] ?? ")";
    if (next !== "of" && !"+*/^)],".includes(next)) return value;
    this.#at++;
    return this.#math.divide(value, HUNDRED);
  }

  #atom(): Value {
    const token = this.tokens[this.#at];
    if (token === undefined) throw this.#unexpected();
    if (/^\.?\d/.test(token)) {
      this.#at++;
      return this.#number(token);
    }
    const closer = CLOSERS.get(token);
    if (closer) {
      this.#at++;
      return this.#closed(this.#sum(), closer);
    }
    if (!/^[a-z]/.test(token)) throw this.#unexpected();
    this.#at++;
    if (token === "frac") return this.#math.divide(this.#group(), this.#group());
    return CONSTANTS.get(token) ?? this.#call(token);
  }

  #group(): Value {
    if (!this.#take("{")) throw this.#unexpected();
    return this.#closed(this.#sum(), "}");
  }

  #number(token: string): Value {
    if (!token.includes(".") && !token.includes("e")) return new Fraction(BigInt(token));
    const [mantissa = "", exponent = "0"] = token.split("e");
    const [integer = "", decimals = ""] = mantissa.split(".");
    const scale = this.#math.power(TEN, new Fraction(BigInt(exponent) - BigInt(decimals.length)));
    return this.#math.multiply(new Fraction(BigInt(integer + decimals)), scale);
  }

  #call(name: string): Value {
    const fn = FUNCTIONS.get(name);
    if (!fn) {
      const known = [...CONSTANTS.keys(), ...FUNCTIONS.keys()].join(", ");
      throw new Refusal(
        `unknown name "${name.slice(0, 40)}"; there are no variables or units. Known: ${known}`,
      );
    }
    const closer = CLOSERS.get(this.tokens[this.#at++] ?? "");
    if (!closer) throw new Refusal(`${name} needs its arguments in brackets, as in ${name}(...)`);
    const listed = fn.arity[1] === Infinity && this.#take("[");
    const values: [Value, ...Value[]] = [this.#sum()];
    while (this.#take(",")) values.push(this.#sum());
    if (listed) this.#closed(values[0], "]");
    const [fewest, most] = fn.arity;
    if (values.length < fewest || values.length > most) {
      const count = fewest === most ? fewest : `${fewest} or ${most}`;
      throw new Refusal(`${name} takes ${count} argument${most > 1 ? "s" : ""}, not ${values.length}`);
    }
    return this.#closed(fn.apply(this.#math, ...values), closer);
  }

  #closed(value: Value, closer: string): Value {
    if (this.#take(closer)) return value;
    throw this.#at < this.tokens.length
      ? this.#unexpected()
      : new Refusal(`a closing "${closer}" is missing`);
  }

  #take(token: string): boolean {
    if (this.tokens[this.#at] !== token) return false;
    this.#at++;
    return true;
  }

  #unexpected(): Refusal {
    const token = this.tokens[this.#at];
    if (token === undefined) return new Refusal("the expression ends too early");
    return new Refusal(`unexpected "${token.slice(0, 40)}"; give one expression, such as 2 * (3 + 4)`);
  }
}
