import { z } from "zod";
import type { ModelRequest } from "./model.js";

/** Checks a request that comes from outside, as a relay must. It lies apart so that the page needs no zod. */
export const modelRequestSchema: z.ZodType<ModelRequest> = z.strictObject({
  messages: z
    .array(
      z.discriminatedUnion("role", [
        z.strictObject({ role: z.enum(["system", "user"]), content: z.string() }),
        z.strictObject({
          role: z.literal("assistant"),
          content: z.string(),
          thinking: z.string().optional(),
          tool_calls: z
            .array(z.strictObject({ id: z.string(), name: z.string(), input: z.json() }))
            .optional(),
          opaque: z.array(z.json()).optional(),
        }),
        z.strictObject({
          role: z.literal("tool"),
          content: z.string(),
          tool_name: z.string(),
          call_id: z.string(),
        }),
      ]),
    )
    .min(1),
  tools: z
    .array(
      z.object({
        type: z.literal("function"),
        function: z.object({
          name: z.string(),
          description: z.string().optional(),
          parameters: z.record(z.string(), z.json()),
        }),
      }),
    )
    .optional(),
  one_call: z.boolean().optional(),
  max_tokens: z.int().positive().optional(),
  seed: z.int().nonnegative().optional(),
  think: z.boolean().optional(),
});
