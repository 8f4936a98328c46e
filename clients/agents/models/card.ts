export type CardSampling = {
  readonly temperature?: number;
  readonly top_p?: number;
  readonly top_k?: number;
};

/** Qwen3's own sizes, such as `qwen3:8b` and `Qwen/Qwen3-8B`. Qwen3-Coder and later lines have other cards. */
const QWEN3 = /(^|\/)qwen3(:|-\d|$)/i;

/** The sampling that a model's card advises. Qwen3's differs with thinking, and a server has one default. */
export function cardSampling(name: string, think: boolean): CardSampling {
  if (!QWEN3.test(name)) return {};
  return think ? { temperature: 0.6, top_p: 0.95, top_k: 20 } : { temperature: 0.7, top_p: 0.8, top_k: 20 };
}
