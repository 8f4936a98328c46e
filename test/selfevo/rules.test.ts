import { describe, expect, test } from "vitest";
import { FIXED_TASKS } from "../../envs/selfevo/sources/fixed-tasks.js";
import { GIVE_UP, selfevo, submit, useTool } from "./play.js";

const kit = selfevo();
const { reset } = kit;
const task = { question: "What is the code of the safe?", expected: "73519" };
const custom = (options = {}) => reset({ task, difficulty: "easy", ...options });
const call = (name, input) => `<tool_call>${JSON.stringify({ name, arguments: input })}</tool_call>`;
const strategy = (change) => ({ type: "modify_strategy", strategy: change });

describe("rewards and budget", () => {
  test("a right first step returns 1.1", async () => {
    const result = await (await custom()).step(submit(73519));
    expect(result.rewardParts).toEqual({ accuracy: 1, improvement: 0, tool_cost: 0, efficiency: 0.1 });
    expect(result).toMatchObject({ terminated: true, truncated: false, score: 1, submission_score: 1 });
  });

  test("a retry costs two fifths of the budget and earns the improvement bonus", async () => {
    const episode = await custom();
    expect(await episode.step(submit("1"))).toMatchObject({
      reward: 0,
      terminated: false,
      budget_remaining: 10,
    });
    const { rewardParts, budget_remaining } = await episode.step(submit("73,519"));
    expect(rewardParts).toEqual({
      accuracy: 1,
      improvement: 0.05,
      tool_cost: -0.12,
      efficiency: 0.1 * (31 / 32),
    });
    expect(budget_remaining).toBe(6);
  });

  test.each([
    ["calculator", "6*7", 0.5, "42"],
    ["search_tool", "speed of light", 1, "299792458"],
    ["python_code_executor", { code: "print(6*7)" }, 1.5, "42"],
    ["javascript_code_executor", "console.log(6*7)", 1.5, "42"],
    ["calculator", "1/0", 0.5, "Error"],
  ])("%s on %j is charged %d", async (tool, input, cost, output) => {
    const episode = await custom({ tools: [tool] });
    const result = await episode.step(useTool(tool, input));
    expect(result.tool_output).toContain(output);
    expect(result.budget_remaining).toBe(10 - cost);
    expect(result.reward).toBe(0);
    expect((await episode.step(submit("73519"))).rewardParts.tool_cost).toBeCloseTo((-0.3 * cost) / 10, 12);
  });

  test.each([
    ["an unknown tool", useTool("oracle", "x"), "no tool"],
    ["a tool that is not offered", useTool("javascript_code_executor", "1"), "no tool"],
    ["bad input", useTool("calculator", { sum: 1 }), "expression"],
    ["a tool that the budget cannot pay for", useTool("python_code_executor", "print(1)"), "only 1 left"],
    ["text with no tags", "73519", "no marked answer"],
    ["an opened call before an answer", "I need no <tool_call>. <answer>73519</answer>", "not valid JSON"],
    ["a broken call", "<tool_call>{name: calculator}</tool_call>", "not valid JSON"],
    ["a bad strategy in text", call("modify_strategy", { reasoning_depth: 9 }), "reasoning_depth"],
  ])("%s uses a step and costs nothing", async (_, action, reason) => {
    const episode = await custom({ budget: 1 });
    const result = await episode.step(action);
    expect(result).toMatchObject({ reward: 0, budget_remaining: 1, terminated: false });
    expect(result.prompt).toContain(reason);
    expect((await episode.step(submit("73519"))).rewardParts.efficiency).toBeCloseTo(0.1 * (31 / 32));
  });

  test.each([10, 7, 0.3, 1 / 3, 999_999.1])("a budget of %d pays for exactly two retries", async (budget) => {
    const episode = await custom({ budget, max_submissions: 50 });
    while (!episode.done) await episode.step(submit("1"));
    expect(episode.describe().attempts).toHaveLength(3);
    expect(episode.observation.budget_remaining).toBeCloseTo(budget / 5, 8);
    expect(episode.total).toBe(0);
  });

  test("a retry after the budget is spent is refused", async () => {
    const episode = await custom({ budget: 1 });
    await episode.step(submit("1"));
    await episode.step(useTool("search_tool", "safe"));
    expect(await episode.step(submit("73519"))).toMatchObject({ score: 0, reward: 0, terminated: false });
  });

  test("running out of steps truncates, and returns what giving up does", async () => {
    const episode = await custom({ max_steps: 2 });
    await episode.step(useTool("calculator", "1"));
    const last = await episode.step(useTool("calculator", "1"));
    expect(last).toMatchObject({ truncated: true, terminated: false, budget_remaining: 9 });
    expect(episode.total).toBe(0);
  });

  test("solving on the last step is not a truncation", async () => {
    const episode = await custom({ max_steps: 1 });
    expect(await episode.step(submit("73519"))).toMatchObject({
      terminated: true,
      truncated: false,
      reward: 1.1,
    });
  });

  test("the outcome reward is the best score alone", async () => {
    const episode = await custom({ reward: "outcome" });
    for (const action of [useTool("calculator", "1"), submit("1"), submit("73519")])
      await episode.step(action);
    expect(episode.total).toBe(1);
  });

  test("the budget follows the difficulty", async () => {
    for (const [difficulty, budget] of Object.entries({ easy: 10, medium: 20, hard: 30 })) {
      expect((await reset({ difficulty, family: "arithmetic" })).options).toMatchObject({
        difficulty,
        budget,
      });
    }
  });
});

