import { isJsonObject, type JsonObject } from "../../../envs/core/json.js";
import type { EnvironmentInfo } from "../../../proto/calls.js";
import { LABEL_LENGTH } from "./session.js";

/** The version of OpenEnv's HTTP standard, which its validator reads from `info.version`. */
const STANDARD_VERSION = "1.0.0";

const OBJECT = { type: "object" };
const LABEL = { type: ["string", "null"], maxLength: LABEL_LENGTH };

const STATE = {
  type: "object",
  properties: {
    episode_id: LABEL,
    step_count: { type: "integer", minimum: 0 },
    status: { enum: ["open", "terminated", "truncated"] },
    total_reward: { type: "number" },
  },
  required: ["episode_id", "step_count"],
};

/** The body of GET /schema. */
export function schemasOf(info: EnvironmentInfo): JsonObject {
  return { action: withTextField(info.action_schema), observation: info.observation_schema, state: STATE };
}

/**
 * Names `text` as the one required field, which is how verifiers' bridge learns where a plain reply goes.
 * Typed actions have no such field and stay valid, since draft 7 checks only the `$ref` of a schema that has one.
 */
function withTextField(schema: JsonObject): JsonObject {
  const choices = Array.isArray(schema.anyOf) ? schema.anyOf : [];
  return {
    ...schema,
    $schema: "http://json-schema.org/draft-07/schema#",
    $ref: "#/definitions/action",
    definitions: { action: { anyOf: choices.map((_, place) => ({ $ref: `#/anyOf/${place}` })) } },
    required: ["text"],
  };
}

/** The body of GET /openapi.json, for the server whose base path is `base`. */
export function openApiOf(info: EnvironmentInfo, base: string): JsonObject {
  const options = rebased(info.options_schema, "options");
  const reset = fields({
    ...(isJsonObject(options.properties) ? options.properties : {}),
    seed: { type: ["integer", "null"], minimum: 0, maximum: Number.MAX_SAFE_INTEGER },
    episode_id: LABEL,
  });
  const step = { ...fields({ action: component("action"), episode_id: LABEL }), required: ["action"] };
  const result = fields({
    observation: component("observation"),
    reward: { type: "number" },
    done: { type: "boolean" },
    metadata: OBJECT,
  });
  const label = { name: "episode_id", in: "query", schema: LABEL };
  return {
    openapi: "3.1.0",
    info: { title: info.name, description: info.description, version: STANDARD_VERSION },
    servers: [{ url: base }],
    paths: {
      "/health": { get: operation("Say whether episodes can be played", OBJECT) },
      "/metadata": { get: operation("Describe the environment", OBJECT) },
      "/schema": { get: operation("Give the schemas of actions, observations and state", OBJECT) },
      "/reset": { post: operation("Start an episode", result, reset) },
      "/step": { post: operation("Play an action", result, step) },
      "/state": { get: { ...operation("Describe an episode", STATE), parameters: [label] } },
      "/mcp": { post: operation("Call a JSON-RPC method of MCP", OBJECT, OBJECT) },
    },
    components: {
      schemas: {
        action: rebased(info.action_schema, "action"),
        observation: rebased(info.observation_schema, "observation"),
        options,
      },
    },
  };
}

function fields(properties: JsonObject): JsonObject {
  return { type: "object", properties };
}

function component(name: string): { $ref: string } {
  return { $ref: `#/components/schemas/${name}` };
}

/** A schema whose references to its own parts still hold once it is the component `name`. */
function rebased(schema: JsonObject, name: string): JsonObject {
  return JSON.parse(JSON.stringify(schema), (key, value) =>
    key === "$ref" && typeof value === "string" ? value.replace(/^#/, component(name).$ref) : value,
  );
}

function operation(summary: string, response: JsonObject, request?: JsonObject): JsonObject {
  const content = (schema: JsonObject) => ({ "application/json": { schema } });
  return {
    summary,
    requestBody: request && { content: content(request) },
    responses: {
      200: { description: "Success", content: content(response) },
      default: { description: "An error, with its message and codes", content: content(OBJECT) },
    },
  };
}
