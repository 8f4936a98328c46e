import { z } from "zod";
import { graderSchema } from "../../../envs/graders/schema.js";
import { code, page, table } from "./markdown.js";

const isBound = (limit) => Math.abs(limit) < Number.MAX_SAFE_INTEGER;

function valuesOf(schema) {
  const { type = "object", enum: names, anyOf, minimum, maximum, items, properties } = schema;
  if (names?.length > 8) return `${code(names[0])} to ${code(names.at(-1))}`;
  if (names) return names.map(code).join(", ");
  if (anyOf) return [...new Set(anyOf.map(valuesOf))].join(" or ");
  if (items) return `list of ${valuesOf(items)}`;
  if (properties) return code(`{${Object.keys(properties).join(", ")}}`);
  if (schema.oneOf) return "object";
  const range = `${isBound(minimum) ? ` from ${minimum}` : ""}${isBound(maximum) ? ` to ${maximum}` : ""}`;
  return `${[type].flat().join(" or ")}${range}`;
}

function fields({ properties, required = [] }) {
  const defaultOf = (name, { default: value }) => {
    if (value !== undefined) return code(typeof value === "string" ? value : JSON.stringify(value));
    return required.includes(name) ? "required" : "";
  };
  return table(
    ["Name", "Values", "Default", "Meaning"],
    Object.entries(properties).map(([name, field]) => [
      code(name),
      valuesOf(field),
      defaultOf(name, field),
      field.description,
    ]),
  );
}

export function optionsPage(environments) {
  const selfevo = environments.find(({ name }) => name === "selfevo");
  return page(
    "# Options",
    "Give these to `client.env(name, ...)`, or to a command as `-o NAME=VALUE`.",
    environments.map(({ name, options_schema }) => [
      `## ${name}`,
      `See also [${name}](../${name}.md).`,
      fields(options_schema),
    ]),
    "## Fields of task",
    "These make up selfevo's option `task`.",
    fields(selfevo.options_schema.properties.task),
  );
}

export function graderFieldsPage() {
  const { oneOf } = z.toJSONSchema(graderSchema, { io: "input", unrepresentable: "any" });
  return page(
    "# Grader fields",
    "Each heading is a grader's `type`. [Graders](../graders.md) says what each one pays.",
    oneOf.map(({ properties: { type, ...properties }, required }) => [
      `## ${type.const}`,
      Object.keys(properties).length > 0 ? fields({ properties, required }) : "It has no fields.",
    ]),
  );
}
