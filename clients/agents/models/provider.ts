import type { ModelInfo, ModelReply, ModelRequest, OnText, Sampling } from "../model.js";

/** One vendor's protocol. `openModel` adds limits, retries and the hiding of keys around it. */
export interface Provider {
  readonly info: ModelInfo;
  /** What is wrong with the server, short of a failure. */
  readonly warnings?: readonly string[];
  chat(
    request: ModelRequest & { readonly max_tokens: number },
    signal: AbortSignal,
    onText?: OnText,
  ): Promise<ModelReply>;
  placement?(signal: AbortSignal): Promise<Placement>;
}

export type ProviderSettings = {
  readonly name: string;
  readonly url: string | undefined;
  readonly key: string | undefined;
  readonly sampling: Sampling & { readonly context: number };
  /** Whether `max_tokens` is only the default, which a provider may lower to fit the model. */
  readonly defaultLimit: boolean;
  /** Ends the checks that opening a model makes. */
  readonly signal: AbortSignal;
};

/** Where a model's weights lie. */
export type Placement =
  | { readonly kind: "gpu" | "cpu" | "unloaded" | "unreported" }
  | { readonly kind: "split"; readonly gpu_share: number };

export function describePlacement(placement: Placement): string {
  switch (placement.kind) {
    case "gpu":
      return "GPU";
    case "cpu":
      return "CPU";
    case "split":
      return `${Math.floor(placement.gpu_share * 100)}% GPU, the rest on the CPU`;
    case "unloaded":
      return "unknown hardware (the model is not loaded)";
    case "unreported":
      return "unknown hardware (the provider does not say GPU or CPU)";
  }
}
