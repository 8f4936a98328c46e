import { z } from "zod";
import type { Environment } from "../../envs/core/environment.js";
import { GymError } from "../../envs/core/errors.js";
import type { JsonObject } from "../../envs/core/json.js";
import { bareName, versionedName } from "../../envs/core/names.js";
import { textActionSchema } from "../../envs/core/validate.js";
import type { EnvironmentInfo } from "../../proto/calls.js";

/** The environments of a server, by versioned and by bare name. */
export class Registry {
  readonly #byName = new Map<string, Environment>();
  readonly #all: readonly Environment[];
  readonly #infos = new Map<Environment, EnvironmentInfo>();

  constructor(environments: readonly Environment[]) {
    this.#all = environments;
    for (const environment of environments) {
      const name = versionedName(environment);
      if (this.#byName.has(name)) throw new Error(`two environments are named ${name}; rename one`);
      this.#byName.set(name, environment);
      // A bare name means the newest version.
      const bare = this.#byName.get(environment.name);
      if (!bare || environment.version > bare.version) this.#byName.set(environment.name, environment);
    }
  }

  find(name: string): Environment {
    const environment = this.#byName.get(name);
    if (environment) return environment;
    const successor = this.successorOf(name);
    if (successor) {
      const advice = `use ${successor.name}, which means ${versionedName(successor)}`;
      throw new GymError("UNKNOWN_ENVIRONMENT", `${name.slice(0, 80)} was removed; ${advice}`);
    }
    const known = this.#all.map(versionedName).join(", ");
    throw new GymError(
      "UNKNOWN_ENVIRONMENT",
      `unknown environment ${JSON.stringify(name.slice(0, 80))}; this server has ${known}`,
    );
  }

  /** The newest version of an environment, if `name` is an earlier one that is gone. */
  successorOf(name: string): Environment | undefined {
    if (this.#byName.has(name)) return undefined;
    const newest = this.#byName.get(bareName(name));
    return newest && Number(name.slice(`${newest.name}-v`.length)) < newest.version ? newest : undefined;
  }

  describe(name: string): EnvironmentInfo {
    const environment = this.find(name);
    const info = this.#infos.get(environment) ?? infoOf(environment);
    this.#infos.set(environment, info);
    return info;
  }

  list(): EnvironmentInfo[] {
    return this.#all.map((environment) => this.describe(versionedName(environment)));
  }
}

function infoOf({ name, version, description, schemas, catalog }: Environment): EnvironmentInfo {
  return {
    name,
    version,
    description: description ?? "",
    options_schema: jsonSchema(schemas.options),
    action_schema: jsonSchema(z.union([schemas.action, textActionSchema])),
    observation_schema: jsonSchema(schemas.observation),
    catalog: catalog ?? {},
  };
}

function jsonSchema(schema: z.ZodType): JsonObject {
  return JSON.parse(JSON.stringify(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" })));
}
