import { afterAll, beforeAll, expect, test } from "vitest";
import { baselineAgent, playEpisode } from "../../clients/agents/index.js";
import { type Client, connect } from "../../clients/typescript/index.js";
import { testServer } from "../server.js";

let server: Awaited<ReturnType<typeof testServer>>;
let client: Client;
beforeAll(async () => {
  server = await testServer();
  client = connect(server.grpcAddress);
});
afterAll(async () => {
  await client.close();
  await server.close();
});

async function played(options, env = "selfevo", seed = 0) {
  const { episode, steps } = await playEpisode(client, baselineAgent("scripted", env), {
    env,
    seed,
    options,
  });
  await episode.close();
  return { score: episode.outcome.score, actions: steps.map(({ action }) => action.tool ?? action.type) };
}

test.each("easy-1 easy-2 easy-3 easy-4 easy-5 medium-2 medium-3 hard-2 hard-3 hard-4".split(" "))(
  "the script solves %s with a tool",
  async (task_id) => {
    expect(await played({ task_id })).toMatchObject({ score: 1, actions: [expect.any(String), "submit"] });
  },
);

test.each([
  ["What is -5 + 3?", "-2"],
  ["What is 4 * -3 − 1?", "-13"],
  ["What is -(2 + 3) * 1,000?", "-5000"],
  ["What is sqrt(16) + 9?", "13"],
  ["What is 1e3 + 5?", "1005"],
  ["What is 80 + 10%?", "88"],
  ["What is 10% - 5?", "-4.9"],
  ["What is 12.5 percent of 80?", "10"],
  ["What is 2^0.5 * 10^24?", "1.4142135623731e24"],
  ["What is the reciprocal of 0.25?", "4"],
  ["What is 7 times 8 plus 144 divided by 12?", "68"],
  ["Compute 6 x 7. 3 points.", "42"],
  ["$3.50  +  .25 + - 5 = ?", "-1.25"],
  ["What is 17 % 5 + 5!?", "122"],
  ["Solve 2y + 1 = 4.", "1.5"],
  ["A rectangle is 2.5 wide and 1,000 long. What is its area?", "2500"],
  ["Bo is older than Al. Cy is younger than Al. Who is the oldest?", "Bo"],
  ["Tomorrow is a Sunday. What day was the day before yesterday?", "Thursday"],
  ["In how many ways can 10 cents be paid with coins of 1 and 5 cents?", "3"],
  ["Four people cross a bridge by night. At most two cross at once. They need 1, 2, 5 and 10 minutes.", "17"],
])("it reads its figures from the question: %s", async (question, expected) => {
  expect((await played({ task: { question, expected } })).score).toBe(1);
});

test.each([
  "What is half of 3 + 4?",
  "What is 3 + 4 apples and 5 pears?",
  "What is 80 + 10% + 5?",
  "Solve x^2 + x = 6.",
  "If 2x + 1 = 5, what is 3x?",
  "What is the remainder when 17 is divided by 2.5?",
])("it submits nothing when it can read only a part: %s", async (question) => {
  expect((await played({ task: { question, expected: "1" } })).actions).not.toContain("submit");
});

test("after a wrong answer it changes its strategy, and with one submission it does not guess", async () => {
  const task = { question: "What is the remainder when 6^21 is divided by 112?", expected: "48" };
  expect(await played({ task })).toEqual({
    score: 1,
    actions: ["calculator", "submit", "modify_strategy", "python_code_executor", "submit"],
  });
  expect((await played({ task, max_submissions: 1 })).score).toBe(1);
});

const FAMILIES = `arithmetic unit_conversion word_problem rates probability counting number_theory power_tower geometry
linear_equations polynomial_remainder matrix_inverse sequence state_tracking flood_fill lineup knights_and_knaves
take_away_game shortest_path knapsack scheduling fact_lookup odd_coin ranking first_bad_commit sorted_grid wiring
graph_colouring subset_sum round_trip latin_square assembly derivative inequality radicals elapsed_time fact_chain
group_testing sliding_tiles list_function string_function square_parts remainder_sum coin_ways lattice_paths step_count
subset_count`;

const tools = ["calculator", "search_tool", "python_code_executor"];

test("where its method is a program and Python is off, it gives up at once", async () => {
  expect(await played({ family: "knapsack", level: 3 })).toEqual({ score: 0, actions: ["give_up"] });
});

test.each(FAMILIES.split(/\s+/))("given Python, it solves %s at level 3", async (family) => {
  expect((await played({ family, level: 3, tools })).score).toBe(1);
});

test.each("geometry counting scheduling state_tracking shortest_path rates probability knapsack".split(" "))(
  "it solves %s at level 0 with the calculator",
  async (family) => {
    expect(await played({ family, level: 0 })).toEqual({ score: 1, actions: ["calculator", "submit"] });
  },
);

test.each("arithmetic unit_conversion sequence elapsed_time lineup fact_lookup list_function".split(" "))(
  "it solves %s at the easy difficulty, whatever the seed",
  async (family) => {
    for (const seed of [0, 1, 2, 3, 4])
      expect((await played({ family, difficulty: "easy", tools }, "selfevo", seed)).score).toBe(1);
  },
);

test("a function that fails the question's example is not submitted", async () => {
  const question =
    "Write a Python function f(xs) that takes a list of integers and shuffles it. For example, f([1, 2]) is [2, 1].";
  const { actions } = await played({ task: { question, expected: "1" } });
  expect(actions).toEqual(["python_code_executor", "give_up"]);
});

test("its summary keeps every rule of workspace", async () => {
  expect((await played({}, "workspace")).score).toBe(1);
});
