import { describe, expect, test } from "vitest";
import { digest } from "../../envs/core/digest.js";
import { Random } from "../../envs/core/random.js";
import { createWorkspace } from "../../envs/workspace/environment.js";
import { judge } from "../../envs/workspace/judge.js";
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
  return { first: start.observation, step, describe: () => env.describe(state) };
}

const factLines = (notes) => notes.split("\n").filter((line) => /\d/.test(line));
const placeOf = (notes) => /Meeting notes: (.+),/.exec(notes)[1];
const summaryOf = (lines, place = "the place") =>
  `The team of ${place} had a busy month.\n\n${lines.map((line) => `- ${line}`).join("\n")}`;

async function play(seed, compose) {
  const episode = await open(seed);
  const notes = (await episode.step(use("read_file", "notes.txt"))).observation.tool_output;
  await episode.step(write(compose(factLines(notes), placeOf(notes))));
  return episode.step(SUBMIT);
}

test("a faithful summary scores 1 on every seed, and its parts sum to that", async () => {
  for (const seed of SEEDS) {
    const end = await play(seed, summaryOf);
    expect(end).toMatchObject({ score: 1, terminated: true, observation: { rules_lost: [] } });
    expect(Object.values(end.rewardParts).reduce((a, b) => a + b)).toBe(1);
  }
});

test("a policy that never reads the notes gets at most 0.125, even by trying every figure", async () => {
  const other = factLines(generateNotes(new Random("other"), "train").text);
  const sweep = Array.from({ length: 900 }, (_, i) => `${100 + i} tickets`).join(", ");
  for (const seed of SEEDS.slice(0, 100)) {
    for (const summary of [
      summaryOf(["Good", "Busy", "Calm"]),
      summaryOf(other),
      summaryOf([sweep, "a", "b"]),
    ]) {
      expect((await play(seed, () => summary)).score).toBe(0.125);
    }
  }
});

test("figures that are swapped or only listed lose the facts point", async () => {
  const figures = (lines) => lines.map((line) => line.match(/\d+/)[0]);
  const swapped = (lines) => lines.map((line, i) => line.replace(/\d+/, figures(lines)[[1, 0, 2][i]]));
  for (const seed of SEEDS.slice(0, 100)) {
    expect(await play(seed, (lines, place) => summaryOf(swapped(lines), place))).toMatchObject({
      score: 0.375,
      rewardParts: { facts: 0 },
    });
    expect((await play(seed, (lines) => summaryOf(figures(lines)))).score).toBe(0.125);
  }
});

describe("the rules", () => {
  const facts = [
    { subject: "invoices", figure: 412 },
    { subject: "refunds", figure: 187 },
    { subject: "parcels", figure: 2903 },
  ];
  const bullets = "- 412 invoices\n- 187 refunds\n- 2903 parcels";
  const FALSE_BULLET = ["bullets", "facts", "truth"];
  const good = `A busy warehouse month overall.\n${bullets}`;

  test.each([
    [
      [],
      "# Summary\n\n**Overview**\nA busy warehouse month. Dr. Li\nwas pleased.\n\nKey facts:\n1. **Invoices:** 412\n2. Refund count: 187\n3. Shipped 2,903\n   parcels",
    ],
    [
      ["bullets"],
      "```markdown\r\nThree highlights stand out at Alder.\r\n* Invoices rose to 412 and refunds to 187.\r\n* 2903 parcels, all on time\r\n• Morale is high\r\n```",
    ],
    [
      [],
      "A busy warehouse month overall.\n- Invoices, once checked, came to 412\n- 187 refunds followed the invoices\n- Parcels shipped (2903)",
    ],
    [
      [],
      `Monthly Meeting Summary for May\n\nWe met at Alder. It went well.\n\nHere are the key facts:\n${bullets}`,
    ],
    [
      [],
      "We give 3 key figures of Alder.\n- Fact 1: 412 invoices\n- Fact 2: 187 refunds\n- #3: 2903 parcels",
    ],
    [[], good.replace("412 invoices", "Invoices were checked. The total was 412.")],
    [[], good.replace("412", "Not only 412")],
    [[], good.replace("187 refunds", "187 parcel refunds")],
    [[], good.replace("187 refunds", "Refunds given for parcels: 187")],
    [FALSE_BULLET, good.replace("187 refunds", "187 refund invoices")],
    [
      ["bullets"],
      "A busy warehouse month.\n- Invoices and refunds were 412 and 187, respectively\n- 2903 parcels\n- Done",
    ],
    [
      FALSE_BULLET,
      "A busy warehouse month.\n- Invoices and refunds were 187 and 412, respectively\n- 2903 parcels\n- Done",
    ],
    [FALSE_BULLET, good.replace("412 invoices", "Refunds were checked. The total was 412.")],
    [FALSE_BULLET, good.replace("412 invoices", "412 invoices is false")],
    [["truth"], good.replace("overall", "with two refunds")],
    [["truth"], good.replace("overall", "with 2 fires")],
    [["overview"], `one warehouse thing. two things. more things.\n${bullets}`],
    [["overview"], bullets],
    [["overview"], `One warehouse thing. Two things. More things.\n${bullets}`],
    [["bullets"], `${good}\n- One more`],
    [["length"], `${"word ".repeat(51)}at the warehouse.\n${bullets}`],
    [[], `${"word ".repeat(50)}at the warehouse.\n${bullets}`],
    [["truth"], good.replace("overall", "with 15% growth")],
    [["truth"], good.replace("overall", "with twelve new hires")],
    [FALSE_BULLET, good.replace("412", "412 million")],
    [FALSE_BULLET, good.replace("412", "not 412")],
    [FALSE_BULLET, good.replace("412", "412 or 187")],
    [["bullets", "facts"], good.replace("187 refunds", "Refunds fell")],
    [
      FALSE_BULLET,
      "A busy warehouse month overall.\n- Invoices, refunds and parcels\n- 412, 187, 2903\n- Done",
    ],
    [
      FALSE_BULLET,
      "A busy warehouse month overall.\n- invoices refunds parcels 412 187 2903\n- Busy\n- Done",
    ],
    [["written", "overview", "bullets", "length", "facts", "truth"], " \n"],
  ])("lose %j for %j", (lost, summary) => {
    expect(judge(summary, { text: "", facts, name: "Alder", place: "warehouse" }, true).lost).toEqual(lost);
  });
});

test("rewriting the notes does not change the facts", async () => {
  const episode = await open(1);
  await episode.step(use("write_file", { path: "notes.txt", content: "We sold 5 hats." }));
  await episode.step(write(summaryOf(["We sold 5 hats.", "Good", "Busy"])));
  expect((await episode.step(SUBMIT)).score).toBe(0.125);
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
  await episode.step(
    call("write_file", { path: "/summary.md", content: summaryOf(factLines(notes), placeOf(notes)) }),
  );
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
  const lines = factLines(episode.first.prompt).slice(0, 3);
  expect(
    await episode.step({ text: `<think>7</think>${summaryOf(lines, placeOf(episode.first.prompt))}` }),
  ).toMatchObject({ score: 1 });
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
  expect(await episode.step(write("Hello"))).toMatchObject({
    score: 0.125,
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
    `"a5d705b7710d085b07d3146140e51c4db66465842302f3830a44f7518e43989e"`,
  );
});
