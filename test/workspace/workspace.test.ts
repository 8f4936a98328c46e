import { expect, test } from "vitest";
import { playScriptedWorkspace } from "../../clients/agents/baselines/scripted-workspace.js";
import { digest } from "../../envs/core/digest.js";
import { Random } from "../../envs/core/random.js";
import { createWorkspace } from "../../envs/workspace/environment.js";
import { generateNotes } from "../../envs/workspace/notes.js";

const env = createWorkspace();
const SEEDS = Array.from({ length: 300 }, (_, seed) => seed);
const use = (tool, input) => ({ type: "use_tool", tool, input });
const write = (content) => use("write_file", { path: "summary.md", content });
const call = (name, input) => ({
  text: `<tool_call>${JSON.stringify({ name, arguments: input })}</tool_call>`,
});
const SUBMIT = { type: "submit" };

async function open(seed, options = {}) {
  const start = await env.reset(new Random(seed), env.schemas.options.parse(options), {});
  let { state } = start;
  async function step(action) {
    const transition = await env.step(state, action, undefined);
    state = transition.state;
    env.schemas.observation.parse(transition.observation);
    return transition;
  }
  return {
    first: start.observation,
    right: summaryOf(start.task),
    step,
    describe: () => env.describe(state),
  };
}

const summaryOf = ({ name, place, month, facts }) =>
  `These are the figures of the ${name} ${place} for ${month}.\n${facts.map(({ subject, figure }) => `- ${subject}: ${figure}`).join("\n")}`;

test.each(["text", "single_turn"])("the notes alone give the right summary, in %s", async (mode) => {
  for (const seed of SEEDS) {
    const episode = await open(seed, { interface: mode });
    const agent = playScriptedWorkspace(episode.first);
    let last = { observation: episode.first, terminated: false };
    while (!last.terminated) last = await episode.step((await agent.next(last.observation)).value.action);
    expect(last, `seed ${seed}`).toMatchObject({ score: 1, observation: { rules_lost: [] } });
  }
});

test("rewriting the notes does not change the facts", async () => {
  const episode = await open(1);
  await episode.step(use("write_file", { path: "notes.txt", content: "We sold 5 hats." }));
  await episode.step(write(episode.right.replace(/^- .*/gm, "- hats: 5")));
  expect((await episode.step(SUBMIT)).score).toBe(0);
});

test("no figure is shown until the notes are read, nor by the last observation", async () => {
  const episode = await open(1);
  const end = await episode.step(SUBMIT);
  expect(end).toMatchObject({ score: 0, observation: { prompt: expect.stringContaining("- written:") } });
  expect(JSON.stringify([episode.first, episode.describe(), end.observation])).not.toMatch(/\d{3}/);
});

test.each([
  ["text", "<answer>done</answer>"],
  ["native_tools", "I wrote it."],
])("the %s interface plays as its prompt says", async (mode, last) => {
  const episode = await open(2, { interface: mode });
  expect(episode.first.tools?.length).toBe(mode === "text" ? undefined : 3);
  expect(episode.first.prompt.includes("<tool_call>")).toBe(mode === "text");
  const notes = (await episode.step(call("read_file", { path: "./notes.txt" }))).observation.prompt;
  expect(notes).toMatch(/^Meeting notes: the \w+ \w+, \w+\n/);
  await episode.step(call("write_file", { path: "/summary.md", content: episode.right }));
  expect((await episode.step(call("list_files", {}))).observation.prompt).toBe("notes.txt\nsummary.md");
  expect(await episode.step({ text: last })).toMatchObject({ score: 1, terminated: true });
});

test("a tool takes its arguments as JSON text, and one with none ignores a string", async () => {
  const episode = await open(2);
  const output = async (tool, input) => (await episode.step(use(tool, input))).observation.tool_output;
  await output("write_file", '{"path": "a.md", "content": "text"}');
  expect(await output("read_file", '{"path": "a.md"}')).toBe("text");
  expect(await output("list_files", "")).toBe("a.md\nnotes.txt");
});

test("in single_turn the prompt holds the notes and the completion is the summary", async () => {
  const episode = await open(3, { interface: "single_turn" });
  expect(await episode.step({ text: `<think>7</think>${episode.right}` })).toMatchObject({ score: 1 });
});

test("a right summary that was cut off earns nothing", async () => {
  const episode = await open(3, { interface: "single_turn" });
  expect(await episode.step({ text: episode.right, finish_reason: "length" })).toMatchObject({
    score: 0,
    observation: { prompt: expect.stringContaining("cut off") },
  });
});

test.each([
  [use("read_file", "package.json"), /no file/],
  [use("write_file", { path: "../a", content: "" }), /not a file in the workspace/],
  [use("write_file", { path: "a" }), /content/],
  [write("x".repeat(70_000)), /holds up to/],
  [use("delete_file", {}), /no tool/],
  [{ text: "Hello" }, /no call/],
])("a policy's mistake is a step that names its cause and changes no file (%#)", async (action, cause) => {
  const episode = await open(4);
  expect(await episode.step(action)).toMatchObject({
    terminated: false,
    observation: { prompt: expect.stringMatching(cause) },
  });
  expect(episode.describe()).toEqual({ files: ["notes.txt"] });
});

test("running out of steps truncates, and the file is judged as it stands", async () => {
  const episode = await open(5, { max_steps: 1 });
  expect(await episode.step(write(episode.right))).toMatchObject({
    score: 1,
    truncated: true,
    terminated: false,
  });
});

test("train and test share no figures, even from one stream", () => {
  const keys = (split) =>
    SEEDS.map((seed) =>
      generateNotes(new Random(seed), split)
        .facts.map((f) => f.figure)
        .sort()
        .join(),
    );
  const train = new Set(keys("train"));
  expect(train.size).toBe(SEEDS.length);
  expect(keys("test").filter((key) => train.has(key))).toEqual([]);
});

test("what the seeds yield is pinned", async () => {
  const episodes = ["train", "test"].flatMap((split) =>
    SEEDS.map((seed) => open(seed, { split, interface: "single_turn" })),
  );
  expect(digest((await Promise.all(episodes)).map(({ first }) => first))).toMatchInlineSnapshot(
    `"9c58a8db9d01cf0c72319fefcfbe90f491bc12c905b57d8c3a4e13ae72e8b6ab"`,
  );
});
