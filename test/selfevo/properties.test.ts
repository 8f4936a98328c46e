import fc from "fast-check";
import { expect, test } from "vitest";
import { weightsSchema } from "../../envs/selfevo/play/weights.js";
import { parseCompletion } from "../../envs/tools/tool-call.js";
import { GIVE_UP, selfevo, submit, useTool } from "./play.js";

const kit = selfevo();
const holds = (...parts) => fc.assert(fc.asyncProperty(...parts), { seed: 3, numRuns: 200 });

/** Ten parts of equal weight, so that `worth(n)` scores n tenths. */
const part = (n) => ({
  grader: { type: "rules", rules: [{ type: "length", unit: "characters", min: n + 1 }] },
});
const task = {
  question: "Write ten letters.",
  grader: { type: "composite", parts: [...Array(10).keys()].map(part) },
};
const worth = (tenths) => submit("x".repeat(tenths));

const share = fc.integer({ min: 0, max: 100 }).map((n) => n / 100);
const weights = fc
  .record({
    accuracy: share,
    improvement: share.map((n) => n / 5),
    tool_cost: share.map((n) => 3 * n),
    efficiency: share,
  })
  .filter((given) => weightsSchema.safeParse(given).success);
const settings = fc.record({
  task: fc.constant(task),
  budget: fc.oneof(fc.integer({ min: 1, max: 30 }), fc.double({ min: 0.001, max: 6, noNaN: true })),
  max_steps: fc.integer({ min: 1, max: 12 }),
  max_submissions: fc.integer({ min: 1, max: 8 }),
  reward_weights: fc.option(weights, { nil: undefined }),
  partial_credit: fc.boolean(),
  thinking_cost: fc.constantFrom(0, 0, 30),
  prices: fc.option(fc.record({ retry: share, calculator: share }), { nil: undefined }),
  tools: fc.constant(["calculator", "search_tool"]),
});

const fragments = [
  "<answer>",
  "</answer>",
  "<tool_call>",
  "</tool_call>",
  "<think>",
  "</think>",
  "{",
  "}",
  "null",
  ",",
];
fragments.push(
  '{"name":"calculator"',
  '{"name":"modify_strategy"',
  '{"name":"submit"',
  ',"arguments":',
  '"1+1"',
  "[]",
);
const text = fc
  .array(fc.oneof(fc.constantFrom(...fragments), fc.string({ unit: "binary", maxLength: 4 })), {
    maxLength: 14,
  })
  .map((pieces) => pieces.join(""));
const names = fc.constantFrom("calculator", "search_tool", "modify_strategy", "submit", "__proto__", "");
const stall = fc.oneof(
  fc.constantFrom(useTool("calculator", "1+1"), useTool("search_tool", "pi"), useTool("nothing", 1), "Hmm."),
  fc.boolean().map((use_tools) => ({ type: "modify_strategy", strategy: { use_tools } })),
);
const action = fc.oneof(
  stall,
  text,
  fc.nat(10).map(worth),
  fc.tuple(names, fc.jsonValue()).map(([name, input]) => useTool(name, input)),
  fc
    .tuple(names, fc.jsonValue())
    .map(([name, input]) => `<tool_call>${JSON.stringify({ name, arguments: input })}`),
);

async function returnOf(options, actions) {
  const episode = await kit.reset(options);
  for (const next of [...actions, GIVE_UP]) if (!episode.done) await episode.step(next);
  return episode;
}

test("any action is a step, no return is below that of giving up at once, and all that score 0 tie", () =>
  holds(
    settings,
    fc.constantFrom("text", "native_tools", "single_turn"),
    fc.array(action, { maxLength: 14 }),
    async (options, mode, actions) => {
      const episode = await kit.reset({ ...options, interface: mode });
      const quit = await returnOf({ ...options, interface: mode }, []);
      let [earned, accuracy] = [0, 0];
      for (const next of actions) {
        if (episode.done) break;
        const [before, best] = [episode.observation.budget_remaining, episode.score];
        const result = await episode.step(next);
        expect(result.budget_remaining).toBeGreaterThanOrEqual(0);
        expect(result.budget_remaining).toBeLessThanOrEqual(before + 1e-9);
        expect(result.score).toBeGreaterThanOrEqual(best);
        expect(result.terminated && result.truncated).toBe(false);
        expect(kit.environment.schemas.observation.safeParse(result.observation).success).toBe(true);
        // After every step, since a trainer may stop at any.
        expect(episode.total).toBeGreaterThanOrEqual(quit.total - 1e-12);
        if (result.score === 0) expect(episode.total).toBe(quit.total);
        earned += result.reward - result.rewardParts.tool_cost;
        accuracy += result.rewardParts.accuracy;
      }
      const weights = episode.options.reward_weights;
      const isPaid = episode.score >= 0.9 || options.partial_credit;
      expect(accuracy).toBeCloseTo(isPaid ? weights.accuracy * episode.score : 0, 9);
      const costs = weights.tool_cost * (1 - episode.observation.budget_remaining / options.budget);
      expect(episode.total).toBeCloseTo(Math.max(0, earned - costs), 5);
    },
  ));

test("the net reward is the score less what was spent, whatever the budget or the outcome", () =>
  holds(settings, share, fc.array(action, { maxLength: 14 }), async (options, credit_value, actions) => {
    const net = { reward: "net", credit_value, reward_weights: undefined, partial_credit: undefined };
    const { total, score, observation } = await returnOf({ ...options, ...net }, actions);
    expect(total).toBeCloseTo(score - credit_value * (options.budget - observation.budget_remaining), 6);
  }));

test("no run of submissions beats sending its best one first", () =>
  holds(settings, fc.array(fc.nat(10), { minLength: 1, maxLength: 8 }), async (options, run) => {
    const played = await returnOf(options, run.map(worth));
    const direct = await returnOf(options, [worth(Math.round(played.score * 10))]);
    expect(direct.score).toBe(played.score);
    expect(played.total).toBeLessThanOrEqual(direct.total + 1e-9);
  }));

test("stalling never beats giving up", () =>
  holds(
    settings,
    fc.array(action, { maxLength: 3 }),
    fc.array(stall, { maxLength: 14 }),
    async (options, start, stalls) => {
      const [stalled, quit] = [
        await returnOf(options, [...start, ...stalls]),
        await returnOf(options, start),
      ];
      expect(stalled.total).toBeLessThanOrEqual(quit.total + 1e-9);
    },
  ));

test("an answer in tags is read back whatever surrounds it", () =>
  holds(fc.stringMatching(/^[^<[]*$/), fc.stringMatching(/^\w[^<[]*\w$/), async (prose, answer) => {
    expect(parseCompletion(`${prose}<answer>${answer}</answer>${prose}`)).toEqual({ kind: "answer", answer });
  }));

test.each([
  "<answer>",
  "</answer>",
  "<tool_call>",
  "<think>",
  " ",
  '<tool_call>{"name":"x","arguments":[',
  "<answer>1</answer>",
])("4 MiB of %j is a step", async (piece) => {
  const episode = await kit.reset({ family: "arithmetic" }, 1);
  expect((await episode.step(piece.repeat((4 << 20) / piece.length))).score).toBe(0);
});
