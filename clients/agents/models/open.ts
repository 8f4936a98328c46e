import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseEnv } from "node:util";
import { messageOf } from "../../../envs/core/errors.js";
import { type Model, ModelError } from "../model.js";
import type { Placement } from "./provider.js";

export const DEFAULT_MODEL = "qwen3:8b";
export const DEFAULT_MAX_TOKENS = 4096;
export const DEFAULT_CONTEXT = 16_384;
export const DEFAULT_TIMEOUT_SECONDS = 1800;

const CHECK_SECONDS = 30;
const RETRY_DELAYS_MS = [500, 2000, 6000];
/** Servers keep 32 bits of a seed, and Ollama reads 2^32 - 1 as "random". */
const SEED_RANGE = 2 ** 31 - 1;

const PROVIDERS = {
  ollama: { load: () => import("./ollama.js"), url: "OLLAMA_HOST", key: undefined },
  openai: { load: () => import("./openai.js"), url: "OPENAI_BASE_URL", key: "OPENAI_API_KEY" },
  anthropic: { load: () => import("./anthropic.js"), url: "ANTHROPIC_BASE_URL", key: "ANTHROPIC_API_KEY" },
} as const;

export type ModelSettings = {
  /** An Ollama model's name, `openai:NAME` or `anthropic:NAME`. */
  readonly model?: string;
  readonly url?: string;
  readonly temperature?: number;
  readonly maxTokens?: number;
  /** Ollama's context window, in tokens. */
  readonly context?: number;
  /** For one completion, with its wait in the server's queue. */
  readonly timeoutSeconds?: number;
  /** The wait before each retry of a call that can succeed later. */
  readonly retryDelaysMs?: readonly number[];
  /** Where keys and addresses are looked up. By default the environment, then `.env`. */
  readonly variables?: Readonly<Record<string, string | undefined>>;
};

export interface ConnectedModel extends Model {
  placement(): Promise<Placement>;
}

/** Checks that a model can be reached, and connects to it. Throws a `ModelError` that names the fix. */
export async function openModel(settings: ModelSettings = {}): Promise<ConnectedModel> {
  const {
    model = DEFAULT_MODEL,
    maxTokens = DEFAULT_MAX_TOKENS,
    temperature,
    context = DEFAULT_CONTEXT,
  } = settings;
  const { timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, retryDelaysMs = RETRY_DELAYS_MS } = settings;
  const [, prefix = "ollama", name = ""] = /^(?:(ollama|openai|anthropic):)?(.*)$/s.exec(model) ?? [];
  if (!name) throw new ModelError("missing", `Name a model, such as ${DEFAULT_MODEL} or openai:NAME.`);
  const source = PROVIDERS[prefix as keyof typeof PROVIDERS];
  const variables = settings.variables ?? readVariables();
  const key = (source.key && variables[source.key]?.trim()) || undefined;
  const url = settings.url || variables[source.url] || undefined;

  /** Runs one call under a time limit. Servers quote a bad key in their errors, so it is cut out. */
  async function limited<T>(
    seconds: number,
    fix: string,
    call: (signal: AbortSignal) => Promise<T>,
    outer?: AbortSignal,
  ): Promise<T> {
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    const timer = setTimeout(abort, Math.min(seconds * 1000, 2 ** 31 - 1));
    outer?.addEventListener("abort", abort);
    try {
      outer?.throwIfAborted();
      return await call(controller.signal);
    } catch (error) {
      outer?.throwIfAborted();
      if (controller.signal.aborted) {
        throw new ModelError("timeout", `${model} gave no reply in ${seconds} s. ${fix}`);
      }
      const message = key ? messageOf(error).replaceAll(key, "[key]") : messageOf(error);
      throw new ModelError(error instanceof ModelError ? error.kind : "refused", shorten(message));
    } finally {
      clearTimeout(timer);
      outer?.removeEventListener("abort", abort);
    }
  }

  const { open } = await source.load();
  const sampling = { max_tokens: maxTokens, temperature, context };
  const provider = await limited(CHECK_SECONDS, `Check --model-url or ${source.url}.`, (signal) =>
    open({ name, url, key, sampling, signal }),
  );

  return {
    info: provider.info,

    async chat(request, signal) {
      const bounded = {
        ...request,
        tools: request.tools?.length ? request.tools : undefined,
        max_tokens: Math.min(request.max_tokens ?? maxTokens, maxTokens),
        seed: request.seed === undefined ? undefined : request.seed % SEED_RANGE,
      };
      if (bounded.tools && !provider.info.tools) {
        throw new ModelError("refused", `${model} takes no tool definitions. Use the text interface.`);
      }
      const fix = "Raise --model-timeout, or lower --concurrency.";
      for (let retries = 0; ; retries++) {
        try {
          return await limited(timeoutSeconds, fix, (limit) => provider.chat(bounded, limit), signal);
        } catch (error) {
          const delay = retryDelaysMs[retries];
          if (!(error instanceof ModelError && error.retryable) || delay === undefined) throw error;
          await sleep(delay, undefined, { signal });
        }
      }
    },

    placement: () =>
      limited(
        CHECK_SECONDS,
        "",
        async (signal) => (await provider.placement?.(signal)) ?? { kind: "unreported" },
      ),
  };
}

/** Keeps the start, which names the cause, and the end, which names the fix. */
function shorten(message: string): string {
  return message.length > 800 ? `${message.slice(0, 500)} … ${message.slice(-200)}` : message;
}

function readVariables(): Record<string, string | undefined> {
  try {
    return { ...parseEnv(readFileSync(".env", "utf8").replace(/^\uFEFF/, "")), ...process.env };
  } catch (error) {
    // A Python virtual environment is often a folder named .env.
    if (["ENOENT", "EISDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return process.env;
    throw error;
  }
}
