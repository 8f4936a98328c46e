import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { percent } from "../../clients/agents/bench/figures.js";
import { resultOf } from "../../clients/agents/bench/result.js";
import { reviser } from "../../clients/agents/improve/revise.js";
import { baselineAgent, modelAgent, playEpisode } from "../../clients/agents/index.js";
import { openModel } from "../../clients/agents/models/open.js";
import { describeStep } from "../../clients/cli/terminal/step.js";
import { type Client, connect } from "../../clients/typescript/index.js";
import { testServer } from "../server.js";
import { doubling } from "./doubling.js";
import { failure, lines, standIn } from "./stand-in.js";

let server: Awaited<ReturnType<typeof testServer>>;
let client: Client;
beforeAll(async () => {
  server = await testServer({ environments: [doubling] });
  client = connect(server.grpcAddress);
});
afterAll(async () => {
  await client.close();
  await server.close();
});

const task = { question: "What is 124 * 17?", expected: "2108" };
const answer = (text) => ({ content: `<answer>${text}</answer>` });
const calling = (...calls) => ({
  tool_calls: calls.map(([name, input]) => ({ function: { name, arguments: input } })),
});

/** Plays with a model that gives these replies in turn, and the last one from then on. */
async function play(env, options, replies, { capabilities = [], instructions = "" } = {}) {
  const ollama = await standIn({
    capabilities,
    reply: () => (replies.length > 1 ? replies.shift() : replies[0]),
  });
  onTestFinished(ollama.close);
  const model = await openModel({ model: "stand-in", url: ollama.url, maxTokens: 800 });
  const { episode, steps } = await playEpisode(client, modelAgent(model, env, instructions), {
    env,
    seed: 1,
    options,
  });
  return { episode, steps, chats: ollama.chats(), record: await episode.record(), url: ollama.url };
}

test("workspace runs only a reply's first call, natively as in text, so nothing is written blind", async () => {
  const both = calling(
    ["read_file", { path: "notes.txt" }],
    ["write_file", { path: "summary.md", content: "?" }],
  );
  const { steps, chats } = await play("workspace", { max_steps: 2 }, [both, { content: "Done." }], {
    capabilities: ["tools"],
  });
  expect(steps.map(({ action }) => action.tool)).toEqual(["read_file", undefined]);
  expect(chats[1].messages.slice(1)).toMatchObject([{ tool_calls: { length: 1 } }, { role: "tool" }]);
});

test("after a cut-off the model is told that its call was not run", async () => {
  const cut = { ...calling(["list_files", {}]), done_reason: "length" };
  const { chats } = await play("workspace", { max_steps: 2 }, [cut, { content: "Done." }], {
    capabilities: ["tools"],
  });
  expect(chats[1].messages.at(-1).content).toMatch(/cut off.*No tool was run/s);
});

test("the chat keeps only the start of a reply that rambles, and the record all of it", async () => {
  const ramble = { content: "wait ".repeat(5000), thinking: "hm ".repeat(5000) };
  const replies = [
    { ...ramble, done_reason: "length" },
    lines({ message: ramble }, { error: "token repeat limit reached" }),
    answer(2108),
  ];
  const { chats, record } = await play("selfevo", { task }, replies);
  expect(JSON.stringify(chats[2].messages.slice(1)).length).toBeLessThan(3000);
  for (const { notes } of record.steps.slice(0, 2))
    expect(notes.calls[0].messages.at(-1)).toMatchObject(ramble);
});

test("a user's own environment gets an empty reply marked as having no answer", async () => {
  const { steps } = await play("doubling", {}, [{ content: " " }]);
  expect(steps[0].action).toEqual({ text: "", finish_reason: "length" });
});

