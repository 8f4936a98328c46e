import { describe, expect, test } from "vitest";
import { Random } from "../../envs/core/random.js";
import { BUILT_IN_FAMILIES } from "../../envs/selfevo/families/index.js";
import { selfevo, submit, useTool } from "./play.js";

const problem = (random) => {
  const number = random.int(1, 1e6);
  return { question: `Name the number after ${number}.`, expected: String(number + 1), hidden: { number } };
};
const check = (answer, { hidden }) => Number(answer) === hidden.number + 1;
const family = (name, more) => ({
  name,
  task_type: "math",
  description: "",
  max_level: 0,
  generate: problem,
  ...more,
});
const unreachable = () => {
  throw new Error("the generator was called");
};

const first = selfevo({
  families: [
    family("plain"),
    family("checked", { check }),
    family("private", { check, private_hidden: true }),
  ],
});
const later = selfevo({
  families: [
    family("checked", { check, generate: unreachable }),
    family("private", { check, private_hidden: true }),
  ],
});
const bare = selfevo();
const stored = (value) => JSON.parse(JSON.stringify(value));

/** All that is seen of `actions`, each played from the start. */
async function seen({ environment }, episode, actions) {
  const outside = { embed: async (_key, read) => read() };
  const results = [episode.observation, episode.options, episode.digests, episode.task];
  for (const action of actions) {
    const { state: _, ...result } = await environment.step(episode.state, action, outside);
    results.push(result);
  }
  return stored(results);
}

test.each(BUILT_IN_FAMILIES)(
  "a stored task of $name gives the same episode under another seed",
  async ({ name }) => {
    for (const [seed, level] of [0, 9, 30].entries()) {
      const drawn = await first.reset({ family: name, level }, seed);
      const { expected = "def f(*x):\n    return 0", facts = [] } = drawn.task;
      const actions = [
        submit(expected),
        submit("1, 2"),
        ...facts.slice(0, 1).map(({ title }) => useTool("search_tool", title)),
      ];
      const played = await bare.reset({}, seed + 100, stored(drawn.task));
      expect(drawn.task).toBe(drawn.state.task);
      expect(stored(played.state.task)).toEqual(drawn.state.task);
      expect(await seen(bare, played, actions)).toEqual(await seen(first, drawn, actions));
    }
  },
);

test.each([
  { task_id: "easy-4" },
  { task_id: "hard-5" },
  {
    task: {
      question: "Pick.",
      choices: ["a", "b"],
      expected: 1,
      messages: [{ role: "user", content: "Hi." }],
    },
  },
  {
    task: { question: "Pi?", expected: "3.14", tolerance: 0.01, row: { source: "mine" } },
    difficulty: "hard",
  },
  { family: "plain" },
])("a stored task gives the same episode on a server that loads nothing: %j", async (options) => {
  const drawn = await first.reset(options, 1);
  const actions = [submit(drawn.task.expected ?? "def f(a, b):\n    return 0"), submit("7")];
  const played = await bare.reset(drawn.options, 2, stored(drawn.task));
  expect(await seen(bare, played, actions)).toEqual(await seen(first, drawn, actions));
});

test("a stored row needs no task set, and keeps the set's digest", async () => {
  const { task } = await bare.reset({ task: { question: "2 + 2?", expected: "4" } });
  const played = await bare.reset({ task_set: "gone", index: 7 }, 0, { ...stored(task), set_digest: "abc" });
  expect(played).toMatchObject({ options: { task_set: "gone", index: 7 }, digests: { task_set: "abc" } });
  expect((await played.step(submit("4"))).score).toBe(1);
});

test.each([
  { options: { task: { question: "2 + 2?", expected: "4" } } },
  { row: { question: "2 + 2?", expected: "4", source: "mine" } },
])("a record with no task plays the row that it embeds: %j", async (held) => {
  const { environment } = bare;
  const options = environment.schemas.options.parse({ task_set: "gone", index: 7 });
  const embed = async () => ({ digest: "abc", index: 7, ...held });
  const { task } = await environment.reset(new Random(0), options, { embed });
  expect(task).toMatchObject({ question: "2 + 2?", expected: "4", set_digest: "abc" });
});

describe("a loaded family's checker", () => {
  test("judges a stored task, and its generator is not called", async () => {
    const { task, options } = await first.reset({ family: "checked" }, 1);
    const played = await later.reset(options, 2, stored(task));
    expect([
      (await played.step(submit("0"))).score,
      (await played.step(submit(task.expected))).score,
    ]).toEqual([0, 1]);
  });

  test("must be on the server", async () => {
    const { task, options } = await first.reset({ family: "checked" }, 1);
    await expect(bare.reset(options, 1, stored(task))).rejects.toThrow("checker of family checked; load it");
  });

  test("never gets private data from a record, nor does a record get it", async () => {
    const { task, options, state } = await first.reset({ family: "private" }, 1);
    expect(stored(task)).not.toHaveProperty("hidden");
    const edited = { ...stored(task), hidden: { number: 0 } };
    const played = await later.reset(options, 1, edited);
    expect(played.state.task.hidden).toEqual(state.task.hidden);
    expect((await played.step(submit(task.expected))).score).toBe(1);
    expect(
      (await later.reset(options, 1, { ...edited, needs_family: false })).state.task.hidden,
    ).toBeUndefined();
    await expect(later.reset(options, 2, edited)).rejects.toMatchObject({ code: "SPEC_MISMATCH" });
  });
});

test("a stored task keeps its own limits under other options", async () => {
  const { task, options } = await first.reset({ family: "odd_coin", level: 3 });
  const played = await bare.reset({ interface: "native_tools", max_submissions: 5 }, 0, stored(task));
  expect(played.options).toMatchObject({
    budget: options.budget,
    max_steps: options.max_steps,
    max_submissions: 1,
  });
  await expect(bare.reset({ interface: "single_turn" }, 0, stored(task))).rejects.toThrow("tools of its own");
});

test.each([
  [{ grader: undefined }, "the record's task: grader"],
  [{ question: 7 }, "the record's task: question"],
  [{ expected: undefined }, 'needs "expected"'],
  [{ budget: -1 }, "budget"],
  [{ colour: "red" }, "colour"],
])("a stored task that was damaged is refused by field: %j", async (change, cause) => {
  const { task } = await bare.reset({ task_id: "easy-1" });
  await expect(bare.reset({}, 0, stored({ ...task, ...change }))).rejects.toMatchObject({
    code: "INVALID_OPTIONS",
    message: expect.stringContaining(cause),
  });
});
