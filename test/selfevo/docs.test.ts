import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { connect } from "../../clients/typescript/index.js";
import { Random } from "../../envs/core/random.js";
import { createSelfEvo } from "../../envs/selfevo/environment.js";
import { BUILT_IN_FAMILIES, LEVELLED_FAMILIES } from "../../envs/selfevo/families/index.js";
import { drawProblem } from "../../envs/selfevo/sources/draw.js";
import { FIXED_TASKS } from "../../envs/selfevo/sources/fixed-tasks.js";
import { serve, zerogym } from "../cli/zerogym.js";
import { openSocket } from "../openenv/caller.js";
import { scratchFolder } from "../scratch.js";

const folded = (text) => text.replace(/(.{1,100})(?: |$)/g, "$1\n").trimEnd();

function section(family) {
  const { question, expected, grader, facts } = drawProblem(family, new Random(0), "train", 0);
  const answer = expected?.includes("\n") ? undefined : expected;
  const shortcuts = Object.values(family.shortcuts).join("; ");
  const notes = [
    answer && `${family.check ? "A right answer" : "Answer"}: \`${answer}\`.`,
    grader?.cases && `Graded by ${grader.cases.length} hidden tests.`,
    facts && `One fact to find is "${facts[0].title}: ${facts[0].text}"`,
    `Shortcuts: ${shortcuts}.`,
  ];
  const example = question.split("\n").map(folded).join("\n");
  return `### ${family.name}\n\n\`\`\`text\n${example}\n\`\`\`\n\n${folded(notes.filter(Boolean).join(" "))}\n`;
}

function levelledRow({ name, task_type, max_level, needs_search, tools = [], description }) {
  const needs = [...(needs_search ? ["search_tool"] : []), ...tools.map((tool) => tool.name)];
  return `| [${name}](#${name}) | ${task_type} | ${max_level} | ${needs.join(", ")} | ${description} |`;
}

const familyRow = ({ name, difficulty, task_type, needs_search, description }) =>
  `| ${name} | ${difficulty} | ${task_type} | ${needs_search ? "yes" : "no"} | ${description} |`;
const taskRow = ({ id, question }) => `| \`${id}\` | ${question.replaceAll("*", "\\*")} |`;

const PAGE = `<!-- Generated from the code: npx vitest run test/selfevo/docs.test.ts --update -->
# Task families

This page lists the tasks that [selfevo](selfevo.md) generates. A family is an endless supply of one kind of
problem, and option \`family\` names one.

## Families of selfevo-v2

There are ${LEVELLED_FAMILIES.length}. Option \`level\` sets a problem's size, from 0 to the family's highest level. Level 0 is
the smallest case of the family, or one step of it. A shortcut is a cheap way to skip the thinking, such as a
greedy choice or ignoring a rule. Each family names its own, and rejects the problems that they solve, or adds
tests that catch them.

Tests hold each family to these rules, at levels 0, 10 and its highest:

- A second solver, which sees only what a model sees, is paid. Where a search for a construction would take too
  long, the answer that the generator built in is played.
- Each shortcut, and the commonest answer, solves under 10%, or no more than chance where level 0 has few answers.
- \`train\` and \`test\` share no problem. The split follows from a hash of a problem's substance, such as its
  numbers in any order.
- Problems grow with the level, and a question stays under 6,000 characters.
- Golden digests pin what a seed yields at each level.

\`FAMILY_SCALE=10 FAMILY_LEVELS=all npx vitest run test/families\` tries ten times the sample, at every level.

| Family | Type | Highest level | Tools needed | Task |
|---|---|---|---|---|
${LEVELLED_FAMILIES.map(levelledRow).join("\n")}

## Examples

Each is seed 0 of \`train\`, at level 0. Some shortcuts apply only at higher levels.

${LEVELLED_FAMILIES.map(section).join("\n")}
## Families of selfevo-v1

These ${BUILT_IN_FAMILIES.length} have one difficulty each, and no levels. Given a \`level\`, \`selfevo-v1\` plays the families above.
Tests hold each one to these rules:

- A second method, which reads only the question and search results, reaches the same answer.
- In each split, 10,000 seeds give at least 2,000 different problems, counted without regard to wording.
- The six commonest answers together solve under 15%. A problem whose answer can be picked from a short list
  allows one submission, and otherwise the answer never stands in the question.
- \`train\` and \`test\` share no problem. A problem's substance is its numbers in order of size, its clues without
  their names, or what the function asked for returns on fixed inputs.
- Golden digests pin what the seeds yield.

| Family | Difficulty | Type | Needs search | Task |
|---|---|---|---|---|
${BUILT_IN_FAMILIES.map(familyRow).join("\n")}

## Fixed tasks

Option \`task_id\` names one. They suit demos and smoke tests; a model would memorise them in training.

| Id | Question |
|---|---|
${FIXED_TASKS.map(taskRow).join("\n")}
`;

