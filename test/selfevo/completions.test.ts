import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { connect } from "../../clients/typescript/index.js";
import { digest } from "../../envs/core/digest.js";
import { testServer } from "../server.js";

let server;
let client;
beforeAll(async () => {
  server = await testServer();
  client = connect(server.grpcAddress);
});
afterAll(async () => {
  await client.close();
  await server.close();
});

const task = { question: "What is 6 times 7?", expected: "42" };
const reset = (options = {}) => client.reset("selfevo", { seed: 0, options: { task, ...options } });
const play = async (options, action) => (await reset(options)).step(action);
const call = (name, input) => `<tool_call>${JSON.stringify({ name, arguments: input })}</tool_call>`;
const SINGLE = { interface: "single_turn", reward: "outcome" };
const RIGHT = "\\boxed{42}";

async function expectReplays(episode) {
  expect(await client.replay(await episode.record())).toMatchObject({
    confirmed: true,
    spec_differences: [],
  });
}

describe("the prompt", () => {
  test("asks for reasoning and one mark, and of a budget only when there is something to buy", async () => {
    const asked = `${task.question}\n\nReason step by step. Check each step. Put only the final answer, simplified, in \\boxed{}.`;
    for (const options of [SINGLE, { tools: [], max_submissions: 1 }])
      expect((await reset(options)).observation.prompt).toBe(asked);
    const once = (await reset({ tools: ["calculator"], reward: "outcome" })).observation.prompt;
    expect(once).toContain("a budget of 20 credits for this task: each call of calculator costs 0.5.");
    expect(once).not.toMatch(/another try|retry/i);
    expect((await reset()).observation.prompt).toContain("another try costs 8.");
  });

  test("always tells a retry's price, and offers a strategy only where it can matter", async () => {
    const told = async (options) => (await reset(options)).observation.prompt;
    expect(await told({ tools: [] })).toContain(
      "a budget of 20 credits for this task. If your answer is wrong, another try costs 8.",
    );
    expect(await told({ prices: { retry: 3, calculator: 2 } })).toMatch(
      /calculator costs 2,.*try costs 3.*modify_strategy/s,
    );
    expect(await told({ max_submissions: 1 })).not.toContain("modify_strategy");
    expect(await told({ max_submissions: 1, thinking_cost: 1 })).toContain("modify_strategy");
  });

  test("never speaks of a budget when nothing costs anything", async () => {
    const episode = await reset({ tools: ["calculator"], prices: { calculator: 0, retry: 0 } });
    const prompts = [episode.observation.prompt];
    for (const action of [call("calculator", "6*7"), "\\boxed{1}", RIGHT])
      prompts.push((await episode.step(action)).observation.prompt);
    expect(prompts.join()).not.toMatch(/budget|credit|cost/i);
    expect(prompts[0]).toContain("another try is free");
    expect(episode.totalReward).toBeLessThan(1.1);
    await expectReplays(episode);
  });

  test("follows a template, whose other braces and whose question stay text", async () => {
    const template = "{question} | \\boxed{} {other} | {instructions}";
    const tricky = { question: "Is $& or {instructions} here?", expected: "yes" };
    const { prompt } = (await reset({ ...SINGLE, template, task: tricky, answer_format: "tags" }))
      .observation;
    expect(prompt).toMatch(/^Is \$& or \{instructions\} here\? \| \\boxed\{\} \{other\} \| Reason.*<answer>/);
    await expect(reset({ template: "No place" })).rejects.toThrow("must hold {question}");
  });

  test("ends the messages, after the system message and the row's own chat", async () => {
    const messages = [
      { role: "user", content: "What is 1 + 1?" },
      { role: "assistant", content: "\\boxed{2}" },
    ];
    const episode = await reset({ system: "Be brief.", task: { ...task, messages } });
    expect((await episode.record()).observation.messages).toEqual([
      { role: "system", content: "Be brief." },
      ...messages,
      { role: "user", content: episode.observation.prompt },
    ]);
  });

  test("lists choices, which get one submission and take a JSON number as an index", async () => {
    const episode = await reset({ task: { question: "Pick two.", choices: [1, 2, 3], expected: 1 } });
    expect(episode.observation.prompt).toContain("Pick two.\n\nA. 1\nB. 2\nC. 3\n\n");
    expect(episode.spec.options.max_submissions).toBe(1);
    expect((await episode.step("Answer: B")).score).toBe(1);
    await expectReplays(episode);
  });
});

