// The grammar around expressions: lists, labels, relations, sets, ratios and units.

import type { MathFields } from "../schema.js";
import { arg, holds, isScalar, isVariable, leaf, type Tree, tree } from "../tree.js";
import { Expressions } from "./expressions.js";
import { withoutRanges } from "./ranges.js";
import { type Token, tokensOf } from "./tokens.js";
import { isMeasure, scaleOf, spellsOut, unitOf, wordsOf } from "./units.js";
import { withThousands, withWords } from "./words.js";

/** What settles the readings that a text leaves open. */
export interface Setting {
  readonly asked?: Pick<MathFields, "unit" | "counted" | "variables">;
  /** When this is given, the text is a policy's, and its units must come from the closed list or the task. */
  readonly expected?: string;
  /** Letters that are variables, although they may also be units. */
  readonly variables?: ReadonlySet<string>;
  readonly wantsList?: boolean;
}

const RELATIONS = ["=", "≈", "<", ">", "≤", "≥", "≠", "∈"];
const SCALES = new Map([
  ["thousand", 3],
  ["million", 6],
  ["billion", 9],
  ["trillion", 12],
]);
/** A numeral with letters for digits, which would else be a product. */
const LETTERED_NUMERAL = /^(?:\\mathrm\{)?((?=\d*[A-F])[\dA-F]{2,}|\d+[a-f][\da-f]*)\}?(?:_\{(1[1-6])\})?$/;

/** Most answers are one of these, and the LaTeX parser would be most of their cost. */
const PLAIN_NUMBER = /^(-?)(?:((?:0|[1-9]\d*)(?:\.\d+)?)|\\frac\{([1-9]\d*)\}\{([1-9]\d*)\})(°?)$/;

function plainNumber(latex: string): Tree | undefined {
  const [whole, minus, decimal, above = "", below = "", degrees] = PLAIN_NUMBER.exec(latex) ?? [];
  if (whole === undefined) return undefined;
  const number = decimal
    ? leaf("number", decimal)
    : tree("divide", [leaf("number", above), leaf("number", below)]);
  const marked = degrees ? tree("degrees", [number]) : number;
  return minus ? tree("negate", [marked]) : marked;
}

/** Parses all of a text that `plainLatex` gave, or throws `Unreadable`. */
export function parse(latex: string, setting: Setting): Tree {
  const plain = plainNumber(latex);
  if (plain) return plain;
  const [, digits, base = LETTERED_NUMERAL.exec(setting.expected ?? "")?.[2]] =
    LETTERED_NUMERAL.exec(latex) ?? [];
  if (digits && base) return tree("based", [leaf("number", base)], digits.toUpperCase());
  const formula = withoutRanges(latex, setting.expected);
  const tokens = withThousands(withWords(tokensOf(formula)), setting.wantsList ?? false);
  return new Statements(tokens, setting).whole(formula !== latex);
}

class Statements extends Expressions {
  constructor(
    tokens: readonly Token[],
    private readonly setting: Setting,
  ) {
    super(tokens);
  }

  whole(needsVariable: boolean): Tree {
    const value = this.items();
    return this.peek() || (needsVariable && !holds(value, isVariable)) ? this.fail() : value;
  }

  protected items(): Tree {
    const items = [this.item()];
    const joints = new Set<string>();
    for (let joint = this.joint(); joint; joint = this.joint()) {
      joints.add(joint);
      items.push(this.item());
    }
    return items.length > 1
      ? tree("list", items, ["or", "and"].find((word) => joints.has(word)) ?? ",")
      : (items[0] as Tree);
  }

  private joint(): string | undefined {
    const comma = this.take(",", ";");
    return this.take("or", "and") ?? comma;
  }

  private item(): Tree {
    const label = this.wordLabel();
    this.take("≈");
    const value = this.relation();
    return label && value.op !== "relation" ? tree("relation", [label, value], "=") : value;
  }

  /** `Total:` or `Least value =`. A lone letter before a colon is a label only when a space follows. */
  private wordLabel(): Tree | undefined {
    const words: Token[] = [];
    for (
      let word = this.peek();
      word?.kind === "word" || word?.kind === "letter";
      word = this.peek(words.length)
    ) {
      words.push(word);
    }
    const [mark, first] = [this.peek(words.length)?.text ?? "", this.peek(words.length + 1)];
    const isLabel = words.some(({ kind }) => kind === "word")
      ? /^[:=≈]$/.test(mark)
      : words.length === 1 && mark === ":" && first?.kind === "number" && first.spaced;
    if (!isLabel) return undefined;
    this.at += words.length + 1;
    const name = words.map(({ text }) => text.toLowerCase()).join("");
    return leaf("words", name.replace(/(?<=min|max)imum(?:value)?/, ""));
  }

