import { z } from "zod";
import type { Environment } from "../../envs/core/environment.js";

/** A user's own one-step environment: double the number in the prompt. */
export const doubling: Environment = {
  name: "doubling",
  version: 1,
  schemas: {
    options: z.strictObject({
      split: z.enum(["train", "test"]).default("train"),
      difficulty: z.enum(["easy", "hard"]).default("easy"),
    }),
    action: z.strictObject({ type: z.literal("pass") }),
    observation: z.object({ prompt: z.string() }),
  },
  reset(random) {
    const number = random.int(1, 1e9);
    return { state: number, observation: { prompt: `Double ${number}` } };
  },
  step(state: number, action: { text?: string }) {
    const score = Number(action.text === String(state * 2));
    const prompt = score ? "Right." : "Rule lost: the number is not doubled.";
    return { state, observation: { prompt }, rewardParts: { accuracy: score }, score, terminated: true };
  },
};

export const doubled = (prompt: string) => String(Number(prompt.split(" ")[1]) * 2);