describe("a verdict", () => {
  test.each([
    [RIGHT, "right"],
    ["\\boxed{41}", "wrong"],
    ["It is 42.", "no_answer"],
    ["<think>\\boxed{42}", "no_answer"],
    ["\\boxed{42} <think>Or is it", "no_answer"],
    ["\\boxed{41 or 42}", "unreadable"],
    [{ text: RIGHT, finish_reason: "length" }, "cut_off"],
    [{ text: RIGHT, finish_reason: "stop" }, "right"],
    [{ text: RIGHT, finish_reason: null }, "right"],
    [{ type: "submit", answer: "42" }, "right"],
  ])("has its kind: %o", async (action, kind) => {
    const { metadata, reward, terminated } = await play(SINGLE, action);
    expect([metadata.verdict.kind, reward, terminated]).toEqual([kind, Number(kind === "right"), true]);
  });

  test("on a reply with no answer uses a step and no submission", async () => {
    const episode = await reset({ reward: "outcome" });
    for (const action of ["It is 42.", { text: RIGHT, finish_reason: "length" }]) {
      expect((await episode.step(action)).observation.prompt).toContain("\\boxed{}");
    }
    expect((await episode.step(RIGHT)).reward).toBe(1);
  });

  test("under 0.9 is paid only with partial credit", async () => {
    const rules = ["a", "b"].map((text) => ({ type: "contains", text }));
    const half = { task: { question: "Write.", grader: { type: "rules", rules } }, interface: "single_turn" };
    const paid = async (options) =>
      (await play({ ...half, ...options }, "<answer>a</answer>")).reward_parts.accuracy;
    expect([await paid({}), await paid({ reward: "outcome" })]).toEqual([0.5, 0]);
    expect(await paid({ reward: "outcome", partial_credit: true })).toBe(0.5);
    expect(await paid({ partial_credit: false })).toBe(0);
  });
});

test.each([
  [
    "azr",
    { mode: "deduction", task: { program: "def f(x):\n    return x", input: "1" } },
    "<answer>1</answer>",
  ],
  [
    "azr",
    { role: "propose", mode: "deduction" },
    "<answer>```python\ndef f(x):\n    return x\n```\n```input\n1\n```</answer>",
  ],
  ["selfevo", { task, interface: "single_turn" }, "<answer>42</answer>"],
])("a completion that was cut off has no answer in %s", async (env, options, text) => {
  const [whole, cut] = await client.grade(
    ["stop", "length"].map((finish_reason) => ({ env, seed: 0, options, action: { text, finish_reason } })),
  );
  expect(cut.observation.prompt).toContain("cut off");
  expect(cut.score).toBe(0);
  expect(cut.reward).toBeLessThan(whole.reward);
});

test("a Python call before the right answer beats a wrong answer before it", async () => {
  const returnAfter = async (first) => {
    const episode = await reset({ difficulty: "easy" });
    for (const action of [first, RIGHT]) await episode.step(action);
    return episode.totalReward;
  };
  const checked = await returnAfter(call("python_code_executor", { code: "print(6 * 7)" }));
  expect(checked).toBeGreaterThan(await returnAfter("\\boxed{41}"));
});

describe("where thinking has a price", () => {
  const padded = (length) => RIGHT.padStart(length, "x");

  test("a completion is charged first, whether or not it parses", async () => {
    const episode = await reset({ thinking_cost: 2 });
    const { observation, reward } = await episode.step("😀".repeat(500));
    expect([observation.budget_remaining, reward]).toEqual([19, 0]);
    expect((await episode.step(padded(500))).reward_parts.tool_cost).toBeCloseTo((-0.3 * 2) / 20, 12);
  });

  test("an overdraft ends the episode unpaid", async () => {
    const { terminated, score, observation } = await play({ thinking_cost: 10 }, padded(2001));
    expect([terminated, score, observation.budget_remaining]).toEqual([true, 0, 0]);
  });

  test("nothing but the budget caps it until a depth is chosen", async () => {
    const episode = await reset({ thinking_cost: 0.1, max_submissions: 1 });
    expect(episode.observation.prompt).toContain("at most 200000 characters");
    expect((await episode.step(padded(100_000))).score).toBe(1);
    await expectReplays(episode);
    const chosen = await play({ thinking_cost: 0.1 }, call("modify_strategy", { reasoning_depth: 3 }));
    expect(chosen.observation.prompt).toContain("at most 9000 characters");
  });

  test("in tokens, the caller's count is charged, and a completion without one is refused", async () => {
    const episode = await reset({ thinking_cost: 2, thinking_unit: "tokens", reward: "net" });
    expect(episode.observation.prompt).toContain("every 1,000 tokens that you write cost 2");
    await expect(episode.step(RIGHT)).rejects.toMatchObject({ code: "INVALID_ACTION" });
    expect((await episode.step(RIGHT, { tokens: { completion: 1500 } })).reward).toBeCloseTo(0.97, 12);
    await expectReplays(episode);
    const change = { record: await episode.record(), options: { credit_value: 0.1 } };
    expect((await server.gym.call("regrade", change)).total_reward).toBeCloseTo(0.7, 12);
  });

  test("the strategy's depth says where a completion is cut off", async () => {
    const episode = await reset({ thinking_cost: 1, strategy: { reasoning_depth: 1 } });
    expect(episode.observation.prompt).toContain("at most 1000 characters");
    expect((await episode.step(padded(1001))).metadata.verdict.kind).toBe("cut_off");
    const deeper = await episode.step(call("modify_strategy", { reasoning_depth: 2 }));
    expect(deeper.observation.prompt).toContain("at most 3000 characters");
    expect((await episode.step(padded(3000))).score).toBe(1);
    await expectReplays(episode);
  });
});

