import { type ChatRequest, type Fetch, Ollama, type Message as OllamaMessage, type Tool } from "ollama";
import type { RequestInit } from "undici";
import { messageOf } from "../../../envs/core/errors.js";
import { type Message, ModelError, type ToolCall } from "../model.js";
import { Endpoint } from "./endpoint.js";
import { ollamaUrl } from "./ollama-host.js";
import type { Provider, ProviderSettings } from "./provider.js";

export async function open({ name, url, sampling, signal }: ProviderSettings): Promise<Provider> {
  const endpoint = new Endpoint(ollamaUrl(url), undefined, {
    unreachable: "Start it with `ollama serve`, or name its address in OLLAMA_HOST or --model-url.",
    missing: `Fetch the model with \`ollama pull ${name}\`; \`ollama list\` shows the ones you have.`,
    busy: "Lower --concurrency, or raise OLLAMA_MAX_QUEUE.",
    context: "Raise --context, or lower --max-tokens.",
    crashed: "Ollama's log says why.",
  });

  // The package cannot abort one call that has not begun to stream, so each call gets a client whose fetch can.
  async function call<T>(signal: AbortSignal, use: (client: Ollama) => Promise<T>): Promise<T> {
    const fetch: Fetch = (to, init) => endpoint.fetch(String(to), { ...(init as RequestInit), signal });
    try {
      return await use(new Ollama({ host: endpoint.url, fetch }));
    } catch (error) {
      throw error instanceof ModelError ? error : endpoint.failure("crashed", messageOf(error));
    }
  }

  const isThisModel = (listed: { name: string }): boolean =>
    [name, `${name}:latest`].some((spelling) => spelling.toLowerCase() === listed.name.toLowerCase());

  const shown = await call(signal, (client) => client.show({ model: name }));
  const digest = await call(signal, async (client) => (await client.list()).models.find(isThisModel)?.digest);
  const tools = shown.capabilities?.includes("tools") ?? false;
  const thinking = shown.capabilities?.includes("thinking") ?? false;
  const trained = Object.entries(shown.model_info ?? {}).find(([key]) =>
    key.endsWith(".context_length"),
  )?.[1];
  const context = Math.min(sampling.context, Number(trained) || Infinity);

  return {
    info: {
      provider: "ollama",
      name,
      digest: digest ?? "",
      tools,
      thinking,
      sampling: { ...sampling, context },
    },

    chat: (request, signal) =>
      call(signal, async (client) => {
        const body: ChatRequest & { stream: true; truncate: boolean; shift: boolean } = {
          model: name,
          messages: request.messages.map(toOllama),
          tools: request.tools as Tool[] | undefined,
          think: thinking ? request.think : undefined,
          options: {
            num_ctx: context,
            num_predict: request.max_tokens,
            temperature: sampling.temperature,
            seed: request.seed,
          },
          stream: true,
          // Otherwise a full context silently loses its oldest message, which is the task.
          truncate: false,
          shift: false,
        };
        const message = {
          role: "assistant" as const,
          content: "",
          thinking: "",
          tool_calls: [] as ToolCall[],
        };
        const ending = { cut_off: false, prompt_tokens: 0, completion_tokens: 0 };
        for await (const part of await client.chat(body)) {
          message.content += part.message.content ?? "";
          message.thinking += part.message.thinking ?? "";
          for (const { function: called } of part.message.tool_calls ?? []) {
            const id = `call_${request.messages.length}_${message.tool_calls.length}`;
            message.tool_calls.push({ id, name: called.name, input: called.arguments });
          }
          ending.cut_off = part.done_reason === "length";
          ending.prompt_tokens = part.prompt_eval_count ?? 0;
          ending.completion_tokens = part.eval_count ?? 0;
        }
        return { message, ...ending };
      }),

    placement: (signal) =>
      call(signal, async (client) => {
        const loaded = (await client.ps()).models.find(isThisModel);
        if (!loaded) return { kind: "unloaded" };
        if (!loaded.size_vram) return { kind: "cpu" };
        if (loaded.size_vram >= loaded.size) return { kind: "gpu" };
        return { kind: "split", gpu_share: loaded.size_vram / loaded.size };
      }),
  };
}

function toOllama(message: Message): OllamaMessage {
  const { role, content } = message;
  if (role === "tool") return { role, content, tool_name: message.tool_name };
  if (role !== "assistant") return { role, content };
  const tool_calls = message.tool_calls?.map((call) => ({
    function: { name: call.name, arguments: call.input as object },
  }));
  return { role, content, thinking: message.thinking, tool_calls };
}
