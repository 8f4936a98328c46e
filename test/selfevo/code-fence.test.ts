import { expect, test } from "vitest";
import { fencedCall } from "../../envs/tools/code-fence.js";
import { selfevo } from "./play.js";

const kit = selfevo();
const task = { question: "What is 6 times 7?", expected: "42" };
const reset = (options = {}) => kit.reset({ task, interface: "code_fence", reward: "outcome", ...options });
const fence = (code, language = "python") => `\`\`\`${language}\n${code}\n\`\`\``;

test.each([
  [`So:\n${fence("a\nb")}\n\n`, "a\nb\n", "plain"],
  [fence("a", "py").replaceAll("\n", "\r\n"), "a\r\n", "plain"],
  [`${fence("a")}\nBetter:\n${fence("b")}`, "b\n", "plain"],
  ["1. Try\n   ```python\n   if a:\n     b\n   ```", "if a:\n  b\n", "plain"],
  [`<code>\n${fence("a")}\n</code>`, "a\n", "tagged"],
  [`<code>\n${fence("a")}\n`, "a\n", "tagged"],
])("%j is a call", (reply, code, style) => {
  expect(fencedCall(reply)).toMatchObject({ code, style });
});

test.each([
  `${fence("a")}\nSo \\boxed{1}`,
  fence("a", ""),
  fence("a", "js"),
  `${fence("a")}\n${fence("1", "output")}`,
  "```python\na",
])("%j is no call", (reply) => expect(fencedCall(reply)).toBeUndefined());

test("a fence runs for free, and its result comes back in the form of the recipe that writes it so", async () => {
  const episode = await reset();
  expect(episode.observation.prompt).toContain("end your reply with the code between ```python and ```");
  expect(episode.observation.prompt).not.toMatch(/tool_call|budget/);
  expect(await episode.step(`Maybe \\boxed{41}.\n${fence("x = 6\nx")}`)).toMatchObject({
    prompt: "Code execution result: 6",
    tool_output: "6",
    terminated: false,
  });
  expect((await episode.step(`<think>Hm.\n<code>\n${fence("print(x * 7)")}\n</code>`)).prompt).toBe(
    "<interpreter>42</interpreter>",
  );
  expect(await episode.step("<answer>\n\\boxed{42}\n</answer>")).toMatchObject({
    reward: 1,
    terminated: true,
  });
});

test("what a fence prints is no answer, and one that was cut off does not run", async () => {
  const episode = await reset();
  expect(await episode.step(fence("print('\\\\boxed{42}')"))).toMatchObject({ reward: 0, terminated: false });
  const cut = await kit.environment.step(episode.state, { text: fence("1"), finish_reason: "length" }, {});
  expect(cut.observation.tool_output).toBeUndefined();
});

test("a price and other tools can be added", async () => {
  const episode = await reset({ prices: { python_code_executor: 2 }, tools: ["calculator"], budget: 10 });
  expect((await episode.step(fence("1"))).prompt).toBe("Code execution result: 1\nBudget left: 8.");
  const call = '<tool_call>{"name": "calculator", "arguments": {"expression": "6 * 7"}}</tool_call>';
  expect((await episode.step(call)).tool_output).toBe("42");
});

test("a program is tried in a fence, and submitted as the prompt says", async () => {
  const grader = { type: "tests", cases: [{ input: "1", output: "2" }] };
  const episode = await reset({ task: { question: "Write f(x), which doubles.", grader } });
  expect(episode.observation.prompt).toContain("Put that fence in <answer></answer> tags");
  expect((await episode.step(fence("def f(x): return 3 * x\nf(4)"))).tool_output).toBe("12");
  expect((await episode.step(`<answer>\n${fence("def f(x): return 2 * x")}\n</answer>`)).reward).toBe(1);
});

test("other interfaces run no fence", async () => {
  expect((await (await reset({ interface: "text" })).step(fence("1"))).tool_output).toBeUndefined();
});

test("a library that the server lacks is refused at reset, and a record that names it still opens", async () => {
  const options = { task, libraries: ["no_such_library"] };
  await expect(kit.reset(options)).rejects.toThrow("install it with pip");
  const recorded = await kit.reset(options, 0, (await kit.reset({ task })).task);
  expect(recorded.observation.prompt).toContain("the standard library and no_such_library");
});
