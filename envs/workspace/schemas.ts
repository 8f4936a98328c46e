import { z } from "zod";
import type { Observation } from "../core/environment.js";
import { answerText } from "../core/validate.js";

export const optionsSchema = z.strictObject({
  split: z.enum(["train", "test"]).default("train").describe("The splits share no notes"),
  interface: z
    .enum(["text", "native_tools", "single_turn"])
    .default("text")
    .describe("How tools are called; in single_turn the prompt holds the notes and the reply is the summary"),
  max_steps: z
    .int()
    .min(1)
    .max(10_000)
    .default(12)
    .describe("After this many steps the summary is judged as it stands"),
});

/** The notes, as a record holds them. A bullet's subject is one word, so a fact's is too. */
export const taskSchema = z.strictObject({
  text: z.string(),
  facts: z.array(z.strictObject({ subject: z.string().regex(/^[a-z]{3,40}$/), figure: z.int() })).length(3),
  name: z.string(),
  place: z.string(),
  month: z.string(),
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
