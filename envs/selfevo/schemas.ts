import { z } from "zod";
import type { Observation } from "../core/environment.js";
import { isJsonObject, type JsonObject } from "../core/json.js";
import { answerText } from "../core/validate.js";
import { ANSWER_FORMATS } from "../graders/answers/marks.js";
import { LETTERS } from "../graders/choice.js";
import { graderSchema } from "../graders/grader.js";
import { callerToolSchema } from "../tools/caller-tools.js";
import { DIFFICULTIES, TASK_TYPES } from "./family.js";
import type { Defaults } from "./manifest.js";
import { weightsSchema } from "./play/reward.js";
import { FIXED_TASKS } from "./sources/fixed-tasks.js";

const messageSchema = z.strictObject({ role: z.string().min(1).max(100), content: z.string() });

export const taskSchema = z.strictObject({
  question: z.string().regex(/\S/, "the question is empty"),
  messages: z.array(messageSchema).max(1000).optional().describe("The chat before the question"),
  choices: z.array(answerText).min(2).max(LETTERS.length).optional(),
  expected: answerText.optional(),
  task_type: z.enum(TASK_TYPES).optional(),
  output_type: z.enum(["number", "string"]).optional(),
  tolerance: z.number().nonnegative().optional(),
  grader: graderSchema.optional(),
  row: (z.record(z.string(), z.unknown()) as z.ZodType<JsonObject>)
    .optional()
    .describe("Extra columns, which graders get and the model never sees"),
});

/** A JSON number that names a choice is its index. It becomes the letter before numbers are turned into text. */
export function withChoiceLetters(task: unknown): unknown {
  if (!isJsonObject(task) || !Array.isArray(task.choices)) return task;
  const letters = LETTERS.slice(0, task.choices.length);
  const lettered = (holder: JsonObject): JsonObject =>
    typeof holder.expected === "number" && letters[holder.expected]
      ? { ...holder, expected: letters[holder.expected] }
      : holder;
  const { grader } = task;
  if (!isJsonObject(grader)) return lettered(task);
  return grader.type === "choice" ? { ...lettered(task), grader: lettered(grader) } : task;
}

export const strategyChangeSchema = z.strictObject({
  prompt_style: z.enum(["direct", "chain_of_thought"]).optional(),
  reasoning_depth: z.int().min(1).max(5).optional(),
  use_tools: z.boolean().optional(),
});

export const DEFAULT_MAX_STEPS = 32;

/** Defaults that depend on the version or the task are only shown here. A reset fills them in. */
export const optionsSchemaOf = (defaults: Defaults, tools: readonly string[]) =>
  z.strictObject({
    difficulty: z.enum(DIFFICULTIES).optional(),
    family: z.string().optional(),
    level: z.int().nonnegative().optional().describe("Of a generated task, from 0"),
    split: z.enum(["train", "test"]).optional().meta({ default: defaults.split }),
    test_share: z.number().gt(0).lt(1).optional().describe("The share of a task set's rows that is `test`"),
    task_id: z.enum(FIXED_TASKS.map((task) => task.id)).optional(),
    task_set: z.string().optional(),
    index: z.int().nonnegative().optional(),
    task: z.preprocess(withChoiceLetters, taskSchema).optional(),
    interface: z.enum(["text", "native_tools", "single_turn"]).default("text"),
    answer_format: z.enum(ANSWER_FORMATS).optional().meta({ default: defaults.answer_format }),
    thinking: z.enum(["optional", "prefilled"]).optional().meta({ default: defaults.thinking }),
    template: z.string().includes("{question}", "a template must hold {question}").optional(),
    system: z.string().optional(),
    strategy: strategyChangeSchema.optional(),
    budget: z.number().min(0.001).max(1e6).optional(),
    thinking_cost: z
      .number()
      .min(0)
      .max(1e6)
      .optional()
      .describe("For each 1,000 characters of a completion"),
    max_steps: z.int().min(1).max(10_000).optional().meta({ default: DEFAULT_MAX_STEPS }),
    max_submissions: z.int().min(1).max(10_000).optional().meta({ default: defaults.max_submissions }),
    tools: z
      .array(
        z.union([z.enum(tools), callerToolSchema], {
          error: `expected one of ${tools.join(", ")}, or a tool of your own as {name, description, cost, parameters}`,
        }),
      )
      .max(200)
      .optional(),
    documents: z
      .boolean()
      .optional()
      .describe("Whether search covers the server's documents; by default it does"),
    reward: z.enum(["shaped", "outcome"]).default("shaped"),
    partial_credit: z.boolean().optional().describe("Whether a score under 0.9 is paid"),
    reward_weights: weightsSchema.optional(),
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
  messages: z.array(messageSchema).optional().describe("At reset: the whole chat, ending with the prompt"),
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
export type Message = z.output<typeof messageSchema>;
