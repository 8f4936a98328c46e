import { expect, test } from "vitest";
import { Random } from "../../envs/core/random.js";
import { createWorkspace } from "../../envs/workspace/environment.js";
import { judge } from "../../envs/workspace/judge.js";
import { generateNotes } from "../../envs/workspace/notes.js";

const env = createWorkspace();
const reset = (seed) => env.reset(new Random(seed), env.schemas.options.parse({}), {});
const NOTES = Array.from({ length: 100 }, (_, seed) => generateNotes(new Random(seed), "train"));

const overview = ({ name, place, month }) => `These are the figures of the ${name} ${place} for ${month}.`;
const bullet = ({ subject, figure }) => `- ${subject}: ${figure}`;
const summary = (notes, facts = notes.facts, spell = bullet) =>
  [overview(notes), "", ...facts.map(spell)].join("\n");
const linesOf = ({ text }) => text.trim().split(/\n+/);
const figuresIn = (text) => [...new Set(text.match(/\d+/g))].map(Number);
const figuresOf = (notes, subject) =>
  figuresIn(
    linesOf(notes)
      .filter((line) => line.includes(` ${subject}`))
      .join(" "),
  );
const scoreOf = (text, notes) => judge(text, notes, true).score;
const best = (texts, notes) => Math.max(...texts.map((text) => scoreOf(text, notes)));
const grouped = (figure, mark) => String(figure).replace(/\B(?=\d{3}$)/, mark);

test("a right summary solves in any of its natural spellings", () => {
  const random = new Random("spellings");
  for (const notes of NOTES.flatMap((one) => Array(20).fill(one))) {
    const { name, place, month } = notes;
    const cased = random.pick([(text) => text, (text) => text.toUpperCase(), (text) => text.toLowerCase()]);
    const mark = random.pick(["- ", "* ", "+ ", "• ", "•", "– ", "  -   ", "\t- ", "N. ", "N) "]);
    const shape = random.pick([
      ...["S: F", "S:F", "S : F", "S - F", "S – F", "S—F", "S = F", "S (F)", "S F", "F S", "F S.", "S: F;"],
      ...["**S**: F", "**S:** F", "S: **F**", "**S: F**", "**F** S", "_S_: `F`", "S: F  "],
    ]);
    const separator = random.pick(["", ",", " ", "\u00a0", "\u202f"]);
    const bullets = random
      .shuffle(notes.facts)
      .map(
        ({ subject, figure }, index) =>
          mark.replace("N", index + 1) + shape.replace("F", grouped(figure, separator)).replace("S", subject),
      );
    const lines = [
      random.pick(["", "# Summary", `## ${linesOf(notes)[0]}`, "**Meeting summary**", "Summary\n======="]),
      random.pick([
        overview(notes),
        `**Overview:** ${overview(notes)}`,
        `These are the figures of **${name} ${place}**\nfor *${month}*`,
        `A summary of the ${name} ${place}’s ${month} meeting.`,
        `The ${name} ${place} met in ${month} to review the month's figures.`,
      ]),
      random.pick(["", "Key facts:", "### Figures", "---"]),
      ...bullets,
    ];
    const body = cased(lines.join(random.pick(["\n", "\r\n", "\n\n"])));
    const text = random.pick([body, `\ufeff${body}\n`, `\`\`\`markdown\n${body}\n\`\`\``]);
    expect(judge(text, notes, true), text).toMatchObject({ score: 1, lost: [] });
  }
});

test("copying any of the notes' lines earns nothing, as they are or as bullets", () => {
  for (const notes of NOTES) {
    const lines = linesOf(notes);
    const subsets =
      notes === NOTES[0]
        ? Array.from({ length: 2 ** lines.length }, (_, bits) => lines.filter((_, at) => (bits >> at) & 1))
        : [lines, lines.filter((line) => /\d/.test(line)), ...lines.map((line) => [line])];
    const truthful = lines.filter((line) =>
      notes.facts.some(({ figure }) => figuresIn(line).includes(figure)),
    );
    const copies = [...subsets, truthful].flatMap((some) => [
      some.join("\n"),
      summary(notes, some, (line) => `- ${line}`),
    ]);
    expect(best(copies, notes)).toBe(0);
  }
});

test("one figure that is superseded, stray, another subject's or just wrong leaves under a fifth", () => {
  for (const notes of NOTES) {
    const wrong = notes.facts.flatMap((fact, at) =>
      [...figuresIn(notes.text), fact.figure + 1, fact.figure * 10]
        .filter((figure) => figure !== fact.figure)
        .map((figure) => summary(notes, notes.facts.with(at, { ...fact, figure }))),
    );
    expect(best(wrong, notes)).toBe(0.1875);
  }
});

