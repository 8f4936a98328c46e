import { expect, test } from "vitest";
import { digest } from "../../envs/core/digest.js";
import { Random } from "../../envs/core/random.js";
import { createWorkspace } from "../../envs/workspace/environment.js";

const env = createWorkspace();
const SEEDS = Array.from({ length: 100 }, (_, seed) => seed);
const reset = (seed) => env.reset(new Random(seed), env.schemas.options.parse({}), {});

/** `compose` gets the place and the notes' three lines with a figure, and gives an overview and bullets. */
async function play(seed, compose, reads = true) {
  let { state } = await reset(seed);
  const use = async (tool, input) => {
    ({ state } = await env.step(state, { type: "use_tool", tool, input }));
  };
  const { text } = state.notes;
  if (reads) await use("read_file", "notes.txt");
  const [overview, ...bullets] = compose(/: (.+),/.exec(text)[1], text.match(/^.*\d.*$/gm));
  await use("write_file", {
    path: "summary.md",
    content: [overview, ...bullets.map((line) => `- ${line}`)].join("\n"),
  });
  const { score, observation, rewardParts } = await env.step(state, { type: "submit" });
  expect(Object.values(rewardParts).reduce((a, b) => a + b)).toBe(score);
  return [score, observation.rules_lost.join(" ")];
}

const about = (place) => `The staff of ${place} met.`;
const before = (words, line) => line.replace(/\d+/, `${words} $&`);

test.each([
  ["a faithful summary", (place, lines) => [about(place), ...lines], 1, ""],
  ["the kind of place alone", (place, lines) => [`A month at the ${place.split(" ")[2]}.`, ...lines], 1, ""],
  ["a nonsense overview", (_, lines) => ["a a a", ...lines], 0.875, "overview"],
  ["an overview of no place", (_, lines) => ["The team had a busy month.", ...lines], 0.875, "overview"],
  [
    "a list of places",
    (place, lines) => [`${about(place)} Or a clinic or a hotel.`, ...lines],
    0.875,
    "overview",
  ],
  [
    "all facts in one bullet",
    (place, lines) => [about(place), lines.join(" "), "Good", "Busy"],
    0.875,
    "bullets",
  ],
  ["one fact twice", (place, [a, b]) => [about(place), a, b, a], 0.75, "bullets facts"],
  ["one fact left out", (place, [a, b]) => [about(place), a, b], 0.75, "bullets facts"],
  ["an invented figure", (place, lines) => [`${about(place)} All 57 came.`, ...lines], 0.5, "truth"],
  [
    "a changed figure",
    (place, [a, b, c]) => [about(place), a, b, c.replace(/\d+/, "57")],
    0.375,
    "bullets facts truth",
  ],
  [
    "a bound",
    (place, [a, b, c]) => [about(place), a, b, before("fewer than", c)],
    0.375,
    "bullets facts truth",
  ],
  ...["at least $&", "up to $&", "≥$&", "half of $&", "$& fewer"].map((bound) => [
    `the bound "${bound}"`,
    (place, [a, b, c]) => [about(place), a, b, c.replace(/\d+/, bound)],
    0.375,
    "bullets facts truth",
  ]),
  [
    "facts that are called false",
    (place, lines) => [`${about(place)} All these figures are false.`, ...lines],
    0.5,
    "truth",
  ],
  [
    "arrows and tags",
    (place, [a, b, c]) => [about(place), before("->", a), b.replace(/\d+/, "<b>$&</b>"), c],
    1,
    "",
  ],
  [
    "a denial of something else",
    (place, lines) => [
      `At ${place} ${lines[0].replace(/\d+/, "many").slice(0, -1)}, and no problems were raised.`,
      ...lines,
    ],
    1,
    "",
  ],
  ["a denial", (place, [a, b, c]) => [about(place), a, b, before("not", c)], 0.375, "bullets facts truth"],
  [
    "a denial with no figure",
    (place, lines) => [`${about(place)} ${lines[0].replace(/\d+/, "no")}`, ...lines],
    0.5,
    "truth",
  ],
  ["form with no fact", (place) => [about(place), "Good", "Busy", "Calm"], 0.125, "bullets facts"],
])("on every seed, %s has its score", async (_name, compose, score, lost) => {
  for (const seed of SEEDS) expect(await play(seed, compose), `seed ${seed}`).toEqual([score, lost]);
});

test("the rules lost say when the notes were not read", async () => {
  expect(await play(0, () => ["It was a month.", "a", "b", "c"], false)).toEqual([
    0.125,
    "read overview bullets facts",
  ]);
});

test("what a seed yields is pinned", async () => {
  const starts = await Promise.all(SEEDS.map(reset));
  expect(digest(starts.map(({ state, observation }) => [state.files, observation]))).toMatchInlineSnapshot(
    `"0def59a839a1bb56a9cd41fedd1ad9299502cbc4e1d74158b02a13d9e357cc26"`,
  );
});

test("a reset plays the task that it is given, and refuses one that is not notes", async () => {
  const first = await reset(1);
  const given = (task) => env.reset(new Random(2), env.schemas.options.parse({}), { task });
  expect(await given(JSON.parse(JSON.stringify(first.task)))).toEqual(first);
  const facts = first.task.facts.map((fact) => ({ ...fact, subject: "(" }));
  expect(() => given({ ...first.task, facts })).toThrow(/facts.0.subject/);
});

test("with native tools a reply with no call submits only once the summary is written", async () => {
  const options = env.schemas.options.parse({ interface: "native_tools" });
  const early = await env.step((await env.reset(new Random(0), options, {})).state, {
    text: "It is written.",
  });
  expect(early).toMatchObject({
    terminated: false,
    observation: { prompt: expect.stringMatching(/not written/) },
  });
  const input = { path: "summary.md", content: "A summary." };
  const { state } = await env.step(early.state, { type: "use_tool", tool: "write_file", input });
  expect(await env.step(state, { text: "It is written." })).toMatchObject({ terminated: true });
});