  private relation(): Tree {
    const [sides, signs] = [[this.combination()], [] as string[]];
    for (let sign = this.take(...RELATIONS); sign; sign = this.take(...RELATIONS)) {
      signs.push(sign);
      sides.push(this.combination());
    }
    return signs.length > 0 ? tree("relation", sides, signs.join(" ")) : (sides[0] as Tree);
  }

  private combination(): Tree {
    let value = this.ratio();
    for (let sign = this.take("∪", "∩", "∖"); sign; sign = this.take("∪", "∩", "∖")) {
      value = tree("combine", [value, this.ratio()], sign);
    }
    return value;
  }

  private ratio(): Tree {
    const terms = [this.quantity()];
    while (this.take(":")) terms.push(this.quantity());
    return terms.length > 1 ? tree("ratio", terms) : (terms[0] as Tree);
  }

  private quantity(): Tree {
    const value = this.scaled(this.sum());
    if (value.op === "add" && value.args.length === 2 && arg(value, 1).op === "negate") {
      const removed = arg(arg(value, 1));
      if (removed.op === "set") return tree("combine", [arg(value), removed], "∖");
    }
    if (!this.seesUnit()) return value;
    const words: string[] = [];
    for (;;) {
      const kind = this.peek()?.kind;
      if (kind === "word" || kind === "letter" || this.sees("/")) words.push(this.next().text);
      else if (this.take("^")) words.push(`^${this.groupText()}`);
      else break;
    }
    const { expected } = this.setting;
    const isSound = isScalar(value) && words.every((word) => /^(?:\p{L}+|\/|\^-?[123])$/u.test(word));
    const unit = isSound
      ? unitOf(words, expected === undefined ? undefined : `${this.taskWords().join(" ")} ${expected}`)
      : undefined;
    return unit ? tree("unit", [value], unit) : this.fail();
  }

  private taskWords(): string[] {
    const { unit, counted = [] } = this.setting.asked ?? {};
    return [...wordsOf(unit), ...counted];
  }

  /** "2 million" is a number, unless the task counts in millions. Dozens are read only then. */
  private scaled(value: Tree): Tree {
    const word = scaleOf(this.peek()?.text);
    if (!word || value.op !== "number") return value;
    const isAsked = word === scaleOf(this.setting.asked?.unit);
    const zeros = SCALES.get(word);
    if (isAsked || zeros) this.next();
    if (isAsked || !zeros) return value;
    const [whole, places = ""] = value.text.split(".");
    const digits = places.padEnd(zeros, "0");
    return leaf("number", `${whole}${digits.slice(0, zeros)}.${digits.slice(zeros)}`.replace(/\.$/, ""));
  }

  /** A lone letter is a unit when it is set as text, or follows a number and is no variable of the task. */
  protected seesUnit(): boolean {
    const token = this.peek(this.sees("/") ? 1 : 0);
    if (token?.kind !== "letter") return token?.kind === "word";
    if (this.sees("/") || !isMeasure(token.text)) return false;
    const before = this.peek(-1);
    if (token.upright || before?.text === "°") return true;
    const isAsked = before?.kind === "number" && spellsOut(wordsOf(this.setting.asked?.unit), token.text);
    if (isAsked && this.setting.variables?.size === 0) return true;
    if (this.at > 2 || before?.kind !== "number" || !"mgshL".includes(token.text)) return false;
    const { asked, expected, variables } = this.setting;
    const isLast = this.tokens.slice(this.at + 1).every(({ text }) => /^[/^{}23sh]$/.test(text));
    if (!isLast || variables?.has(token.text) || asked?.variables?.includes(token.text)) return false;
    // Where a number is expected, `24m` can only be a length.
    return (
      token.spaced ||
      (expected !== undefined && variables?.size === 0) ||
      spellsOut(this.taskWords(), token.text)
    );
  }

  protected set(): Tree {
    if (this.take("\\}")) return tree("set", []);
    const [variable, second, third] = [this.peek(), this.peek(1), this.peek(2)];
    const length = second?.text === "∈" && third?.text === "ℝ" ? 3 : 1;
    const isBuilder = variable?.kind === "letter" && /^[|:]$/.test(this.peek(length)?.text ?? "");
    if (isBuilder) this.at += length + 1;
    const content = this.items();
    this.need("\\}");
    if (isBuilder) return tree("builder", [leaf("name", variable.text), content]);
    return tree("set", content.op === "list" ? content.args : [content]);
  }
}
