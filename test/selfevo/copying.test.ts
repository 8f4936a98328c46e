import { afterAll, beforeAll, expect, test } from "vitest";
import { testServer } from "../server.js";

let server;
beforeAll(async () => {
  server = await testServer();
});
afterAll(() => server.close());

async function scores(reset, answers) {
  const items = answers.map((answer) => ({
    reset: { env: "selfevo", ...reset },
    action: { type: "submit", answer },
  }));
  return (await server.gym.call("grade", { items })).results.map(({ outcome }) => outcome.score);
}

test.each([
  [
    "What is 36 / 3?",
    "12",
    ["36 / 3", "\\frac{36}{3}", "The answer is 36/3."],
    ["12", "36 / 3 = 12", "24/2"],
  ],
  ["What is 36 divided by 3?", "12", ["36/3"], ["12"]],
  ["Simplify $\\frac{6}{8}$.", "3/4", ["6/8"], ["3/4", "0.75", "6/8 = 3/4"]],
  ["Which is larger, 3/4 or 2/3?", "0.75", ["2/3"], ["3/4"]],
  ["Which is larger, 6/8 or 2/3?", "6/8", ["2/3"], ["It is 6/8."]],
])("a division copied from the question is no answer: %s", async (question, expected, wrong, right) => {
  const options = { task: { question, expected } };
  expect(await scores({ options }, [...wrong, ...right])).toEqual([
    ...wrong.map(() => 0),
    ...right.map(() => 1),
  ]);
});

test("copying a number or an expression from a generated question rarely solves it", async () => {
  for (const { name: family, task_type } of server.gym.environment("selfevo").catalog.families) {
    if (task_type === "coding") continue;
    let solved = 0;
    for (let seed = 0; seed < 60; seed++) {
      const { outcome } = await server.gym.call("reset", { env: "selfevo", seed, options: { family } });
      const spans = outcome.observation.question.match(/\d+(?:[.:]\d+)?(?: ?[-+*/] ?\d+)*/g) ?? [];
      if ((await scores({ seed, options: { family } }, spans)).includes(1)) solved++;
    }
    expect(solved, family).toBeLessThanOrEqual(3);
  }
});
