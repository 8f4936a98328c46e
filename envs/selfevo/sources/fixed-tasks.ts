import type { Difficulty, Problem, TaskType } from "../family.js";

export type FixedTask = Problem & {
  readonly id: string;
  readonly difficulty: Difficulty;
  readonly task_type: TaskType;
};

const TASKS: Record<Difficulty, readonly (Problem & { readonly task_type: TaskType })[]> = {
  easy: [
    { task_type: "math", question: "What is 347 + 589?", expected: "936" },
    { task_type: "math", question: "What is 124 * 17?", expected: "2108" },
    { task_type: "math", question: "What is 15% of 240?", expected: "36" },
    {
      task_type: "reasoning",
      question: "Mara is taller than Idris. Tomas is shorter than Idris. Who is the shortest of the three?",
      expected: "Tomas",
      single_submission: true,
    },
    {
      task_type: "reasoning",
      question: "The day before yesterday was a Friday. What day of the week is tomorrow?",
      expected: "Monday",
      single_submission: true,
    },
  ],
  medium: [
    {
      task_type: "math",
      question:
        "A bakery fills 14 trays with 18 rolls each. It sells three quarters of the rolls at 2 coins each " +
        "and the rest at half that price. How many coins does it take in?",
      expected: "441",
    },
    { task_type: "math", question: "Solve for x: 7(x - 4) + 9 = 4x + 92", expected: "37" },
    {
      task_type: "math",
      question:
        "A theatre sells 230 tickets for 2520 coins in all. An adult's ticket costs 14 coins and a " +
        "child's costs 7. How many adults' tickets does it sell?",
      expected: "130",
    },
    {
      task_type: "math",
      question:
        "A train leaves a station at 60 km/h. Ninety minutes later a second one follows it at 80 km/h. " +
        "How many kilometres from the station does the second train catch up?",
      expected: "360",
    },
    {
      task_type: "reasoning",
      question:
        "Nadia is four times as old as her son. In 6 years she will be three times as old as he is then. " +
        "How many years old is Nadia now?",
      expected: "48",
    },
  ],
  hard: [
    {
      task_type: "reasoning",
      question:
        "A probe is 3 astronomical units from Earth. It is sent a radio signal, and after receiving it " +
        "takes 45 seconds to begin a reply of 9000 bytes, which it sends at 600 bits per second. How many " +
        "seconds after the signal left does the last bit reach Earth? Round to a whole number.",
      expected: "3159",
      tolerance: 0.5,
    },
    {
      task_type: "reasoning",
      question:
        "Five people must cross a bridge at night with one torch. At most two cross at a time, with the " +
        "torch, at the slower one's pace. Alone they need 2, 5, 11, 17 and 23 minutes. What is the least " +
        "number of minutes in which all can cross?",
      expected: "53",
    },
    {
      task_type: "math",
      question:
        "In how many ways can 150 cents be paid with coins of 2, 5, 20 and 50 cents, if order does not matter?",
      expected: "121",
    },
    {
      task_type: "reasoning",
      question:
        "Five jobs each need the cutter and then the painter. Each machine does one job at a time, without " +
        "a break. The minutes of (cutting, painting) are (13, 21), (27, 9), (8, 16), (22, 30) and (19, 12). " +
        "What is the least number of minutes in which all can be finished?",
      expected: "98",
    },
    {
      task_type: "coding",
      question:
        "Write a Python function f(a, b) that returns the least number of single-character insertions, " +
        "deletions and replacements that turn the string a into the string b.",
      grader: {
        type: "tests",
        cases: [
          { input: "'', 'gym'", output: "3" },
          { input: "'reward', 'reward'", output: "0" },
          { input: "'ab', 'ba'", output: "2" },
          { input: "'budget', 'gadgets'", output: "3" },
          { input: "'episode', ''", output: "7" },
          { input: "'seed', 'speed'", output: "1" },
          { input: "'abcdefgh', 'bcdefghi'", output: "2" },
          { input: "'a' * 40 + 'b' * 20, 'b' * 20 + 'c' * 5", output: "45" },
        ],
      },
    },
  ],
};

export const FIXED_TASKS: readonly FixedTask[] = Object.entries(TASKS).flatMap(([difficulty, tasks]) =>
  tasks.map((task, index) => ({
    id: `${difficulty}-${index + 1}`,
    difficulty: difficulty as Difficulty,
    ...task,
  })),
);
