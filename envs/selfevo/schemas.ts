import { z } from "zod";
import type { Observation } from "../core/environment.js";
import type { JsonObject } from "../core/json.js";
import { answerText } from "../core/validate.js";
import { graderSchema } from "../graders/grader.js";
import { DIFFICULTIES, TASK_TYPES } from "./family.js";
import { weightsSchema } from "./reward.js";
import { FIXED_TASKS } from "./sources/fixed-tasks.js";

export const taskSchema = z.strictObject({
  question: z.string().regex(/\S/, "the question is empty"),
  expected: answerText.optional(),
  task_type: z.enum(TASK_TYPES).optional(),
  output_type: z.enum(["number", "string"]).optional(),
  tolerance: z.number().nonnegative().optional(),
  grader: graderSchema.optional(),
  row: (z.record(z.string(), z.unknown()) as z.ZodType<JsonObject>)
    .optional()
    .describe("Extra columns, which graders get and the model never sees"),
});

export const optionsSchemaOf = (defaults: { readonly max_submissions: number }, tools: readonly string[]) =>
  z.strictObject({
    difficulty: z.enum(DIFFICULTIES).optional(),
    family: z.string().optional(),
    split: z.enum(["train", "test"]).default("train"),
    task_id: z.enum(FIXED_TASKS.map((task) => task.id)).optional(),
    task_set: z.string().optional(),
    index: z.int().nonnegative().optional(),
    task: taskSchema.optional(),
    interface: z.enum(["text", "native_tools", "single_turn"]).default("text"),
    budget: z.number().min(0.001).max(1e6).optional(),
    max_steps: z.int().min(1).max(10_000).default(32),
    max_submissions: z.int().min(1).max(10_000).default(defaults.max_submissions),
    tools: z.array(z.enum(tools)).optional(),
    documents: z
      .boolean()
      .optional()
      .describe("Whether search covers the server's documents; by default it does"),
    reward: z.enum(["shaped", "outcome"]).default("shaped"),
    reward_weights: weightsSchema.optional(),
  });

export const strategyChangeSchema = z.strictObject({
  prompt_style: z.enum(["direct", "chain_of_thought"]).optional(),
  reasoning_depth: z.int().min(1).max(5).optional(),
  use_tools: z.boolean().optional(),
});

export const actionSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("modify_strategy"), strategy: strategyChangeSchema }),
  z.strictObject({ type: z.literal("use_tool"), tool: z.string(), input: z.unknown().optional() }),
  z.strictObject({ type: z.literal("submit"), answer: answerText }),
  z.strictObject({ type: z.literal("give_up") }),
]);

export const observationSchema = z.strictObject({
  prompt: z.string(),
  budget_remaining: z.number().nonnegative(),
  question: z.string().optional().describe("At reset"),
  tools: z
    .array(z.record(z.string(), z.unknown()))
    .optional()
    .describe("Function definitions, for native_tools"),
  tool_output: z.string().optional().describe("After a tool call"),
  submission_score: z.number().min(0).max(1).optional().describe("After a submission"),
}) as z.ZodType<Observation>;

export type CustomTask = z.output<typeof taskSchema>;
export type Options = z.output<ReturnType<typeof optionsSchemaOf>>;
export type Action = z.output<typeof actionSchema>;
export type Strategy = Required<z.output<typeof strategyChangeSchema>>;
