export const SUM = { task: { question: "What is 2 + 2?", expected: "4" } };
export const CALCULATE = { type: "use_tool", tool: "calculator", input: "2+2" };
export const submit = (answer) => ({ type: "submit", answer });

const DOUBLE = { program: "def f(x):\n    return x * 2", input: "21" };

/** Episodes that between them use every environment, tool and kind of action. */
export const SCRIPTS = [
  {
    env: "selfevo",
    seed: 0,
    options: { difficulty: "hard", tools: ["calculator", "search_tool", "python_code_executor"] },
    actions: [
      {
        type: "modify_strategy",
        strategy: { prompt_style: "chain_of_thought", reasoning_depth: 3, use_tools: true },
      },
      CALCULATE,
      { type: "use_tool", tool: "search_tool", input: "speed of light" },
      {
        type: "use_tool",
        tool: "python_code_executor",
        input: "import random, time\nprint(random.random(), time.time(), {'a', 'b', 'c'}, 'é😀')",
      },
      { type: "use_tool", tool: "no_such_tool", input: "\ud83d" },
      { type: "give_up" },
    ],
  },
  { env: "selfevo", seed: 2 ** 53 - 1, options: SUM, actions: [submit("5"), { text: "<answer>4</answer>" }] },
  { env: "azr", seed: 0, options: {}, actions: [{ text: "I do not know." }] },
  {
    env: "azr",
    seed: 7,
    options: { mode: "abduction", task: DOUBLE },
    actions: [{ type: "solve", answer: "f(21)" }],
  },
  {
    env: "azr",
    seed: 8,
    options: { role: "propose", mode: "deduction", attempts: 2 },
    actions: [
      { type: "propose", ...DOUBLE },
      {
        type: "attempts",
        completions: ["<answer>```output\n42\n```</answer>", "<answer>```output\n41\n```</answer>"],
      },
    ],
  },
  {
    env: "workspace",
    seed: 3,
    options: {},
    actions: [
      { type: "use_tool", tool: "read_file", input: "notes.txt" },
      {
        type: "use_tool",
        tool: "write_file",
        input: { path: "summary.md", content: "One line.\n- a\n- b\n- c" },
      },
      { type: "submit" },
    ],
  },
];

/** Plays a script and gives the id and every outcome. */
export async function play(peer, { env, seed, options, actions }) {
  const { episode_id, outcome } = await peer.call("reset", { env, seed, options });
  const outcomes = [outcome];
  for (const action of actions) outcomes.push((await peer.call("step", { episode_id, action })).outcome);
  return { episode_id, outcomes };
}
