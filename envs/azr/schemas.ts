import { z } from "zod";
import { answerText, textActionSchema } from "../core/validate.js";
import { MODES, taskFields } from "./task.js";

export const DIFFICULTIES = ["easy", "medium", "hard"] as const;
export type Difficulty = (typeof DIFFICULTIES)[number];
export type Split = "train" | "test";

export const DRAW_RULES = ["half_new", "max_new", "uniform"] as const;
export type Draw = (typeof DRAW_RULES)[number];

export const MAX_LEVEL = 30;

export const PROMPT_CHARS = { default: 16_000, ceiling: 1_000_000 } as const;

export type Defaults = {
  readonly attempts: number;
  readonly references: number;
  readonly reward: "paper" | "binary";
  /** Where these are absent, an episode's specification has them only when it asks for them. */
  readonly draw?: Draw;
  readonly thinking?: "optional" | "prefilled";
};

export const optionsSchemaOf = (defaults: Defaults) =>
  z.strictObject({
    role: z.enum(["solve", "propose"]).default("solve"),
    mode: z.enum(MODES).optional().describe("Drawn from the seed when absent"),
    difficulty: z
      .enum(DIFFICULTIES)
      .optional()
      .describe("Of generated tasks; drawn from the seed when absent"),
    level: z
      .int()
      .min(0)
      .max(MAX_LEVEL, `the highest level is ${MAX_LEVEL}`)
      .optional()
      .describe("Of generated tasks, from 0; it takes the place of difficulty"),
    split: z.enum(["train", "test"]).default("train").describe("Of generated tasks"),
    attempts: z
      .int()
      .min(1)
      .max(256)
      .default(defaults.attempts)
      .describe("Solver samples that rate a proposal"),
    references: z
      .int()
      .min(0)
      .max(64)
      .default(defaults.references)
      .describe("Tasks that a proposer is shown"),
    reward: z
      .enum(["paper", "binary"])
      .default(defaults.reward)
      .describe("A solver's: 1, -0.5 or -1; or 1 or 0"),
    thinking: z
      .enum(["optional", "prefilled"])
      .optional()
      .meta({ default: defaults.thinking })
      .describe("`prefilled` when the chat template has opened a thinking block"),
    max_prompt_chars: z.int().min(1000).max(PROMPT_CHARS.ceiling).default(PROMPT_CHARS.default),
    buffer: z.string().min(1).max(200).optional(),
    buffer_version: z
      .int()
      .min(0)
      .max(2 ** 31 - 1)
      .optional()
      .describe("The latest when absent"),
    draw: z
      .enum(DRAW_RULES)
      .optional()
      .meta({ default: defaults.draw })
      .describe("How a solver's task is drawn from a buffer"),
    slot: z.int().min(0).optional().describe("For max_new: the place in the batch; the seed when absent"),
    task_set: z.string().min(1).optional(),
    index: z.int().min(0).optional().describe("The row of the task set; drawn from the seed when absent"),
    task: taskFields.optional(),
  });
export type Options = z.infer<ReturnType<typeof optionsSchemaOf>>;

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