describe("actions as text", () => {
  test.each([
    [call("calculator", { expression: "2+2" }), useTool("calculator", "2+2")],
    [call("calculator", "2+2"), useTool("calculator", { expression: "2+2" })],
    [call("calculator", '{"expression": "2+2"}'), useTool("calculator", "2+2")],
    [`${call("calculator", "2+2")} It gives 5. <answer>5</answer>`, useTool("calculator", "2+2")],
    [call("calculator", "2+2").replace("</tool_call>", ""), useTool("calculator", "2+2")],
    [
      call("python_code_executor", "print('</tool_call>')"),
      useTool("python_code_executor", "print('</tool_call>')"),
    ],
    [call("modify_strategy", { reasoning_depth: 3 }), strategy({ reasoning_depth: 3 })],
    [call("give_up"), GIVE_UP],
    [call("submit", { answer: 73519 }), submit("73519")],
    ["<think>Perhaps <answer>1</answer>.</think> So: <ANSWER> 73519 </ANSWER>", submit("73519")],
    ["In <answer></answer> tags: <answer>73519</answer>", submit("73519")],
    ["<answer>73519", submit("73519")],
  ])("%s acts as its typed form", async (text, typed) => {
    expect(await (await custom()).step(text)).toEqual(await (await custom()).step(typed));
  });

  test("of two tagged answers only the last counts, and a hedge in one scores 0", async () => {
    const scores = [];
    for (const text of [
      "<answer>73519</answer> or <answer>1</answer>",
      "<answer>1 or 73519</answer>",
      "<answer>1</answer> No: <answer>73519</answer>",
    ]) {
      scores.push((await (await custom()).step(text)).submission_score);
    }
    expect(scores).toEqual([0, 0, 1]);
  });

  test("a prompt or question that happens to hold the answer is not an answer", async () => {
    const episode = await reset({ task: { question: "What is 1 * 2?", expected: "2" }, budget: 10 });
    await episode.step(submit("What is 1 * 2?"));
    await episode.step(submit(episode.observation.prompt));
    expect(episode.score).toBe(0);
  });
});