describe("a native call that lacks its tags", () => {
  const bare = '{"name": "calculator", "arguments": {"expression": "124 * 17"}}';
  const played = (content) =>
    play("selfevo", { task }, [{ content }, answer(2108)], { capabilities: ["tools"] });

  test.each([
    bare,
    `I will check.\n${bare}`,
    `${bare} \n\nSo it is \\boxed{7}.`,
    bare.replace(", ", ",\n"),
    `\`\`\`json\n${bare}\n\`\`\``,
    `I will check.\n\`\`\`json\n${bare}\n\`\`\``,
    `${JSON.stringify(JSON.parse(bare), null, 2)}\nThat will tell me.`,
    `<think>I will check.</think>${bare}`,
    `It is 2108.\n</think>\n\n${bare}\n</tool_call>`,
    `[${bare}]`,
    `My call: ${bare}`,
    '{"type":"function","name":"calculator","parameters":{"expression":"124 * 17"}}',
    `<tools>\n${bare}\n</tools>`,
    `I will check.\n<function_call>${bare}</function_call>`,
    `I will check.\n${bare}\n${bare.replace("124", "1")}`,
    '{"arguments": {"expression": "124 * 17"}, "name": "calculator"}',
    `I will check:\n${JSON.stringify(JSON.parse(bare), null, 2)}`,
  ])("is run, charged and noted, and never submitted: %s", async (content) => {
    const { episode, steps, chats } = await played(content);
    expect(steps[0]).toMatchObject({ action: { tool: "calculator" }, calls: [{ untagged: true }] });
    expect(steps[0].outcome.observation.budget_remaining).toBe(episode.spec.options.budget - 0.5);
    expect(chats[1].messages.at(-1)).toMatchObject({
      role: "tool",
      content: expect.stringMatching(/^2108/),
    });
    expect(episode.outcome.score).toBe(1);
  });

  test("is not hidden by a stray end of thinking, when the thinking came apart", async () => {
    const reply = { thinking: "Hm.", content: `${bare}\n</think>\nIt is 7.` };
    const { steps } = await play("selfevo", { task }, [reply, answer(2108)], { capabilities: ["tools"] });
    expect(steps[0].outcome.observation.tool_output).toBe("2108");
  });

  test("that names no tool on offer is told so, and is not submitted", async () => {
    const { episode, chats } = await played(bare.replace("calculator", "calculater"));
    expect(chats[1].messages.at(-1).content).toMatch(/no tool "calculater"/);
    expect(episode.outcome.score).toBe(1);
  });

  test("is named as malformed when its JSON is broken, and is not submitted", async () => {
    const { episode, chats } = await played(`${bare}}\n\nSo it is \\boxed{7}.`);
    expect(chats[1].messages.at(-1).content).toMatch(/malformed/);
    expect(episode.outcome.score).toBe(1);
  });

  test.each([
    `I called\n${bare}\nand it is done.`,
    `\\boxed{2108}\n${bare}`,
    '{"name": "Ada", "age": 3}',
    `<answer>\n${bare}\n</answer>`,
  ])("is not seen in a quotation, after an answer or in other JSON: %s", async (text) => {
    expect((await played(text)).steps[0].action).toEqual({ text });
  });
});

describe("an answer beside a call", () => {
  const call = { name: "calculator", arguments: { expression: "124 * 17" } };
  const forms = {
    native: (content) => [{ content, tool_calls: [{ function: call }] }, { capabilities: ["tools"] }],
    untagged: (text) => [{ content: `${JSON.stringify(call)}\n${text}` }, { capabilities: ["tools"] }],
    text: (text) => [{ content: `<tool_call>${JSON.stringify(call)}</tool_call>\n${text}` }, {}],
  };
  async function nextChat(form, text) {
    const [reply, settings] = forms[form](text);
    return (await play("selfevo", { task }, [reply, answer(2108)], settings)).chats[1].messages;
  }

  test.each(Object.keys(forms))("is told to the model as not submitted: %s", async (form) => {
    expect((await nextChat(form, "So it is \\boxed{7}.")).at(-1).content).toMatch(
      /^2108.*submits no answer/s,
    );
    expect((await nextChat(form, "I will wait.")).at(-1).content).toMatch(/^2108\nBudget left: [\d.]+$/);
  });

  test("is left out of the chat when it follows an untagged call", async () => {
    const [reply, settings] = forms.untagged("So it is \\boxed{7}.");
    const { chats, steps } = await play("selfevo", { task }, [reply, answer(2108)], settings);
    expect(chats[1].messages.at(-2)).toMatchObject({ role: "assistant", content: "" });
    expect(steps[0].calls[0].written).toBe(reply.content);
  });
});

