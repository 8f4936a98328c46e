import type { Environment } from "../environment.js";
import { messageOf } from "../errors.js";
import type { JsonObject } from "../json.js";
import { type CheckedFamily, familyFault } from "./family.js";
import { play } from "./play.js";
import { RULES, type Rule } from "./rules.js";
import { sampleActions } from "./sample-actions.js";

export interface CheckSettings {
  /** The options to reset with. None by default. */
  readonly options?: JsonObject;
  /** Actions to try besides those made up from the schema, such as ones that make progress. */
  readonly actions?: readonly JsonObject[];
  /** How many seeds to play. 8 by default. */
  readonly episodes?: number;
}

const MAX_STEPS = 12;

/** Tries an environment or a task family, and throws one error that lists each broken rule with its fix. */
export async function checkEnvironment(
  environment: Environment | CheckedFamily,
  settings: CheckSettings = {},
): Promise<void> {
  const fail = (faults: Iterable<string>): Error =>
    new Error([`${environment?.name ?? "The environment"} fails its check:`, ...faults].join("\n- "));
  if (environment && "generate" in environment) {
    const fault = familyFault(environment);
    if (fault) throw fail([fault]);
    return;
  }
  const shapeFault = contractIsComplete(environment);
  if (shapeFault) throw fail([shapeFault]);

  const { options = {}, actions = [], episodes = 8 } = settings;
  const candidates = [...actions, ...sampleActions(environment.schemas.action)];
  const faults = new Map<Rule | "play", string>();
  for (let seed = 0; seed < episodes; seed++) {
    // Each episode begins at another action, so that one which ends it does not hide the rest.
    const script = Array.from(
      { length: MAX_STEPS },
      (_, i) => candidates[(seed + i) % candidates.length] ?? {},
    );
    try {
      const played = await play(environment, seed, options, script, candidates);
      for (const rule of RULES) {
        const fault = faults.has(rule) ? undefined : await rule(played);
        if (fault) faults.set(rule, `seed ${seed}: ${fault}`);
      }
    } catch (error) {
      if (!faults.has("play")) faults.set("play", `seed ${seed}: ${messageOf(error)}`);
    }
  }
  if (faults.size > 0) throw fail(faults.values());
}

function contractIsComplete(environment: Environment): string | undefined {
  if (typeof environment === "function")
    return "this is a function; call it, and check the environment that it gives";
  if (typeof environment?.reset !== "function" || typeof environment.step !== "function")
    return "give it reset and step functions";
  if (!environment.name || !Number.isInteger(environment.version))
    return "give it a name and a whole version number";
  for (const part of ["options", "action", "observation"] as const) {
    if (typeof environment.schemas?.[part]?.safeParse !== "function")
      return `make schemas.${part} a zod schema`;
  }
  return undefined;
}
