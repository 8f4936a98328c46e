export type Json = null | boolean | number | string | readonly Json[] | JsonObject;

/** A key whose value is `undefined` counts as absent, as it does for `JSON.stringify`. */
export type JsonObject = { readonly [key: string]: Json | undefined };

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** JSON text with sorted keys: equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) =>
    isJsonObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
}

export type Difference = {
  /** Dotted path to the value, such as `observation.prompt`. */
  readonly path: string;
  readonly expected: Json;
  readonly actual: Json;
};

/** Lists the places where two JSON values differ. An absent key reads as `null`. */
export function differences(expected: unknown, actual: unknown, path = ""): Difference[] {
  if (expected === actual) return [];
  if (isJsonObject(expected) && isJsonObject(actual)) {
    const keys = new Set([...Object.keys(expected), ...Object.keys(actual)]);
    return [...keys].flatMap((key) => differences(expected[key], actual[key], path ? `${path}.${key}` : key));
  }
  const [left, right] = [(expected ?? null) as Json, (actual ?? null) as Json];
  return canonicalJson(left) === canonicalJson(right) ? [] : [{ path, expected: left, actual: right }];
}