test("the page of families is what the code generates", () =>
  expect(PAGE).toMatchFileSnapshot("../../docs/families.md"));

test("the page on selfevo names every option", () => {
  const page = readFileSync("docs/selfevo.md", "utf8");
  expect(
    Object.keys(createSelfEvo({}).schemas.options.shape).filter((name) => !page.includes(`\`${name}\``)),
  ).toEqual([]);
});

/** Saves the guide's files under the names that it gives them. */
function saveGuide() {
  const folder = scratchFolder();
  for (const [, name, code] of readFileSync("docs/extending.md", "utf8").matchAll(
    /Save this as\s+`(.+?)`.*?```js\n(.*?)```/gs,
  )) {
    writeFileSync(join(folder, name), code);
  }
  return folder;
}

test("the guide's environment is under 60 lines and passes the guide's check", async () => {
  const folder = saveGuide();
  expect(readFileSync(join(folder, "guess.mjs"), "utf8").split("\n").length).toBeLessThan(60);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(resolve("."), join(folder, "node_modules/zerogym"));
  expect((await promisify(execFile)(process.execPath, ["check.mjs"], { cwd: folder })).stdout).toBe("ok\n");
});

test("the guide's environment, family and tool are served on every transport", async () => {
  const folder = saveGuide();
  const loads = ["guess.mjs", "digit-sum.mjs", "reverse.mjs"].flatMap((name) => [
    "--load",
    join(folder, name),
  ]);
  const { url, grpc } = await serve(["--data", join(folder, "data"), ...loads]);

  for (const client of [connect(grpc), connect(url)]) {
    const game = await client.reset("guess", { seed: 4 });
    for (let [low, high] = [1, 100]; !game.done; ) {
      const middle = (low + high) >> 1;
      const { observation } = await game.step(`<answer>${middle}</answer>`);
      [low, high] = observation.prompt === "Higher." ? [middle + 1, high] : [low, middle - 1];
    }
    expect(game.totalReward).toBe(1);
    expect((await client.call("replay", { record: await game.record() })).confirmed).toBe(true);

    const sum = await client.reset("selfevo", { seed: 4, options: { family: "digit_sum", split: "test" } });
    const [, base, exponent] = /(\d+)\^(\d+)/.exec(sum.observation.prompt);
    const code = `print(sum(map(int, str(${base} ** ${exponent}))))`;
    const { observation } = await sum.step({ type: "use_tool", tool: "python_code_executor", input: code });
    expect((await sum.step({ type: "submit", answer: observation.tool_output })).score).toBe(1);

    const tooled = await client.reset("selfevo", { options: { tools: ["calculator", "reverse"] } });
    const reversed = await tooled.step({ type: "use_tool", tool: "reverse", input: "abc" });
    expect(reversed.observation.tool_output).toBe("cba");
    await client.close();
  }

  const { ask, socket } = await openSocket(url, "/envs/guess/ws");
  expect((await ask("reset", { top: 9 })).data.observation.prompt).toContain("1 to 9");
  socket.close();
});

test("a family that takes a built-in name stops the server at its start", async () => {
  const folder = saveGuide();
  const file = join(folder, "digit-sum.mjs");
  writeFileSync(file, readFileSync(file, "utf8").replace("digit_sum", "arithmetic"));
  const { code, stderr } = await zerogym([
    "serve",
    "--port",
    "0",
    "--grpc-port",
    "0",
    "--data",
    folder,
    "--load",
    file,
  ]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("already a family named arithmetic")]);
});
