import { z } from "zod";
import type { Json, JsonObject } from "../json.js";

type Schema = z.core.JSONSchema.JSONSchema;

export const STRAY_TEXTS = ["42", "", "<answer>7</answer>", "I am not sure. {[<\u0000é😀"];

/** Actions that any policy might send: one of each typed form that the schema accepts, and some text. */
export function sampleActions(action: z.ZodType): JsonObject[] {
  const schema = z.toJSONSchema(action, { io: "input", unrepresentable: "any" });
  const typed = (schema.oneOf ?? schema.anyOf ?? [schema]).map(exampleOf);
  const accepted = typed.filter((example) => example !== null && action.safeParse(example).success);
  return [...(accepted as JsonObject[]), ...STRAY_TEXTS.map((text) => ({ text }))];
}

export function exampleOf(schema: Schema): Json {
  const [choice] = schema.oneOf ?? schema.anyOf ?? [];
  if (choice) return exampleOf(choice);
  if (schema.const !== undefined) return schema.const;
  if (schema.enum) return schema.enum[0] ?? null;
  switch ([schema.type].flat()[0]) {
    case "object": {
      const fields = (schema.required ?? []).map((name) => [
        name,
        exampleOf((schema.properties?.[name] ?? {}) as Schema),
      ]);
      return Object.fromEntries(fields);
    }
    case "array":
      return Array(schema.minItems ?? 1).fill(exampleOf((schema.items ?? {}) as Schema));
    case "string":
      return "1".repeat(schema.minLength || 1);
    case "integer":
    case "number":
      return Math.min(Math.max(1, schema.minimum ?? 1), schema.maximum ?? Number.POSITIVE_INFINITY);
    case "boolean":
      return true;
    default:
      return null;
  }
}