describe("interfaces and strategy", () => {
  test("text describes the call format and only the tools on offer", async () => {
    const { prompt, tools } = (await custom({ tools: ["calculator"] })).observation;
    expect(prompt).toMatch(/\\boxed.*calculator costs 0.5.*<tool_call>.*calculator\(expression\)/s);
    expect(prompt).not.toContain("search_tool");
    expect(tools).toBeUndefined();
  });

  test("native_tools gives definitions in place of a call format, and a marked reply is the answer", async () => {
    const episode = await custom({ interface: "native_tools" });
    expect(episode.observation.prompt).not.toContain("tool_call");
    const names = episode.observation.tools.map((tool) => tool.function.name);
    expect(names).toEqual(["calculator", "search_tool", "python_code_executor"]);
    expect(episode.observation.tools[0].function.parameters.required).toEqual(["expression"]);
    expect((await episode.step(strategy({ use_tools: false }))).tools).toEqual([]);
    expect((await episode.step("It is \\boxed{73519}.")).score).toBe(1);
  });

  test("single_turn names no tool, and its first completion ends it", async () => {
    for (const [text, score] of [
      ["The code is \\boxed{73519}.", 1],
      ["The code is 73519.", 0],
      [call("calculator", "1"), 0],
      ["", 0],
    ]) {
      const episode = await custom({ interface: "single_turn" });
      expect(episode.observation.prompt).not.toMatch(/tool|budget|retry/i);
      expect(await episode.step(text)).toMatchObject({ score, terminated: true });
    }
  });

  test("a family that needs search is never drawn without it", async () => {
    const searching = kit.environment.catalog.families.filter((f) => f.needs_search).map((f) => f.name);
    for (let seed = 0; seed < 60; seed++) {
      const { options } = await reset(seed % 2 ? { interface: "single_turn" } : { tools: [] }, seed);
      expect(searching).not.toContain(options.family);
    }
  });

  test("a strategy changes the instructions and whether tools work", async () => {
    const episode = await custom();
    const changed = await episode.step(
      strategy({ prompt_style: "direct", reasoning_depth: 2, use_tools: false }),
    );
    expect(changed.prompt).toMatch(/Answer directly. Check the result once.*Tools are now off/s);
    expect((await episode.step(useTool("calculator", "1"))).budget_remaining).toBe(10);
    expect(episode.describe().tools).toEqual([]);
    expect((await episode.step(strategy({ use_tools: true }))).prompt).toContain("calculator(expression)");
    expect((await episode.step(useTool("calculator", "1"))).budget_remaining).toBe(9.5);
  });

  test("state shows the question, strategy, budget, tools and attempts, and nothing shows the answer", async () => {
    const episode = await custom({ tools: ["calculator"] });
    const seen = [episode.observation];
    for (const action of [submit("1".repeat(9000)), useTool("search_tool", "safe"), "?"]) {
      const { observation, metadata } = await episode.step(action);
      seen.push(observation, metadata, episode.describe());
    }
    expect(JSON.stringify(seen)).not.toContain(task.expected);
    expect(episode.describe()).toEqual({
      question: task.question,
      task_type: "math",
      strategy: { prompt_style: "chain_of_thought", reasoning_depth: 3, use_tools: true },
      budget: 10,
      budget_remaining: 10,
      tools: [{ name: "calculator", cost: 0.5 }],
      attempts: [{ answer: `${"1".repeat(200)}…`, score: 0 }],
    });
  });

  test("the seed fixes what tool code draws", async () => {
    const draw = async (seed) =>
      (
        await (
          await reset({ task }, seed)
        ).step(useTool("python_code_executor", "import random\nprint(random.random())"))
      ).tool_output;
    expect(await draw(1)).toBe(await draw(1));
    expect(await draw(1)).not.toBe(await draw(2));
  });
});

describe("options", () => {
  test.each([
    [{ colour: "red" }, "colour"],
    [{ family: "poetry" }, "known: arithmetic"],
    [{ task_id: "easy-1", difficulty: "hard" }, "is easy"],
    [{ answer_format: "prose" }, '"marked"'],
    [{ family: "arithmetic", task }, "only one"],
    [{ family: "fact_lookup", interface: "single_turn" }, "needs search_tool"],
    [{ task_id: "easy-9" }, "easy-1"],
    [{ index: 1 }, "task_set"],
    [{ task_set: "mine" }, "--task-set"],
    [{ task: { question: "Why?" } }, "expected"],
    [{ task: { question: " ", expected: "1" } }, "empty"],
    [{ task: { question: "Why?", expected: "blue", grader: { type: "numeric" } } }, "not a number"],
    [{ task: { question: "Why?", expected: 2 ** 60 } }, "string"],
    [{ tools: ["oracle"] }, "calculator"],
    [{ budget: 0 }, "budget"],
    [{ documents: true }, "--documents"],
    [{ reward_weights: { improvement: 0.07 } }, "tool_cost / 5"],
    [{ reward_weights: { tool_cost: 0.1 } }, "tool_cost / 5"],
    [{ reward_weights: { efficiency: -1 } }, "0 or more"],
    [{ credit_value: 0.1 }, '"net"'],
    [{ prices: { calculater: 1 } }, "calculator"],
    [{ prices: { retry: -1 } }, "prices"],
    [{ reward: "outcome", reward_weights: { accuracy: 2 } }, "shaped"],
  ])("%j is refused with its cause", async (options, cause) => {
    await expect(reset(options)).rejects.toMatchObject({
      code: "INVALID_OPTIONS",
      message: expect.stringContaining(cause),
    });
  });

  test.each([
    [{ expected: "Lima" }, "**lima**", "Quito"],
    [{ expected: 3.14, tolerance: 0.01 }, "3.149", "3.16"],
    [{ expected: "1/2" }, "0.5", "0.6"],
    [
      {
        row: { word: "owl" },
        grader: {
          type: "script",
          source: "def grade(answer, row):\n    return float(answer == row['word'])",
        },
      },
      "owl",
      "cat",
    ],
  ])("a custom task with %j is graded by it", async (fields, right, wrong) => {
    const episode = await reset({ task: { question: "Which?", ...fields } });
    expect([(await episode.step(submit(wrong))).score, (await episode.step(submit(right))).score]).toEqual([
      0, 1,
    ]);
  });
});

