import type { ModelInfo, ModelReply, ModelRequest, Sampling } from "../model.js";

/** One vendor's protocol. `openModel` adds limits, retries and the hiding of keys around it. */
export interface Provider {
  readonly info: ModelInfo;
  chat(request: ModelRequest & { readonly max_tokens: number }, signal: AbortSignal): Promise<ModelReply>;
  placement?(signal: AbortSignal): Promise<Placement>;
}

export type ProviderSettings = {
  readonly name: string;
  readonly url: string | undefined;
  readonly key: string | undefined;
  readonly sampling: Sampling & { readonly context: number };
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
