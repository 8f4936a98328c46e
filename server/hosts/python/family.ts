import { GymError } from "../../../envs/core/errors.js";
import type { Random } from "../../../envs/core/random.js";
import type { CheckResult, LevelledFamily, Problem, TaskType } from "../../../envs/selfevo/family.js";
import type { Runner } from "./pool.js";
import { type AboutTool, pythonTool } from "./tool.js";

export interface AboutFamily {
  readonly of: number;
  readonly name: string;
  readonly task_type: TaskType;
  readonly description: string;
  readonly max_level: number;
  readonly needs_search?: boolean;
  readonly played_with?: readonly string[];
  readonly tools?: readonly AboutTool[];
}

/** Each draw from a stream has a seed of its own, which Python can work out without the server. */
const draws = new WeakMap<Random, number>();

/** A problem's `hidden` is the whole problem, packed, which stays in the episode's state and is in no record. */
export function pythonFamily({ of, tools = [], ...about }: AboutFamily, runner: Runner): LevelledFamily {
  return {
    ...about,
    tools: tools.length > 0 ? tools.map((tool) => pythonTool(tool, runner)) : undefined,
    checks_only_external: true,
    private_hidden: true,

    async generate(random, level) {
      const draw = draws.get(random) ?? 0;
      draws.set(random, draw + 1);
      const request = { method: "generate", of, seed: `${random.key}/${draw}`, level };
      return (await runner.call<Problem | null>(`family ${about.name}`, request)) ?? undefined;
    },

    async check(answer, { hidden }, sandbox) {
      try {
        const request = { method: "check", of, hidden, answer };
        return await runner.call<CheckResult>(`the checker of family ${about.name}`, request, sandbox.caller);
      } catch (error) {
        const { code, message } = GymError.from(error);
        throw code === "INTERNAL" ? new GymError("GRADER_FAILED", message) : error;
      }
    },
  };
}
