import { z } from "zod";
import type { JsonObject } from "../../../envs/core/json.js";
import { ModelError, type Sampling, THINK_LEVELS } from "../model.js";
import type { Endpoint } from "./endpoint.js";

type Thinking = Pick<Sampling, "think" | "think_level">;

const tokenized = z.object({ tokens: z.array(z.number()) });

/** Most chat templates read `enable_thinking`, and DeepSeek's reads `thinking`. */
export function templateSettings({ think, think_level }: Thinking): JsonObject | undefined {
  if (think_level) return { reasoning_effort: think_level };
  return think === undefined ? undefined : { enable_thinking: think, thinking: think };
}

/** Refuses a setting that the chat template ignores, which a record would state. vLLM shows what it renders. */
export async function checkThinking(
  endpoint: Endpoint,
  model: string,
  { think, think_level }: Thinking,
  signal: AbortSignal,
): Promise<void> {
  if (think === undefined) return;
  const settings = think_level
    ? THINK_LEVELS.map((level) => ({ think_level: level }))
    : [{ think: true }, { think: false }];
  const prompts = await Promise.all(
    settings.map(async (each) => {
      const messages = [{ role: "user", content: "?" }];
      const body = JSON.stringify({ model, messages, chat_template_kwargs: templateSettings(each) });
      // A proxy may not pass this path on, and then nothing is known.
      const reply = await endpoint
        .fetch(`${endpoint.url.replace(/\/v1$/, "")}/tokenize`, { method: "POST", body, signal })
        .then((response) => response.json())
        .catch(() => undefined);
      return tokenized.safeParse(reply).data?.tokens.join();
    }),
  );
  if (prompts[0] !== undefined && new Set(prompts).size === 1) {
    const [asked, other] = think_level ? ["a level", "on or off"] : ["on and off", "low, medium or high"];
    const fix = `Leave --think out, or try ${other}.`;
    throw new ModelError("refused", `The chat template of ${model} ignores ${asked} in --think. ${fix}`);
  }
}
