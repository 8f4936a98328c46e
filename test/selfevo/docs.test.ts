import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { connect } from "../../clients/typescript/index.js";
import { Random } from "../../envs/core/random.js";
import { createSelfEvo } from "../../envs/selfevo/environment.js";
import { BUILT_IN_FAMILIES } from "../../envs/selfevo/families/index.js";
import { drawProblem } from "../../envs/selfevo/sources/draw.js";
import { FIXED_TASKS } from "../../envs/selfevo/sources/fixed-tasks.js";
import { serve, zerogym } from "../cli/zerogym.js";
import { openSocket } from "../openenv/caller.js";
import { scratchFolder } from "../scratch.js";

function section(family) {
  const { question, expected, grader, facts, single_submission } = drawProblem(
    family,
    new Random(0),
    "train",
  );
  const notes = [
    expected ? `Answer: ${expected}.` : `Graded by ${grader.cases.length} hidden tests.`,
    facts && `Its ${facts.length} facts include "${facts[0].title}: ${facts[0].text}"`,
    single_submission && "One submission is allowed.",
  ];
  const folded = question.replace(/(.{1,100})(?: |$)/g, "$1\n");
  return `### ${family.name}\n\n${family.description}\n\n\`\`\`text\n${folded}\`\`\`\n\n${notes.filter(Boolean).join(" ")}\n`;
}

const familyRow = ({ name, difficulty, task_type, needs_search }) =>
  `| [${name}](#${name}) | ${difficulty} | ${task_type} | ${needs_search ? "yes" : "no"} |`;
const taskRow = ({ id, question }) => `| \`${id}\` | ${question.replaceAll("*", "\\*")} |`;

const PAGE = `<!-- Generated from the code: npx vitest run test/selfevo/docs.test.ts --update -->
# Task families

[selfevo](selfevo.md) generates its tasks from ${BUILT_IN_FAMILIES.length} families. Tests hold each one to these rules:

- A second method, which reads only the question and search results, reaches the same answer.
- In each split, 10,000 seeds give at least 2,000 different problems, counted without regard to wording.
- The six commonest answers together solve under 15%. A problem whose answer can be picked from a short list
  allows one submission, and otherwise the answer never stands in the question.
- \`train\` and \`test\` share no problem. The split follows from a hash of a problem's substance: its numbers
  in order of size, its clues without their names, or what the function asked for returns on fixed inputs.
- Golden digests pin what the seeds yield.

| Family | Difficulty | Type | Needs search |
|---|---|---|---|
${BUILT_IN_FAMILIES.map(familyRow).join("\n")}

## Examples

Each is seed 0 of \`train\`.

${BUILT_IN_FAMILIES.map(section).join("\n")}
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
