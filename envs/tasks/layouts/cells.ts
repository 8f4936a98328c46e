import { GymError } from "../../core/errors.js";
import { canonicalJson, isJsonObject, type Json, type JsonObject } from "../../core/json.js";
import type { Standing } from "../splits.js";
import { fold, type Layout, LOOSE_NAMES } from "./columns.js";
import type { Doubt, RowRules } from "./rules.js";

export function fault(cause: string, details?: JsonObject): GymError {
  return new GymError("INVALID_OPTIONS", cause, { details });
}

/** A row being read: the cells of a layout's columns, under their own names, and the rest. */
export class Cells {
  readonly rules: RowRules;
  readonly written: JsonObject;
  readonly columns = new Map<string, Json>();
  readonly extras: Map<string, Json>;
  /** The columns that the row names, with a value or not. */
  readonly named = new Set<string>();
  warning: string | undefined;
  /** Absent for a row that is not a question. */
  standing: (() => Standing) | undefined;

  constructor(written: JsonObject, layout: Layout, rules: RowRules) {
    this.rules = rules;
    this.written = written;
    this.extras = new Map(Object.entries(written).map(([name, value = null]) => [name, value]));
    const spelled = Object.keys(written).map((name) => ({
      name,
      key: rules.looseNames ? fold(name) : name.trim().toLowerCase(),
    }));
    for (const [column, usual] of Object.entries(layout)) {
      const keys = rules.looseNames ? [...usual, ...(LOOSE_NAMES[column] ?? [])] : usual;
      const found = spelled.filter(({ key }) => keys.includes(key));
      // The last one is taken. Untidy rules put the best name there; tidy ones keep the row's order.
      if (!rules.tidy) found.sort((a, b) => keys.indexOf(b.key) - keys.indexOf(a.key));
      if (found.length > 0) this.#take(column, found);
    }
  }

  /** Refuses the row, or notes a warning where the rules let it pass. */
  doubt(kind: Doubt, cause: string): void {
    if (!this.rules.tolerated.includes(kind)) throw fault(cause);
    this.warning ??= cause;
  }

  /** A column as text. Tidy rules leave it so in the row. */
  text(column: string): string | undefined {
    const value = this.columns.get(column) ?? undefined;
    if (value === undefined) return undefined;
    const text = this.#asText(value, column);
    if (this.rules.tidy) this.columns.set(column, text);
    return text;
  }

  /** A list or an object, which a CSV cell holds as JSON. */
  nested(column: string): Json | undefined {
    const value = this.columns.get(column);
    if (typeof value !== "string" || !this.rules.tidy) return value;
    try {
      this.columns.set(column, JSON.parse(value));
    } catch {
      throw fault(`"${column}" must be written as JSON`);
    }
    return this.columns.get(column);
  }

  textList(column: string): string[] | undefined {
    const list = this.nested(column);
    if (list === undefined) return undefined;
    if (!Array.isArray(list)) throw fault(`"${column}" must be a list`);
    const items = list.map((item: Json) => this.#asText(item, column));
    if (this.rules.tidy) this.columns.set(column, items);
    return items;
  }

  /** Refuses a cell that only tidying would give its type. */
  requireType(column: string, ...types: readonly string[]): void {
    const value = this.columns.get(column);
    if (this.rules.tidy || value === undefined || types.includes(typeof value)) return;
    throw fault(`"${column}" must be a ${types.join(" or a ")}`);
  }

  #take(column: string, found: readonly { name: string }[]): void {
    const { tidy } = this.rules;
    this.named.add(column);
    let taken: string | undefined;
    for (const { name } of found) {
      const value = this.extras.get(name) ?? null;
      if (tidy) this.extras.delete(name);
      if (value === null || (tidy && typeof value === "string" && !value.trim())) continue;
      const earlier = this.columns.get(column);
      if (earlier !== undefined && spelling(earlier) !== spelling(value)) {
        const cause = `"${taken}" and "${name}" differ, and each could be "${column}"; rename one`;
        this.doubt(column === "expected" ? "two_answers" : "two_columns", cause);
      }
      this.columns.set(column, value);
      taken = name;
    }
    if (taken !== undefined) this.extras.delete(taken);
  }

  #asText(value: Json, column: string): string {
    if (isJsonObject(value) && "0" in value) {
      throw fault(`"${column}" holds a whole column; from pandas, save with to_json(orient="records")`);
    }
    if (typeof value === "object" || (typeof value === "boolean" && !this.rules.tidy)) {
      throw fault(`"${column}" must be text; put quotes around it`);
    }
    return this.rules.tidy ? String(value).replace(/\r\n?/g, "\n") : String(value);
  }
}

function spelling(value: Json): string {
  return (typeof value === "object" ? canonicalJson(value) : String(value)).trim();
}
