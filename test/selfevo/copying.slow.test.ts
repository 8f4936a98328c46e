import { expect, test } from "vitest";
import { selfevo, submit } from "./play.js";

const kit = selfevo();

async function scores({ state }, answers) {
  const steps = answers.map((answer) => kit.environment.step(state, submit(answer), {}));
  return (await Promise.all(steps)).map(({ score }) => score);
}

test.each([
  ["What is 36 / 3?", "12", ["36 / 3", "\\frac{36}{3}", "The answer is 36/3."], ["12", "36 / 3 = 12"]],
  ["What is 36 divided by 3?", "12", ["36/3"], ["12"]],
  ["Simplify $\\frac{6}{8}$.", "3/4", ["6/8"], ["3/4", "0.75", "6/8 = 3/4"]],
  ["Which is larger, 3/4 or 2/3?", "0.75", ["2/3"], ["3/4"]],
  ["Which is larger, 6/8 or 2/3?", "6/8", ["2/3"], ["6/8"]],
])("a division copied from the question is no answer: %s", async (question, expected, wrong, right) => {
  const options = { task: { question, expected } };
  expect(await scores(await kit.reset(options), [...wrong, ...right])).toEqual([
    ...wrong.map(() => 0),
    ...right.map(() => 1),
  ]);
});

test.each([{}, { difficulty: "easy" }])(
  "copying a number or an expression from a generated question rarely solves it: %j",
  async (levels) => {
    for (const { name: family, task_type } of kit.environment.catalog.families) {
      if (task_type === "coding") continue;
      let solved = 0;
      for (let seed = 0; seed < 60; seed++) {
        const episode = await kit.reset({ family, ...levels }, seed);
        const spans = [...new Set(episode.observation.question.match(/\d+(?:[.:]\d+)?(?: ?[-+*/] ?\d+)*/g))];
        const right = (await scores(episode, spans)).filter((score) => score === 1).length;
        // With one submission a policy must pick among the spans.
        if (right > 0) solved += episode.options.max_submissions === 1 ? right / spans.length : 1;
      }
      expect.soft(solved, family).toBeLessThanOrEqual(3);
    }
  },
);