describe("the selfevo agent", () => {
  test("changes its strategy after a low score, and the model call changes with it", async () => {
    const small = { question: "What is 3 + 4?", expected: "7" };
    const strategy = { prompt_style: "direct", reasoning_depth: 1 };
    const { episode, steps, chats } = await play(
      "selfevo",
      { task: small, strategy },
      [answer(8), answer(7)],
      {
        capabilities: ["tools", "thinking"],
      },
    );
    expect(steps.map(({ action }) => action.type ?? "text")).toEqual(["text", "modify_strategy", "text"]);
    expect(chats.map(({ think, tools, options }) => [think, Boolean(tools), options.num_predict])).toEqual([
      [false, true, 800],
      [true, true, 800],
    ]);
    expect(chats[1].messages.at(-1).content).toMatch(/wrong.*step by step/s);
    expect(episode.outcome.score).toBe(1);
  });

  test("retries, deeper each time that it can, until its submissions are spent", async () => {
    const options = { task, strategy: { reasoning_depth: 1 }, max_submissions: 4, budget: 10 };
    const { episode, steps } = await play("selfevo", options, [answer(1)]);
    expect(steps.flatMap(({ action }) => action.strategy?.reasoning_depth ?? [])).toEqual([3, 5]);
    expect(episode.outcome).toMatchObject({ terminated: true, score: 0 });
  });

  test("uses the text format with a model that has no tools", async () => {
    const call = {
      content: '<tool_call>{"name":"calculator","arguments":{"expression":"124*17"}}</tool_call>',
    };
    const { episode, chats } = await play("selfevo", { task }, [call, answer(2108)]);
    expect(episode.spec.options.interface).toBe("text");
    expect(chats[1].messages.at(-1)).toMatchObject({ role: "user", content: expect.stringMatching(/^2108/) });
    expect(episode.outcome.score).toBe(1);
  });

  test("plays each native call as a step, and its record holds the whole chat and no address", async () => {
    const calls = calling(["calculator", { expression: "124*17" }], ["oracle", {}]);
    const { chats, record, url } = await play("selfevo", { task }, [calls, answer(2108)], {
      capabilities: ["tools"],
    });
    expect(record.steps.map(({ action }) => action.tool)).toEqual(["calculator", "oracle", undefined]);
    expect(chats[1].messages.slice(2)).toMatchObject([{ tool_name: "calculator" }, { tool_name: "oracle" }]);
    const kept = record.steps.flatMap(({ notes }) => notes.calls ?? []).flatMap(({ messages }) => messages);
    expect(kept.map(({ content }) => content)).toEqual(
      [...chats[1].messages, answer(2108)].map(({ content }) => content),
    );
    expect(record.notes.model).toMatchObject({
      name: "stand-in",
      digest: "abc123",
      sampling: { max_tokens: 800 },
    });
    expect(JSON.stringify(record)).not.toContain(url);
  });
});

test("the azr agent samples each attempt at its proposal in a fresh chat, with its own seed", async () => {
  const proposal = answer("\n```python\ndef f(x):\n    return x + 1\n```\n```input\n1\n```\n");
  const options = { role: "propose", mode: "deduction", attempts: 4 };
  const { episode, chats } = await play("azr", options, [proposal, answer(2), answer(3)]);
  expect(chats.map(({ messages }) => messages.length)).toEqual([1, 1, 1, 1, 1]);
  expect(new Set(chats.map(({ options }) => options.seed)).size).toBe(5);
  expect(episode.totalReward).toBe(0.75);
});

