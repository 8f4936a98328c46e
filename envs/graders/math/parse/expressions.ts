// The grammar of one expression, from sums down to numerals.

import { arg, leaf, partsOf, spelling, type Tree, tree } from "../tree.js";
import { Cursor } from "./cursor.js";
import { BASE_NAMES } from "./words.js";

const OPENERS = ["(", "[", "{", "frac", "binom", "root", "⌊", "⌈", "bar", "sum", "prod", "matrix"];
const INVERTIBLE = new Set(["sin", "cos", "tan", "cot"]);
/** Tokens are few, but signs and functions nest without brackets. */
const MAX_DEPTH = 60;

export abstract class Expressions extends Cursor {
  private openBars = 0;
  private depth = 0;

  /** The items of a bare list. */
  protected abstract items(): Tree;
  /** What follows `\{`. */
  protected abstract set(): Tree;
  protected abstract seesUnit(): boolean;

  protected sum(): Tree {
    const terms = [this.product()];
    while (["+", "-", "±", "∓"].some((text) => this.sees(text))) terms.push(this.product());
    return terms.length > 1 ? tree("add", terms) : (terms[0] as Tree);
  }

  private product(): Tree {
    const sign = this.take("+", "-", "±", "∓");
    let value = this.signed();
    for (;;) {
      if (this.seesUnit()) break;
      if (this.take("/")) value = over(value, this.signed(), true);
      else if (this.take("*")) value = times(value, this.signed());
      else if (this.seesFactor()) value = times(value, this.factor());
      else break;
    }
    if (sign === "-") return negated(value);
    return sign === "±" || sign === "∓" ? tree("signs", [value], sign) : value;
  }

  private factor(): Tree {
    const value = this.power();
    return value.op === "relation" ? this.fail() : value;
  }

  private signed(): Tree {
    return this.take("-") ? negated(this.power()) : this.power();
  }

  /** A number is a factor in `n 2^n` and `(n+1)2`, but not in `41 42` or `x 2`. */
  private seesFactor(): boolean {
    const [before, token] = [this.peek(-1), this.peek()];
    if (token?.kind === "number") {
      return before?.kind !== "number" && (before?.text === ")" || /^[!^]$/.test(this.peek(1)?.text ?? ""));
    }
    if (token?.kind === "letter" || token?.kind === "function") return true;
    if (this.sees("{", "#", "}")) return false;
    return this.sees("|") ? this.openBars === 0 : OPENERS.some((text) => this.sees(text));
  }

  private power(): Tree {
    if (++this.depth > MAX_DEPTH) this.fail();
    let value = this.primary();
    for (let marks = 0; ; marks++) {
      if (marks > 4) this.fail();
      if (this.take("^")) value = raised(value, this.group());
      else if (this.take("!")) value = tree("function", [value], this.take("!") ? "!!" : "!");
      else if (this.take("°")) value = tree("degrees", [value]);
      else if (this.take("%")) value = tree("percent", [value]);
      else break;
    }
    this.depth--;
    return value;
  }

  private group(): Tree {
    this.need("{");
    return this.enclosed("}");
  }

  private enclosed(closer: string): Tree {
    const content = this.inner();
    this.need(closer);
    return content;
  }

  /** A bar inside brackets closes none that was opened outside them. */
  private inner(): Tree {
    const outside = this.openBars;
    this.openBars = 0;
    const content = this.items();
    this.openBars = outside;
    return content;
  }

  private primary(): Tree {
    const { kind, text } = this.next();
    if (kind === "number") return this.numeral(text);
    if (kind === "letter") return this.named(text);
    if (kind === "function") return this.applied(text);
    switch (kind === "sign" && text) {
      case "(":
      case "[":
      case "⟨":
        return this.bracketed(text);
      case "{": {
        const content = this.enclosed("}");
        return content.op === "list" ? tree("set", content.args) : content;
      }
      case "\\{":
        return this.set();
      case "∅":
        return tree("set", []);
      case "frac":
        return over(this.group(), this.group(), false);
      case "binom":
      case "root":
        return tree("function", [this.group(), this.group()], text);
      case "⌊":
        return tree("function", [this.enclosed("⌋")], "floor");
      case "⌈":
        return tree("function", [this.enclosed("⌉")], "ceil");
      case "|": {
        this.openBars++;
        const content = this.sum();
        this.need("|");
        this.openBars--;
        return tree("function", [content], "abs");
      }
      case "bar":
        return leaf("name", `bar ${this.groupText()}`);
      case "∠": {
        let name = text;
        while (this.peek()?.kind === "letter") name += this.next().text;
        return leaf("name", name);
      }
      case "sum":
      case "prod":
        return this.series(text);
      case "matrix": {
        const [columns, cells] = [this.next().text, [this.group()]];
        while (!this.take("end")) cells.push(this.group());
        return tree("matrix", cells, columns);
      }
      default:
        return this.fail();
    }
  }

