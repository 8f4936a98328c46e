import { z } from "zod";
import { messageOf } from "../../../envs/core/errors.js";
import type { Json, JsonObject } from "../../../envs/core/json.js";
import { type Message, ModelError } from "../model.js";
import { Endpoint } from "./endpoint.js";
import type { Provider, ProviderSettings } from "./provider.js";

const modelList = z.object({ data: z.array(z.object({ id: z.string() })) });

const choice = z.object({
  finish_reason: z.string().nullish(),
  message: z.object({
    content: z.string().nullish(),
    reasoning: z.string().nullish(),
    reasoning_content: z.string().nullish(),
    tool_calls: z
      .array(z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) }))
      .nullish(),
  }),
});

const completion = z.object({
  choices: z.tuple([choice], choice),
  usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }).nullish(),
});

export async function open({ name, url, key, sampling, signal }: ProviderSettings): Promise<Provider> {
  if (!url) {
    throw new ModelError(
      "refused",
      "An openai: model needs an address in --model-url or OPENAI_BASE_URL, such as http://127.0.0.1:8000/v1.",
    );
  }
  const endpoint = new Endpoint(url, key, {
    unreachable: "Start it, or correct --model-url or OPENAI_BASE_URL.",
    missing: "Check the model's name, and that the address ends in /v1.",
    denied: "Set OPENAI_API_KEY in the environment or in .env.",
    refused: "If the server takes no tool definitions, pass --interface text.",
    busy: "Lower --concurrency.",
    context: "Lower --max-tokens, or serve the model with a longer context.",
  });

  async function call<T>(path: string, schema: z.ZodType<T>, signal: AbortSignal, body?: object): Promise<T> {
    const init = body && { method: "POST", body: JSON.stringify(body) };
    const response = await endpoint.fetch(endpoint.url + path, { ...init, signal });
    const parsed = schema.safeParse(
      await response.json().catch((error) => Promise.reject(endpoint.failure("crashed", messageOf(error)))),
    );
    if (parsed.success) return parsed.data;
    throw endpoint.failure("crashed", `its reply to ${path} is not in OpenAI's format`);
  }

  const served = (await call("/models", modelList, signal)).data.map((model) => model.id);
  if (!served.includes(name) && !served.includes(`${name}:latest`)) {
    throw endpoint.failure("missing", `it has no model ${name}; it serves ${served.slice(0, 20).join(", ")}`);
  }
  // OpenAI's own service has dropped max_tokens, and several compatible servers know only that.
  const limitField = new URL(url).hostname === "api.openai.com" ? "max_completion_tokens" : "max_tokens";
  const { max_tokens, temperature } = sampling;

  return {
    info: {
      provider: "openai",
      name,
      digest: "",
      tools: true,
      thinking: false,
      sampling: { max_tokens, temperature },
    },

    async chat(request, signal) {
      const { choices, usage } = await call("/chat/completions", completion, signal, {
        model: name,
        messages: request.messages.map(toOpenAi),
        tools: request.tools,
        [limitField]: request.max_tokens,
        temperature,
        seed: request.seed,
      });
      const [{ message, finish_reason }] = choices;
      return {
        message: {
          role: "assistant",
          content: message.content ?? "",
          thinking: message.reasoning ?? message.reasoning_content ?? "",
          tool_calls: message.tool_calls?.map(({ id, function: called }) => ({
            id,
            name: called.name,
            input: readArguments(called.arguments),
          })),
        },
        cut_off: finish_reason === "length",
        prompt_tokens: usage?.prompt_tokens ?? 0,
        completion_tokens: usage?.completion_tokens ?? 0,
      };
    },
  };
}

/** Broken JSON is the model's own mistake, so it goes on to the environment as text. */
function readArguments(text: string): Json {
  try {
    return JSON.parse(text || "{}") as Json;
  } catch {
    return text;
  }
}

function toOpenAi(message: Message): JsonObject {
  const { role, content } = message;
  if (role === "tool") return { role, content, tool_call_id: message.call_id };
  if (role !== "assistant" || !message.tool_calls?.length) return { role, content };
  const tool_calls = message.tool_calls.map(({ id, name, input }) => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  return { role, content, tool_calls };
}