test("when one attempt fails, the model's server is hung up on for the others", async () => {
  const proposal = answer("\n```python\ndef f(x):\n    return x + 1\n```\n```input\n1\n```\n");
  const replies = [proposal, new Promise(() => {}), new Promise(() => {}), failure(400, "no")];
  const ollama = await standIn({ reply: () => replies.shift() });
  onTestFinished(ollama.close);
  const agent = modelAgent(await openModel({ model: "stand-in", url: ollama.url }), "azr");
  const options = { role: "propose", mode: "deduction", attempts: 3 };
  await expect(playEpisode(client, agent, { env: "azr", options })).rejects.toMatchObject({
    kind: "refused",
  });
  const chats = ollama.requests.filter(({ path }) => path === "/api/chat");
  expect(await Promise.all(chats.map(({ closed }) => closed))).toHaveLength(4);
});

test("a benchmark counts a valid proposal as solved, whatever its learnability", async () => {
  const options = { role: "propose", mode: "deduction", attempts: 2 };
  const solved = [];
  for (const body of ["return x + 1", "return 1 / 0"]) {
    const proposal = answer(`\n\`\`\`python\ndef f(x):\n    ${body}\n\`\`\`\n\`\`\`input\n1\n\`\`\`\n`);
    solved.push(resultOf((await play("azr", options, [proposal, answer(2), answer(3)])).record).solved);
  }
  expect(solved).toEqual([true, false]);
});

test("only all reads 100%, and only none 0%", () => {
  expect([1, 0.9999, 0.996, 0.5, 0.004, 0.0001, 0, -0.25].map(percent).join(" ")).toBe(
    "100% >99.9% 99.6% 50% 0.4% <0.1% 0% -25%",
  );
});

test("a writer that is cut off is named, with the flag that helps", async () => {
  const { record, url } = await play("selfevo", { task }, [
    answer(2108),
    { content: "Do", done_reason: "length" },
  ]);
  const faults = [];
  const write = reviser(await openModel({ model: "stand-in", url }), undefined, (fault) =>
    faults.push(fault),
  );
  expect((await write("", [record], 1, 0)).text).toBe("");
  expect(faults.at(-1)).toMatch(/cut off at 16384 tokens. Raise --max-tokens/);
});

test("in azr an attempt that is cut off is no solution", async () => {
  const proposal = answer("\n```python\ndef f(x):\n    return x * 7 + 1\n```\n```input\n60\n```\n");
  const options = { role: "propose", mode: "deduction", attempts: 2, learnability: "paper" };
  const replies = [proposal, answer(421), { ...answer(421), done_reason: "length" }];
  const { steps } = await play("azr", options, replies);
  expect(steps[1].action.completions).toContainEqual({ text: answer(421).content, finish_reason: "length" });
  expect(steps[1].outcome.reward).toBe(0.5);
});

test("the workspace agent's system prompt is its AGENTS.md", async () => {
  const replies = [calling(["read_file", { path: "notes.txt" }]), { content: "Done." }];
  const { episode, chats } = await play("workspace", {}, replies, {
    capabilities: ["tools"],
    instructions: "Read first.",
  });
  expect(chats[0].messages[0]).toEqual({ role: "system", content: "Read first." });
  expect(chats[1].messages.at(-1)).toMatchObject({ role: "tool", content: expect.stringMatching(/notes/i) });
  expect(episode.done).toBe(true);
});

