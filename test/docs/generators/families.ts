import { Random } from "../../../envs/core/random.js";
import { BUILT_IN_FAMILIES } from "../../../envs/selfevo/families/index.js";
import { drawProblem } from "../../../envs/selfevo/sources/draw.js";
import { FIXED_TASKS } from "../../../envs/selfevo/sources/fixed-tasks.js";
import { playedWith } from "../../../envs/selfevo/toolbox.js";
import { code, page, table } from "./markdown.js";

const folded = (text) => text.replace(/(.{1,100})(?: |$)/g, "$1\n").trimEnd();

function example(family) {
  const { question, expected, grader } = drawProblem(family, new Random(0), "train", 0);
  const notes = [
    expected &&
      !expected.includes("\n") &&
      `${family.check ? "A right answer" : "Answer"}: ${code(expected)}.`,
    grader?.cases && `Graded by ${grader.cases.length} hidden tests.`,
    `Shortcuts: ${Object.values(family.shortcuts).join("; ")}.`,
  ];
  return [
    `### ${family.name}`,
    `\`\`\`text\n${question.split("\n").map(folded).join("\n")}\n\`\`\``,
    folded(notes.filter(Boolean).join(" ")),
  ];
}

function row(family) {
  const { name, task_type, max_level, needs_search, tools = [], description } = family;
  const needs = [...(needs_search ? ["search_tool"] : []), ...tools.map((tool) => tool.name)];
  const offered = [...tools.map((tool) => tool.name), ...playedWith(family)];
  return [`[${name}](#${name})`, task_type, max_level, offered.join(", "), needs.join(", "), description];
}

export const familiesPage = () =>
  page(
    "# Task families",
    `[selfevo](../selfevo.md) has ${BUILT_IN_FAMILIES.length} families, and its option \`family\` names one. \`level\` sets a problem's size.
Python is off where one fixed program would solve every level; list it in the option \`tools\` to have it.
The [families that stay hard with Python](../../guides/python-tool.md#tasks-that-stay-hard-with-python) are played only by name.
A shortcut is a cheap way to skip the thinking, such as a greedy choice. Tests hold each family to these rules:

- A second solver, which sees only what a model sees, is paid. Where its search would take too long, the generator's
  own answer is played.
- Each shortcut, and the commonest answer, solves under 10%, or no more than chance where level 0 has few answers.
  A family with a tool of its own starts so small that a plain search may do, up to level 7.
- A constant, a copy from the question, a random plausible answer or a trivial program returns at most 0.1 from
  level 3 up, and below that no more than one blind pick would.
- \`train\` and \`test\` share no problem.
- Problems grow with the level, and a question stays under 6,000 characters.`,
    table(
      ["Family", "Type", "Highest level", "Played with", "Tools needed", "Task"],
      BUILT_IN_FAMILIES.map(row),
    ),
    "## Examples",
    "Each is seed 0 of `train`, at level 0. Some shortcuts apply only at higher levels.",
    BUILT_IN_FAMILIES.map(example),
    "## Fixed tasks",
    "The option `task_id` names one. They suit demos; a model would memorise them in training.",
    table(
      ["Id", "Question"],
      FIXED_TASKS.map(({ id, question }) => [code(id), question]),
    ),
  );