test.each([
  ["first", (figures) => figures[0]],
  ["last", (figures) => figures.at(-1)],
])("the %s figure of each subject never solves", (_, pick) => {
  for (const notes of NOTES) {
    const facts = notes.facts.map(({ subject }) => ({ subject, figure: pick(figuresOf(notes, subject)) }));
    expect(scoreOf(summary(notes, facts), notes)).toBeLessThan(0.2);
  }
});

test("listing every figure earns nothing", () => {
  for (const notes of NOTES) {
    const all = notes.facts.map(({ subject }) => ({ subject, figures: figuresOf(notes, subject) }));
    expect(all.map(({ figures }) => figures.length)).toEqual([2, 2, 2]);
    const apart = all.flatMap(({ subject, figures }) => figures.map((figure) => ({ subject, figure })));
    const joined = [", ", ",", " ", " or ", "/"].map((mark) =>
      summary(notes, all, ({ subject, figures }) => `- ${subject}: ${figures.join(mark)}`),
    );
    expect(best([summary(notes, apart), ...joined], notes)).toBe(0);
  }
});

test.each([
  ...["F S sank", "not F S", "S: -F", "S -F", "S: ~F", "S: >F", "S: F+", "S: F%", "S: F?", "S: F million"],
  ...["S: F.5", "S: 0.F", "S: 1*F", "S: ~~F~~", "S: F ❌", "boats: F", "S: F (false)", "F", "S"],
])("the bullet %j states no fact", (shape) => {
  for (const notes of NOTES.slice(0, 10)) {
    const spell = ({ subject, figure }) => `- ${shape.replace("F", figure).replace("S", subject)}`;
    expect(scoreOf(summary(notes, notes.facts, spell), notes)).toBe(0);
  }
});

test.each([
  ...["It burned down.", "All of this is false.", "These are not the figures.", "It was the best month."],
  ...["57", "Twelve staff met.", "٥٧", "Всё ложь", "❌", "<!-- it closed -->", "```closed", "~~These~~"],
  ...["The Oakley garage", "Figures for Smarch"],
])("%j cannot hide in the overview, a title or a line of its own", (claim) => {
  for (const notes of NOTES.slice(0, 10)) {
    const right = summary(notes);
    const hidden = [
      `# ${claim}\n${right}`,
      `${claim}\n${right}`,
      right.replace("\n", ` ${claim}\n`),
      `${right}\n  ${claim}`,
      `${right}\n- ${claim}`,
      `${right}${" ".repeat(70_000)}\n${claim}`,
    ];
    expect(best(hidden, notes)).toBeLessThan(0.25);
  }
});

test.each([
  ["no overview", (right) => right.replace(/.*/, ""), 0.21875, "overview"],
  ["a title in its place", (right) => `# ${right}`, 0.21875, "overview"],
  ["the place's name alone", (right) => right.replace(/the (\w+) \w+ for/, "$1 for"), 1, ""],
  ["no place", (right) => right.replace(/of the \w+ \w+ /, ""), 0.21875, "overview"],
  ["another month", (right) => right.replace(/for \w+/, "for Smarch"), 0.21875, "overview"],
  ["a fact left out", (right) => right.replace(/.*$/, ""), 0.15625, "bullets facts"],
  ["a fact twice", (right) => right.replace(/(.*)\n.*$/, "$1\n$1"), 0.1875, "facts"],
  ["a figure for a bullet's mark", (right) => right.replace("- ", "57. "), 0.125, "overview bullets facts"],
  ["59 words", (right) => `${"notes ".repeat(43)}${right}`, 1, ""],
  ["60 words", (right) => `${"notes ".repeat(44)}${right}`, 0.25, "length"],
  ["form with no fact", (right) => right.replace(/\d+/g, "7"), 0, "facts"],
  ["nothing", () => " \n", 0, "written overview bullets facts"],
])("a summary with %s has its score, and is told the rules lost", (_, change, score, lost) => {
  const found = judge(change(summary(NOTES[0])), NOTES[0], true);
  expect([found.score, found.lost.join(" ")]).toEqual([score, lost]);
});

test("the rules lost say when the notes were not read", () => {
  expect(judge("A month.", NOTES[0], false).lost).toEqual(["read", "overview", "bullets", "facts"]);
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
