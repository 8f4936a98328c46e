// The columns that override what a question says.

import { z } from "zod";
import type { JsonObject } from "../../core/json.js";
import { validate } from "../../core/validate.js";
import { placeFields } from "../../graders/answers/schema.js";
import { isMeasure } from "../../graders/math/parse/units.js";
import { mathSchema } from "../../graders/math/schema.js";
import { caseSensitive } from "../../graders/schema.js";
import { fold } from "../layouts/columns.js";

const { ordered, unit, form, written_as, relative_tolerance } = mathSchema.shape;

/** A task may have these beside its question, and a row as columns. */
export const overrideFields = {
  ordered,
  unit,
  form,
  written_as,
  relative_tolerance,
  case_sensitive: caseSensitive,
  ...placeFields,
};

const overridesSchema = z.object(overrideFields);
export type Overrides = z.output<typeof overridesSchema>;

/** Data sets use these names for other things too, such as a school's form or the marks for a question. */
const COMMON_NAMES = new Set(["form", "mark", "unit"]);
const TRUTH = new Map(Object.entries({ true: true, yes: true, 1: true, false: false, no: false, 0: false }));

/** What a row's columns override. In CSV each is text. A value that its column cannot have throws `INVALID_OPTIONS`. */
export function overridesIn(row: JsonObject, question: string): Overrides {
  const found: Record<string, unknown> = {};
  for (const [written, cell] of Object.entries(row)) {
    const name = fold(written) as keyof Overrides;
    if (!Object.hasOwn(overrideFields, name) || cell === null || cell === undefined || cell === "") continue;
    const text = String(cell).trim();
    let value: unknown = typeof cell === "string" ? text : cell;
    if (name === "ordered" || name === "case_sensitive") value = TRUTH.get(text.toLowerCase()) ?? cell;
    else if (name === "relative_tolerance") value = Number(text);
    else if (name === "written_as") value = text.match(/\w+/g) ?? [];
    const isOther = COMMON_NAMES.has(name) && !overrideFields[name].safeParse(value).success;
    if (!isOther && (name !== "unit" || isUnit(text, question))) found[name] = value;
  }
  return Object.keys(found).length > 0 ? validate(overridesSchema, found, "INVALID_OPTIONS", "columns") : {};
}

/** A column named `unit` may also hold a unit of a course. */
function isUnit(text: string, question: string): boolean {
  if (/^(?:\d|unit\b)/i.test(text)) return false;
  const isSymbol = /[\\%°$^/]|^\S{1,3}$|^(?:degree|percent)/i.test(text);
  return isSymbol || text.split(" ").some(isMeasure) || question.includes(text.toLowerCase());
}
