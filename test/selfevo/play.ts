import { afterAll, beforeAll } from "vitest";
import { Random } from "../../envs/core/random.js";
import { validate } from "../../envs/core/validate.js";
import { startSandbox } from "../../envs/sandbox/start.js";
import { createSelfEvo } from "../../envs/selfevo/environment.js";

const outside = { embed: async (_key, read) => read(), verdict: () => ({ score: 0 }) };

export const submit = (answer) => ({ type: "submit", answer });
export const useTool = (tool, input) => ({ type: "use_tool", tool, input });
export const GIVE_UP = { type: "give_up" };

/** The environment on a real sandbox, for the tests of one file, with no server in between. */
export function selfevo(parts = {}, sandboxSettings = {}) {
  const kit = { environment: undefined, sandbox: undefined, reset };
  beforeAll(async () => {
    kit.sandbox = await startSandbox({ workers: 1, ...sandboxSettings });
    kit.environment = createSelfEvo({ sandbox: kit.sandbox, ...parts });
  });
  afterAll(() => kit.sandbox.close());

  async function reset(options = {}, seed = 0, task = undefined) {
    const { environment } = kit;
    const parsed = validate(environment.schemas.options, options, "INVALID_OPTIONS", "options");
    const start = await environment.reset(new Random(seed), parsed, { ...outside, task });
    const episode = {
      ...start,
      total: 0,
      score: 0,
      done: false,
      describe: () => environment.describe(episode.state),
      async step(given) {
        const action = typeof given === "string" ? { text: given } : environment.schemas.action.parse(given);
        const result = await environment.step(episode.state, action, outside);
        const reward = Object.values(result.rewardParts).reduce((sum, part) => sum + part, 0);
        const { state, observation, score } = result;
        const done = result.terminated || result.truncated;
        Object.assign(episode, { state, observation, score, done, total: episode.total + reward });
        return { ...result, ...observation, reward };
      },
    };
    return episode;
  }
  return kit;
}
