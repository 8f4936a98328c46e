/** Python's plain data. */
export type PlainValue =
  | { readonly kind: "none" }
  | { readonly kind: "bool"; readonly value: boolean }
  | { readonly kind: "int"; readonly value: bigint }
  | { readonly kind: "float"; readonly value: number }
  | { readonly kind: "complex"; readonly real: number; readonly imag: number }
  /** In `bytes`, each character stands for one byte. */
  | { readonly kind: "str" | "bytes"; readonly value: string }
  | { readonly kind: "list" | "tuple" | "set" | "frozenset"; readonly items: readonly PlainValue[] }
  | { readonly kind: "dict"; readonly entries: readonly (readonly [PlainValue, PlainValue])[] };

/** Python's `==`: `1 == 1.0 == True`, sets and dicts have no order, and the last of equal keys wins. */
export function plainEqual(a: PlainValue, b: PlainValue): boolean {
  if (a.kind === "list" || a.kind === "tuple") {
    if (b.kind !== a.kind || a.items.length !== b.items.length) return false;
    return a.items.every((item, index) => plainEqual(item, b.items[index] as PlainValue));
  }
  if ("value" in a && b.kind === a.kind) return a.value === b.value;
  if (familyOf(a) !== familyOf(b)) return false;
  const classes = new Classes();
  return classes.of(a) === classes.of(b);
}

/** Values of different families are never equal. */
function familyOf({ kind }: PlainValue): string {
  if (kind === "bool" || kind === "int" || kind === "float") return "complex";
  return kind === "frozenset" ? "set" : kind;
}

/** V8 hashes a longer string by its length alone, which would make a map of such keys quadratic. */
const MAX_KEY_CHARS = 8192;

/** Numbers values so that equal ones get the same number. A container is keyed by its members' numbers. */
class Classes {
  readonly #numbers = new Map<string, number>();

  of(value: PlainValue): number {
    return this.#number(this.#key(value));
  }

  #number(key: string): number {
    if (key.length > MAX_KEY_CHARS) {
      const pieces: number[] = [];
      for (let at = 0; at < key.length; at += MAX_KEY_CHARS) {
        pieces.push(this.#number(key.slice(at, at + MAX_KEY_CHARS)));
      }
      return this.#number(`*${pieces.join()}`);
    }
    if (!this.#numbers.has(key)) this.#numbers.set(key, this.#numbers.size);
    return this.#numbers.get(key) as number;
  }

  #key(value: PlainValue): string {
    switch (value.kind) {
      case "none":
        return "N";
      case "bool":
        return `#${Number(value.value)}`;
      case "int":
        return `#${value.value.toString(16)}`;
      case "float":
        return `#${floatKey(value.value)}`;
      case "complex":
        return `#${floatKey(value.real)}${value.imag === 0 ? "" : `,${floatKey(value.imag)}`}`;
      case "str":
        return `'${value.value}`;
      case "bytes":
        return `b${value.value}`;
      case "list":
        return `[${value.items.map((item) => this.of(item)).join()}`;
      case "tuple":
        return `(${value.items.map((item) => this.of(item)).join()}`;
      case "set":
      case "frozenset":
        return `{${Float64Array.from(new Set(value.items.map((item) => this.of(item))))
          .sort()
          .join()}`;
      case "dict": {
        const entries = new Map(value.entries.map(([key, item]) => [this.of(key), this.of(item)]));
        return `:${[...entries].sort(([a], [b]) => a - b).join()}`;
      }
    }
  }
}

/** A whole float has the key of the integer that it equals exactly. */
function floatKey(value: number): string {
  return Number.isInteger(value) ? BigInt(value).toString(16) : `~${value}`;
}

export function isHashable(value: PlainValue): boolean {
  if (value.kind === "tuple") return value.items.every(isHashable);
  return value.kind !== "list" && value.kind !== "dict" && value.kind !== "set";
}
