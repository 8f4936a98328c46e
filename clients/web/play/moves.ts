// The typed actions that the visitor can take next, each as the schema of its form.

import { bareName } from "../../../envs/core/names.js";
import type { ToolDefinition } from "../../agents/model.js";
import type { EnvironmentInfo } from "../../typescript/browser.js";
import type { Story } from "../episode/story.js";
import { only, type Schema } from "../parts/schema-fields.js";

export type Move = { readonly name: string; readonly schema: Schema };

const INDUCTION_INPUTS = 10;

export function movesOf(environment: EnvironmentInfo | undefined, story: Story): Move[] {
  const schema: Schema = environment?.action_schema ?? {};
  const moves = variantsOf(schema)
    .filter(({ properties }) => properties && Object.keys(properties).join() !== "text")
    .map((variant, index, all) => {
      const fallback = all.length > 1 ? `action ${index + 1}` : "action";
      return { name: String(variant.properties?.type?.const ?? fallback), schema: variant };
    });
  return bareName(story.spec.env) === "azr" ? moves.flatMap((move) => forAzr(move, story)) : moves;
}

function variantsOf(schema: Schema): readonly Schema[] {
  return (schema.oneOf ?? schema.anyOf)?.flatMap(variantsOf) ?? [schema];
}

/** At each point of an azr episode one action fits, with only some of its fields. */
function forAzr({ name, schema }: Move, { spec, steps }: Story): Move[] {
  const { role, mode, attempts } = spec.options;
  const proposing = steps.length === 0 ? "propose" : "attempts";
  if (name !== (role === "solve" ? "solve" : proposing)) return [];
  if (name === "solve") return [{ name, schema }];
  if (name === "attempts") return [{ name, schema: withLength(schema, "completions", Number(attempts)) }];
  const required = mode === "induction" ? ["type", "inputs", "message"] : ["type", "program", "input"];
  return [{ name, schema: { ...only(withLength(schema, "inputs", INDUCTION_INPUTS), required), required } }];
}

function withLength(schema: Schema, list: string, length: number): Schema {
  const { properties } = schema;
  return {
    ...schema,
    properties: { ...properties, [list]: { ...properties?.[list], minItems: length, maxItems: length } },
  };
}

/** The tools of this episode, of those that the environment's catalog describes. */
export function toolsOf(
  environment: EnvironmentInfo | undefined,
  { spec }: Story,
): ToolDefinition["function"][] {
  const listed = environment?.catalog.tools;
  const definitions: readonly ToolDefinition[] = Array.isArray(listed) ? listed : [];
  const tools = definitions.filter((entry) => entry?.function?.parameters).map((entry) => entry.function);
  const offered = spec.options.tools;
  return Array.isArray(offered) ? tools.filter(({ name }) => offered.includes(name)) : tools;
}
