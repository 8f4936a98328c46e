import { isJsonObject, type Json } from "../../core/json.js";
import { NOT_A_LITERAL, Scanner } from "./literal-scanner.js";
import { isHashable, type PlainValue, plainEqual } from "./plain-value.js";

export { type PlainValue, plainEqual };

/** A little above the deepest result that a worker gives, where a `frozenset({...})` is two levels. */
const MAX_DEPTH = 512;
const INFINITY: PlainValue = { kind: "float", value: Number.POSITIVE_INFINITY };
const CONSTANTS = new Map<string, PlainValue>([
  ["None", { kind: "none" }],
  ["True", { kind: "bool", value: true }],
  ["False", { kind: "bool", value: false }],
  ["inf", INFINITY],
  ["math.inf", INFINITY],
  ["infj", { kind: "complex", real: 0, imag: Number.POSITIVE_INFINITY }],
]);

/**
 * Reads a Python literal without executing anything, or gives `undefined`. It takes what `ast.literal_eval`
 * takes, and the spellings of plain data that have no literal: `inf`, `float('inf')`, `frozenset({...})`.
 */
export function parseLiteral(text: string): PlainValue | undefined {
  const scanner = new Scanner(text);
  try {
    return scanner.peek() === "" || text.includes("\0") ? undefined : readTuple(scanner, "", 0);
  } catch (error) {
    if (error === NOT_A_LITERAL) return undefined;
    throw error;
  }
}

/** Whether both texts are literals, and equal as Python sees it. */
export function sameLiteral(a: string, b: string): boolean {
  const left = parseLiteral(a);
  if (left === undefined || a === b) return left !== undefined;
  const right = parseLiteral(b);
  return right !== undefined && plainEqual(left, right);
}

/** Writes a JSON value as Python source. */
export function toLiteral(value: Json | undefined): string {
  if (value === null || value === undefined) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "number") return Number.isFinite(value) ? String(value) : `float("${value}")`;
  if (!isJsonObject(value)) return `[${value.map(toLiteral).join(", ")}]`;
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${entries.map(([key, item]) => `${toLiteral(key)}: ${toLiteral(item)}`).join(", ")}}`;
}

/** Reads up to `close`. One value with no comma is that value, not a tuple. */
function readTuple(scanner: Scanner, close: string, depth: number): PlainValue {
  if (scanner.accept(close)) return { kind: "tuple", items: [] };
  const first = readValue(scanner, depth);
  if (scanner.accept(close)) return first;
  return { kind: "tuple", items: readRest(scanner, close, [first], () => readValue(scanner, depth)) };
}

/** Reads the items that follow the first, and the closing mark. */
function readRest<T>(scanner: Scanner, close: string, items: T[], readItem: () => T): T[] {
  while (scanner.accept(",") && scanner.peek() !== close) items.push(readItem());
  scanner.expect(close);
  return items;
}

function readValue(scanner: Scanner, depth: number): PlainValue {
  if (depth > MAX_DEPTH) throw NOT_A_LITERAL;
  const sign = readSign(scanner);
  const atom = readAtom(scanner, depth + 1);
  const value = sign === 0 ? atom : signed(atom, sign);
  const joint = readSign(scanner);
  if (joint === 0) return value;
  // The only sum that is a literal is a real number and an imaginary one.
  const imaginary = readAtom(scanner, depth + 1);
  if (imaginary.kind !== "complex" || imaginary.real !== 0) throw NOT_A_LITERAL;
  return { kind: "complex", real: realOf(value), imag: joint * imaginary.imag };
}

function readSign(scanner: Scanner): number {
  if (scanner.accept("-")) return -1;
  return scanner.accept("+") ? 1 : 0;
}

function signed(value: PlainValue, sign: number): PlainValue {
  if (value.kind === "int") return { kind: "int", value: sign < 0 ? -value.value : value.value };
  if (value.kind === "complex") return { kind: "complex", real: sign * value.real, imag: sign * value.imag };
  return { kind: "float", value: sign * realOf(value) };
}

function realOf(value: PlainValue): number {
  if (value.kind !== "int" && value.kind !== "float") throw NOT_A_LITERAL;
  return Number(value.value);
}

function readAtom(scanner: Scanner, depth: number): PlainValue {
  if (scanner.accept("(")) return readTuple(scanner, ")", depth);
  if (scanner.accept("{")) return readBraces(scanner, depth);
  if (scanner.accept("[")) {
    const readItem = () => readValue(scanner, depth);
    return { kind: "list", items: scanner.accept("]") ? [] : readRest(scanner, "]", [readItem()], readItem) };
  }
  return scanner.number() ?? scanner.strings() ?? readNamed(scanner, depth);
}

function readBraces(scanner: Scanner, depth: number): PlainValue {
  if (scanner.accept("}")) return { kind: "dict", entries: [] };
  const readKey = () => hashable(readValue(scanner, depth));
  const first = readKey();
  if (scanner.peek() !== ":") return { kind: "set", items: readRest(scanner, "}", [first], readKey) };
  const readEntry = (key = readKey()) => {
    scanner.expect(":");
    return [key, readValue(scanner, depth)] as const;
  };
  return { kind: "dict", entries: readRest(scanner, "}", [readEntry(first)], readEntry) };
}

function hashable(value: PlainValue): PlainValue {
  if (!isHashable(value)) throw NOT_A_LITERAL;
  return value;
}

function readNamed(scanner: Scanner, depth: number): PlainValue {
  const name = scanner.name() ?? "";
  const constant = CONSTANTS.get(name);
  if (constant) return constant;
  scanner.expect("(");
  const argument = scanner.peek() === ")" ? undefined : readValue(scanner, depth);
  scanner.expect(")");
  if (name === "set" || name === "frozenset") return { kind: name, items: membersOf(argument) };
  if (name === "float" && argument?.kind === "str" && /^[+-]?inf(inity)?$/i.test(argument.value)) {
    return signed(INFINITY, argument.value.startsWith("-") ? -1 : 1);
  }
  throw NOT_A_LITERAL;
}

function membersOf(argument: PlainValue | undefined): readonly PlainValue[] {
  if (argument === undefined) return [];
  if (!("items" in argument)) throw NOT_A_LITERAL;
  return argument.kind === "list" || argument.kind === "tuple"
    ? argument.items.map(hashable)
    : argument.items;
}
