import { LRUCache } from "lru-cache";
import { z } from "zod";
import { GymError, messageOf } from "../core/errors.js";
import type { Json, JsonObject } from "../core/json.js";
import { type RegisteredTool, toolName } from "./registry.js";

/** A tool that runs in the caller's process. The server checks and charges a call, and asks for its result. */
export const callerToolSchema = z.strictObject({
  name: toolName,
  description: z.string().max(10_000),
  cost: z.number().min(0).max(1e6),
  parameters: (z.record(z.string(), z.unknown()) as z.ZodType<JsonObject>).describe(
    "A JSON Schema of an object",
  ),
});

export type CallerTool = z.output<typeof callerToolSchema>;

/** A call whose result the caller has yet to send, under `key`. */
export type NeededResult = { readonly key: string; readonly tool: string; readonly input: Json };

/** Every episode of a run names the same few tools. */
const built = new LRUCache<string, RegisteredTool>({ max: 256 });

export function callerTool(given: CallerTool): RegisteredTool {
  const key = JSON.stringify(given);
  const tool = built.get(key) ?? build(given);
  built.set(key, tool);
  return tool;
}

function build({ name, description, cost, parameters }: CallerTool): RegisteredTool {
  let input: z.ZodType;
  try {
    if (parameters.type !== "object") throw new Error('its "type" must be "object"');
    input = z.fromJSONSchema(parameters as never);
  } catch (error) {
    throw new GymError(
      "INVALID_OPTIONS",
      `the parameters of tool ${name} cannot be read: ${messageOf(error)}`,
    );
  }
  return {
    name,
    description,
    cost,
    input,
    parameters,
    run: async (given, { askCaller }) => ({ ok: true, output: await askCaller(name, given as Json) }),
  };
}

export function resultsNeeded(calls: readonly NeededResult[]): GymError {
  return new GymError(
    "TOOL_RESULT_NEEDED",
    "this step calls tools that run in the caller: run details.calls, then send the step again with tool_results",
    { details: { calls } },
  );
}