describe("fixed tasks", () => {
  const crossing = (near, far, spent, best = 99) => {
    if (spent >= best) return best;
    if (near.length === 2) return Math.min(best, spent + Math.max(...near));
    const trips = near.flatMap((a, i) =>
      near.slice(i + 1).flatMap((b) => [...far, a, b].map((back) => [a, b, back])),
    );
    return trips.reduce((least, [a, b, back]) => {
      const over = [...far, a, b].filter((person) => person !== back);
      return crossing(
        [...near, ...far].filter((person) => !over.includes(person)),
        over,
        spent + Math.max(a, b) + back,
        least,
      );
    }, best);
  };
  const payments = (cents, [coin, ...rest]) =>
    cents <= 0 || !coin
      ? Number(cents === 0)
      : payments(cents - coin, [coin, ...rest]) + payments(cents, rest);
  const finish = (jobs, cut, painted) =>
    jobs.length === 0
      ? painted
      : Math.min(
          ...jobs.map(([a, b], i) => finish(jobs.toSpliced(i, 1), cut + a, Math.max(painted, cut + a) + b)),
        );
  const find = (holds) => [...Array(999).keys()].find(holds);

  const ANSWERS = {
    "easy-1": 347 + 589,
    "easy-2": 124 * 17,
    "easy-3": (240 * 15) / 100,
    "easy-4": "Tomas",
    "easy-5": "Monday",
    "medium-1": 14 * 18 * (0.75 * 2 + 0.25),
    "medium-2": find((x) => 7 * (x - 4) + 9 === 4 * x + 92),
    "medium-3": find((adults) => adults * 14 + (230 - adults) * 7 === 2520),
    "medium-4": find((km) => km / 60 === km / 80 + 1.5),
    "medium-5": find((age) => age + 6 === 3 * (age / 4 + 6)),
    "hard-1": Math.round((2 * 3 * 149597870700) / 299792458 + 45 + (9000 * 8) / 600),
    "hard-2": crossing([2, 5, 11, 17, 23], [], 0),
    "hard-3": payments(150, [2, 5, 20, 50]),
    "hard-4": finish(
      [
        [13, 21],
        [27, 9],
        [8, 16],
        [22, 30],
        [19, 12],
      ],
      0,
      0,
    ),
    "hard-5": `def f(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b):
            row.append(min(above[j] + (x != y), above[j + 1] + 1, row[j] + 1))
    return row[-1]`,
  };

  test("there are five for each difficulty", () => {
    expect(kit.environment.catalog.tasks.map(({ id }) => id)).toEqual(Object.keys(ANSWERS));
  });

  test.each(FIXED_TASKS)(
    "$id is solved by an answer worked out apart, and not by an echo",
    async ({ id, question }) => {
      expect((await (await reset({ task_id: id })).step(submit(question))).score).toBe(0);
      expect(
        (await (await reset({ task_id: id })).step(submit(ANSWERS[id]))).score,
        String(ANSWERS[id]),
      ).toBe(1);
    },
  );

  test("one whose answer is among a few allows a single submission", async () => {
    const episode = await reset({ task_id: "easy-4", max_submissions: 6 });
    expect(episode.observation.prompt).not.toContain("another try");
    expect((await episode.step(submit("Mara"))).terminated).toBe(true);
  });
});