describe("a model in selfevo", () => {
  const boxed = (text) => ({ content: `\\boxed{${text}}` });
  const native = { capabilities: ["tools", "thinking"] };

  test("the model gets the task's own chat, under one system message", async () => {
    const earlier = [
      { role: "user", content: "Hi" },
      { role: "assistant", content: "Hello" },
    ];
    const options = { task: { ...task, messages: earlier }, system: "Be exact." };
    const { chats, episode } = await play("selfevo", options, [boxed(2108)], { instructions: "Check." });
    expect(chats[0].messages.slice(0, 3)).toMatchObject([{ content: "Check.\n\nBe exact." }, ...earlier]);
    expect(episode.totalReward).toBeCloseTo(1.1);
  });

  test("a wrong answer deepens the strategy, and every try has all tokens and tools", async () => {
    const { steps, chats } = await play("selfevo", { task }, [boxed(1), boxed(2108)], native);
    expect(steps.map(({ action }) => action.strategy?.reasoning_depth)).toEqual([undefined, 5, undefined]);
    expect(chats.map(({ tools, options }) => [tools.length, options.num_predict])).toEqual([
      [3, 800],
      [3, 800],
    ]);
  });

  test("a family's own tools are offered and played", async () => {
    const call = calling(["run_tests", { commit: 1 }], ["run_tests", { commit: 2 }]);
    const options = { family: "first_bad_commit", level: 0, max_steps: 3 };
    const { steps, chats } = await play("selfevo", options, [call, boxed(0)], native);
    expect(chats[0].tools.map((tool) => tool.function.name)).toContain("run_tests");
    const [first, second] = steps.map(({ outcome }) => outcome.observation.budget_remaining);
    expect(second).toBeLessThan(first);
  });

  test.each([boxed(2108), calling(["calculator", { expression: "1" }])])(
    "thinking that the server hands over apart is charged in %j",
    async (reply) => {
      const options = { task, thinking_cost: 1, budget: 10, max_steps: 2 };
      const { steps } = await play("selfevo", options, [{ ...reply, thinking: "x".repeat(2000) }], native);
      expect(steps[0].outcome.observation.budget_remaining).toBeLessThan(8);
    },
  );
});

describe.each(["selfevo", "workspace"])("in %s", (env) => {
  test.each([[[]], [["tools"]]])(
    "with capabilities %j a useless reply costs a step, is named, and is never submitted",
    async (capabilities) => {
      const replies = [
        { content: " " },
        { ...answer(2108), ...calling(["submit", { answer: "2108" }]), done_reason: "length" },
        failure(500, "error parsing tool call"),
        lines({ message: answer(2108) }, { error: "token repeat limit reached" }),
        calling([env.startsWith("selfevo") ? "give_up" : "submit", {}]),
      ];
      const options = env.startsWith("selfevo") ? { task } : {};
      const { steps, chats } = await play(env, options, replies, { capabilities });
      const told = chats.slice(1, 5).map(({ messages }) => messages.at(-1).content);
      expect(told).toEqual(
        [/empty/, /cut off/, /malformed/, /repeated/].map((why) => expect.stringMatching(why)),
      );
      const shown = steps.filter(({ calls }) => calls?.[0].mistake).map((step) => describeStep(step, false));
      expect(shown.join()).toMatch(/an empty reply.*a malformed tool call.*repeats itself/s);
      expect(shown.join() + told[3]).not.toMatch(/no tool ""|cut off/);
      expect(steps.filter(({ outcome }) => "submission_score" in outcome.observation)).toEqual([]);
      expect(chats.at(-1).messages.some(({ tool_calls }) => tool_calls)).toBe(false);
    },
  );
});

describe("the baselines", () => {
  const played = async (name, env, options = {}, seed = 0) =>
    (await playEpisode(client, baselineAgent(name, env), { env, seed, options })).episode;

  test.each(["selfevo", "azr", "workspace"])("the floor ends %s in one step, with no score", async (env) => {
    const episode = await played("floor", env);
    expect([episode.done, episode.stepCount, episode.outcome.score]).toEqual([true, 1, 0]);
  });

  test.each(["easy-1", "easy-3", "medium-2"])("the script solves %s with a tool", async (task_id) => {
    const { score, steps } = await (await played("scripted", "selfevo", { task_id })).record();
    expect([score, steps[0].action.type]).toEqual([1, "use_tool"]);
  });

  test("the script writes a summary that keeps every rule", async () => {
    expect((await played("scripted", "workspace")).outcome.score).toBe(1);
  });

  test.each(["deduction", "abduction"])("the script's %s proposals are valid", async (mode) => {
    const { steps } = await (await played("scripted", "azr", { role: "propose", mode })).record();
    expect(steps.map(({ metadata }) => metadata.valid ?? metadata.verdicts.length)).toEqual([true, 8]);
  });

  test("the script finds a program that fits the pairs of an induction task", async () => {
    const inputs = ["'ab'", "'c'", "'de'", "'xyz'"];
    const task = { program: "def f(s):\n    return s.upper()", inputs, message: "" };
    expect((await played("scripted", "azr", { mode: "induction", task })).outcome.score).toBe(1);
  });
});