describe("the calls of one completion", () => {
  const sums = ["1 + 1", "2 + 2", "3 + 3"].map((expression) => call("calculator", { expression })).join("\n");

  test("are all played and charged", async () => {
    const { observation } = await play({}, `${sums} So ${RIGHT}`);
    expect(observation.prompt).toBe("Result 1:\n2\n\nResult 2:\n4\n\nResult 3:\n6\nBudget left: 18.5.");
  });

  test("stop being run when the budget is spent, and a broken one harms no other", async () => {
    const { observation } = await play({ budget: 1 }, `<tool_call>{oops</tool_call>${sums}`);
    expect(observation.prompt).toMatch(
      /1:\nThe call is not valid.*2:\n2\n.*3:\n4\n.*4:\ncalculator costs 0.5/s,
    );
    expect(observation.budget_remaining).toBe(0);
  });

  test("are bounded in number", async () => {
    const { observation } = await play({}, call("nothing", {}).repeat(5000));
    expect(observation.prompt).toMatch(/Result 129:\nOnly the first 128 calls[^\n]*\nBudget left: 20\.$/);
  });

  test("may be written in Qwen3-Coder's XML", async () => {
    const xml = (name, key, value) =>
      `<function=${name}>\n<parameter=${key}>\n${value}\n</parameter>\n</function>`;
    const episode = await reset();
    const code = xml("python_code_executor", "code", "for n in (1, 2):\n    print(n < 2)");
    const { observation } = await episode.step(
      `<tool_call>\n${code}\n</tool_call>${xml("calculator", "expression", "42")}${xml("modify_strategy", "reasoning_depth", "5")}`,
    );
    expect(observation.prompt).toMatch(
      /^Result 1:\nTrue\nFalse\n\nResult 2:\n42\n\nResult 3:\nNew strategy.*second method/s,
    );
  });

  test("that run in the caller are asked for together, charged, and kept in the record", async () => {
    const parameters = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
    const episode = await reset({
      tools: [{ name: "lookup", description: "Finds a city.", cost: 2, parameters }],
    });
    const text = [{ city: "Oslo" }, { city: 7 }, { city: "Rome" }]
      .map((input) => call("lookup", input))
      .join("");
    const { code, details } = await episode.step(text).catch((error) => error);
    expect([code, details.calls.map(({ input }) => input.city)]).toEqual([
      "TOOL_RESULT_NEEDED",
      ["Oslo", "Rome"],
    ]);
    const toolResults = Object.fromEntries(details.calls.map(({ key, input }) => [key, `${input.city}!`]));
    const { observation } = await episode.step(text, { toolResults });
    expect(observation.prompt).toMatch(/Oslo!.*Bad arguments.*Rome!\nBudget left: 16\./s);
    await expectReplays(episode);
  });
});

test("prefilled thinking ends at its closing tag, and what follows needs a mark", async () => {
  const asked = await reset({ ...SINGLE, answer_format: "boxed", system: "Hi.", thinking: "prefilled" });
  expect(asked.observation.messages).toHaveLength(2);
  expect((await asked.step("Hmm.</think> It is 42.")).metadata.verdict.kind).toBe("no_answer");
  await expectReplays(asked);
});

test("a query that an inquiry's tool turns down is not charged", async () => {
  const episode = await reset({ task: undefined, family: "odd_coin", level: 1 });
  const { budget } = episode.spec.options;
  const weigh = async (left, right) =>
    (await episode.step(call("weigh", { left, right }))).observation.budget_remaining;
  expect([await weigh("1-2", "3"), await weigh("1", "2")]).toEqual([budget, budget - 10]);
});

test("what a seed yields is pinned, and its resolved options give the same episode", async () => {
  const starts = [];
  for (let seed = 0; seed < 90; seed++) {
    const options = { interface: ["text", "native_tools", "single_turn"][seed % 3], libraries: [] };
    const { spec, outcome } = await server.gym.call("reset", { env: "selfevo-v2", seed, options });
    expect((await server.gym.call("reset", { spec })).outcome).toEqual(outcome);
    starts.push([spec.options, outcome.observation]);
  }
  expect(digest(starts)).toMatchInlineSnapshot(
    `"026bdd461e3e236ea6ab5c7bff85fbc928628c69e72c5547d4bddcde6297eacd"`,
  );
});
