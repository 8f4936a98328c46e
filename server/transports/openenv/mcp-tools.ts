import { isJsonObject, type Json, type JsonObject } from "../../../envs/core/json.js";
import type { EnvironmentInfo } from "../../../proto/calls.js";

type McpTool = { readonly name: string; readonly description: string; readonly inputSchema: JsonObject };

/** The tools of an environment's catalog, and one more for each of its other typed actions. */
export function listTools(info: EnvironmentInfo): McpTool[] {
  const tools = objectsIn(info.catalog.tools).map((entry) => {
    const { name, description = "", parameters } = isJsonObject(entry.function) ? entry.function : entry;
    return { name: String(name), description: String(description), inputSchema: objectIn(parameters) };
  });
  return [...tools, ...typedActions(info.action_schema)];
}

/** The action that a call stands for. An unknown name is the policy's mistake, so it is a step too. */
export function actionFor(info: EnvironmentInfo, name: string, input: JsonObject): JsonObject {
  const isAction = typedActions(info.action_schema).some((action) => action.name === name);
  return isAction ? { ...input, type: name } : { type: "use_tool", tool: name, input };
}

function typedActions(schema: JsonObject): McpTool[] {
  const choices = objectsIn(schema.oneOf ?? schema.anyOf);
  if (choices.length > 0) return choices.flatMap(typedActions);
  const { type, ...properties } = objectIn(schema.properties);
  const name = objectIn(type).const;
  if (typeof name !== "string" || name === "use_tool") return [];
  const required = Array.isArray(schema.required) ? schema.required.filter((key) => key !== "type") : [];
  const description = String(schema.description ?? `Plays the action ${name}.`);
  return [{ name, description, inputSchema: { type: "object", properties, required } }];
}

function objectIn(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}

function objectsIn(value: Json | undefined): JsonObject[] {
  return Array.isArray(value) ? value.filter(isJsonObject) : [];
}
