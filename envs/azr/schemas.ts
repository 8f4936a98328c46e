import { z } from "zod";
import { answerText, textActionSchema } from "../core/validate.js";
import { MODES, taskFields } from "./task.js";

export const DIFFICULTIES = ["easy", "medium", "hard"] as const;
export type Difficulty = (typeof DIFFICULTIES)[number];
export type Split = "train" | "test";

export const DRAW_RULES = ["half_new", "max_new", "uniform"] as const;
export const DEFAULT_DRAW = "max_new";

export const MAX_LEVEL = 30;

export const PROMPT_CHARS = { default: 16_000, ceiling: 1_000_000 } as const;

/** Options with a `meta` default stand in an episode's specification only where they are given or read. */
export const optionsSchema = z.strictObject({
  role: z
    .enum(["solve", "propose"])
    .default("solve")
    .describe("Whether the model solves a task or proposes one"),
  mode: z.enum(MODES).optional().describe("What a solver must find; drawn from the seed when absent"),
  difficulty: z
    .enum(DIFFICULTIES)
    .optional()
    .describe("Of generated tasks: level 2, 4 or 8; drawn from the seed when absent"),
  level: z
    .int()
    .min(0)
    .max(MAX_LEVEL, `the highest level is ${MAX_LEVEL}`)
    .optional()
    .describe("Of generated tasks, from 0; it takes the place of difficulty"),
  split: z
    .enum(["train", "test"])
    .default("train")
    .describe("Of generated tasks; the splits share no program"),
  attempts: z.int().min(1).max(256).default(8).describe("Solver samples that rate a proposal"),
  references: z.int().min(0).max(64).default(6).describe("Tasks that a proposer is shown"),
  reward: z
    .enum(["paper", "binary"])
    .default("paper")
    .describe("A solver's: `paper` pays 1, -0.5 for a wrong answer and -1 for none; `binary` pays 1 or 0"),
  learnability: z
    .enum(["discounted", "paper"])
    .optional()
    .meta({ default: "discounted" })
    .describe(
      "A proposer's: `paper` pays the plain 1 - s, with nothing taken off for luck, copies or missing answers",
    ),
  thinking: z
    .enum(["optional", "prefilled"])
    .default("optional")
    .describe("`prefilled` when the chat template has opened a thinking block"),
  max_prompt_chars: z
    .int()
    .min(1000)
    .max(PROMPT_CHARS.ceiling)
    .default(PROMPT_CHARS.default)
    .describe("The longest prompt, and the longest task with its hidden parts"),
  buffer: z.string().min(1).max(200).optional().describe("The buffer that tasks are drawn from"),
  buffer_version: z
    .int()
    .min(0)
    .max(2 ** 31 - 1)
    .optional()
    .describe("The buffer's version; the latest when absent"),
  draw: z
    .enum(DRAW_RULES)
    .optional()
    .meta({ default: DEFAULT_DRAW })
    .describe("How a solver's task is drawn from a buffer"),
  slot: z.int().min(0).optional().describe("For max_new: the place in the batch; the seed when absent"),
  task_set: z.string().min(1).optional().describe("The name of one of the server's task sets"),
  index: z.int().min(0).optional().describe("The row of the task set; drawn from the seed when absent"),
  task: taskFields.optional().describe("Your own task; a proposer gets it as its reference or its program"),
  screen: z
    .boolean()
    .optional()
    .describe(
      "Whether your task loses its unused code, and is refused if it relies on a set's order; false for task_set and true for task and buffer when absent",
    ),
});
export type Options = z.infer<typeof optionsSchema>;

export const actionSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("solve"), answer: answerText }),
  z.strictObject({
    type: z.literal("propose"),
    program: z.string().optional().describe("For deduction and abduction"),
    input: answerText.optional().describe("For deduction and abduction"),
    inputs: z.array(answerText).optional().describe("For induction"),
    message: z.string().optional().describe("For induction"),
  }),
  z.strictObject({
    type: z.literal("attempts"),
    completions: z.array(z.union([z.string(), textActionSchema])),
    earlier: z
      .strictObject({ duplicate: z.boolean(), relatives: z.int().min(0) })
      .optional()
      .describe("What the batch's earlier proposals hold of this one; the server's own count when absent"),
  }),
]);
export type Action = z.infer<typeof actionSchema>;

const pair = z.object({ input: z.string(), output: z.string() });

export const observationSchema = z.object({
  prompt: z.string(),
  role: z.enum(["solve", "propose"]),
  mode: z.enum(MODES),
  program: z.string().optional(),
  input: z.string().optional(),
  output: z.string().optional(),
  pairs: z.array(pair).optional(),
  message: z.string().optional(),
  attempts: z.int().optional().describe("After a valid proposal: how many completions of the prompt to send"),
  references: z.array(pair.extend({ program: z.string() })).optional(),
});
