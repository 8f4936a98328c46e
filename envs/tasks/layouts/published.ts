/** What a column can be to a task. */
export const ROLES = [
  "question",
  "expected",
  "context",
  "choices",
  "unit",
  "tolerance",
  "several",
  "starter",
  "entry",
  "tests",
  "seconds",
  "solution",
  "split",
  "images",
] as const;

export type Role = (typeof ROLES)[number];

/**
 * Where each role is in a row. Dots lead into a nested column, commas gather several columns into one list, and
 * an empty path says that the row has no such column.
 */
export type Paths = Readonly<Partial<Record<Role, string>>>;

/** The layouts of public data sets. A row takes the first whose `when` columns it all has. */
export const PUBLISHED: Readonly<
  Record<string, { readonly when: readonly string[]; readonly paths: Paths }>
> = {
  verl: {
    when: ["reward_model.ground_truth"],
    paths: { question: "prompt", expected: "reward_model.ground_truth" },
  },
  HumanEval: {
    when: ["prompt", "test", "entry_point"],
    paths: { starter: "prompt", tests: "test", solution: "canonical_solution" },
  },
  MBPP: {
    when: ["text", "test_list"],
    paths: { question: "text", tests: "test_setup_code,test_list,challenge_test_list", solution: "code" },
  },
  "MBPP, sanitized": {
    when: ["test_list"],
    paths: { tests: "test_imports,test_setup_code,test_list,challenge_test_list", solution: "code" },
  },
  "APPS and TACO": {
    when: ["input_output"],
    paths: { tests: "input_output", seconds: "time_limit", solution: "solutions" },
  },
  AQuA: { when: ["options", "correct"], paths: { expected: "correct" } },
  "MMLU as a table": { when: ["a", "b", "c", "d", "answer"], paths: { choices: "a,b,c,d,e,f,g,h,i,j" } },
  OlympiadBench: {
    when: ["final_answer"],
    paths: { unit: "unit", tolerance: "error", several: "is_multiple_answer" },
  },
};

/** Where a role is in any layout that does not say. The first path that holds something is taken. */
export const USUAL_PATHS: Readonly<Partial<Record<Role, readonly string[]>>> = {
  context: ["context", "passage", "body"],
  choices: ["choices", "options"],
  starter: ["starter_code", "starter"],
  entry: ["entry_point"],
  split: ["split", "extra_info.split"],
};

/** Names of columns that are likely a part of the task, with the role that each would have. */
export const TASK_PARTS: readonly (readonly [Role, RegExp])[] = [
  ["choices", /^(?:(?:answer_)?(?:choices|options)|(?:choice|option)_?[a-j\d]|endings|[a-d])$/],
  ["context", /^(?:context|passage|paragraph|article|table|instruction|input|system(?:_prompt)?|messages)$/],
  ["starter", /^starter(?:_code)?$/],
  ["tests", /^(?:(?:\w+_)?tests?(?:_cases|_list|_code)?|input_output)$/],
  ["unit", /^unit$/],
  ["images", /^(?:decoded_)?(?:images?|figures?|pictures?|videos?|audio)(?:_?\d+|_urls?|_paths?|_num)?$/],
];

/** Names of columns whose prose is about the answer, or about the row, and so is no part of the task. */
export const NOT_THE_TASK =
  /(?:^|_)(?:solutions?|answers?|rationales?|explanations?|reasoning|cot|responses?|completions?|generations?|references?|rubrics?|criteria|source|url|license|formula|equation)(?:_|\d*$)/;