  private numeral(digits: string): Tree {
    if (!/^(?:\d+\.?\d*|\.\d+)$/.test(digits)) this.fail();
    const number = leaf("number", digits.replace(/^0+(?=\d)/, "").replace(/^\./, "0."));
    if (digits.includes(".")) {
      if (!this.sees("bar", "{", "#", "}")) return number;
      this.next();
      return tree("repeating", [number], this.groupText());
    }
    if (this.take("_")) return tree("based", [this.base()], number.text);
    if (this.sees("frac", "{", "#", "}", "{", "#", "}")) return tree("mixed", [number, this.primary()]);
    if (!this.sees("#", "/", "#")) return number;
    const [above, , below] = [this.next(), this.next(), this.next()];
    return tree("mixed", [number, tree("divide", [leaf("number", above.text), leaf("number", below.text)])]);
  }

  private base(): Tree {
    const place = BASE_NAMES.findIndex((names) => names.split("|").includes(this.peek(1)?.text ?? ""));
    if (place < 0 || this.peek(2)?.text !== "}") return this.group();
    this.groupText();
    return leaf("number", String(place + 2));
  }

  /** `f(x+1)`, `P(3)` and `T(n, k)` are values of functions, and `n(n+1)` is a product. */
  private named(letter: string): Tree {
    let name = this.take("_") ? `${letter}_${this.groupText()}` : letter;
    if (this.sees("^", "{", "'") && this.take("^")) name += this.groupText();
    // `f^{-1}(x)` and `A^{-1} =` are inverses, and no powers.
    const mayInvert = this.peek(5)?.text === (/^[fgh]$/.test(name) ? "(" : /^[A-Z]$/.test(name) && "=");
    if (mayInvert && this.sees("^", "{", "-", "#", "}") && this.take("^")) name += `^${this.groupText()}`;
    const [first, second] = [this.peek(1), this.peek(2)];
    const holdsOne = first?.kind !== "sign" && (second?.text === ")" || second?.text === ",");
    const isCall = this.sees("(") && !"πei".includes(name) && (holdsOne || /^[fg]|'$/.test(name));
    return isCall ? tree("unknown", this.callArguments(), name) : leaf("name", name);
  }

  private callArguments(): readonly Tree[] {
    const content = this.enclosed(this.need("(", "\\{") === "(" ? ")" : "\\}");
    return content.op === "list" ? content.args : [content];
  }

  private applied(name: string): Tree {
    const base = name === "log" ? [this.take("_") ? this.group() : leaf("number", "10")] : [];
    const exponent = this.take("^") ? this.group() : undefined;
    const args = this.sees("(") || this.sees("\\{") ? this.callArguments() : [this.bareArgument()];
    if (exponent?.op === "negate" && arg(exponent).text === "1" && INVERTIBLE.has(name)) {
      return tree("function", args, `arc${name}`);
    }
    const value = tree("function", [...args, ...base], name);
    return exponent ? tree("power", [value, exponent]) : value;
  }

  /** `\sin 2x \cos x` is the sine of 2x, times a cosine. */
  private bareArgument(): Tree {
    let value = this.signed();
    if (value.op === "number" && this.sees("root")) value = times(value, this.power());
    while (this.peek()?.kind === "letter" && !this.seesUnit()) value = times(value, this.power());
    return value;
  }

  private bracketed(opener: string): Tree {
    const content = this.inner();
    const brackets = opener + this.need(")", "]", "⟩");
    if (brackets === "[]" && areRows(content.args) && content.op === "list") {
      const cells = content.args.flatMap((row) => row.args);
      return tree("matrix", cells, String(arg(content).args.length));
    }
    if (content.op === "list") return tree("brackets", content.args, brackets === "⟨⟩" ? "()" : brackets);
    return brackets === "()" || brackets === "[]" ? content : this.fail();
  }

  private series(kind: string): Tree {
    this.need("_");
    const start = this.group();
    if (start.text !== "=" || arg(start).op !== "name") this.fail();
    this.need("^");
    return tree("series", [...start.args, this.group(), this.product()], kind);
  }
}

/** `[[1, 2], [3, 4]]` is a matrix in plain text. */
function areRows(items: readonly Tree[]): boolean {
  return items.every(({ text, args }) => text === "[]" && args.length === items[0]?.args.length);
}

function times(left: Tree, right: Tree): Tree {
  // Only a short factor goes into each cell, so that a tree never grows far past its text.
  if (right.op === "matrix" && partsOf(left).length <= 7 && partsOf(right).length <= 100) {
    return { ...right, args: right.args.map((cell) => tree("multiply", [left, cell])) };
  }
  return tree("multiply", left.op === "multiply" ? [...left.args, right] : [left, right]);
}

/** The sign in `45°/2` belongs to the whole fraction. After a slash, so does that in `45/2°` and `100/3%`. */
function over(above: Tree, below: Tree, isSlash: boolean): Tree {
  const isMarked = ({ op }: Tree): boolean => op === "degrees" || op === "percent";
  if (isSlash && above.op === "number" && isMarked(below))
    return tree(below.op, [tree("divide", [above, arg(below)])]);
  if (isMarked(above) && below.op === "number") return tree(above.op, [tree("divide", [arg(above), below])]);
  return tree("divide", [above, below]);
}

/** A tuple stands for a row and a column alike, so its transpose is itself. */
function raised(value: Tree, exponent: Tree): Tree {
  const isTuple = value.op === "brackets" && (value.text === "()" || value.args.length > 2);
  return isTuple && spelling(exponent) === "T" ? value : tree("power", [value, exponent]);
}

function negated(value: Tree): Tree {
  return value.op === "matrix" ? { ...value, args: value.args.map(negated) } : tree("negate", [value]);
}
