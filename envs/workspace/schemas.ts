import { z } from "zod";
import type { Observation } from "../core/environment.js";
import { answerText } from "../core/validate.js";

export const optionsSchema = z.strictObject({
  split: z.enum(["train", "test"]).default("train"),
  interface: z.enum(["text", "native_tools", "single_turn"]).default("text"),
  max_steps: z.int().min(1).max(10_000).default(12),
});

export const actionSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("use_tool"), tool: z.string(), input: z.unknown().optional() }),
  z.strictObject({
    type: z.literal("submit"),
    answer: answerText.optional().describe("The summary, in single_turn; elsewhere only the file counts"),
  }),
]);

export const observationSchema = z.strictObject({
  prompt: z.string(),
  tools: z
    .array(z.record(z.string(), z.unknown()))
    .optional()
    .describe("Function definitions, for native_tools"),
  tool_output: z.string().optional().describe("After a tool call"),
  rules_lost: z.array(z.string()).optional().describe("At the end"),
}) as z.ZodType<Observation>;

export type Options = z.output<typeof optionsSchema>;
export type Action = z.output<typeof actionSchema>;
export type Interface = Options["interface"];
