import type { Effort } from "./chat.js";

export type Strategy = {
  readonly prompt_style: "direct" | "chain_of_thought";
  /** 1 to 5. */
  readonly reasoning_depth: number;
  readonly use_tools: boolean;
};

export type Attempt = { readonly strategy: Strategy; readonly score: number };
export type Recommendation = { readonly strategy: Strategy; readonly reason: string };

const MAX_DEPTH = 5;

/** Chooses a strategy from the question and the scores so far. It avoids one that has already scored low. */
export function recommend(question: string, attempts: readonly Attempt[]): Recommendation {
  const last = attempts.at(-1);
  if (!last) return firstChoice(question);
  const { use_tools: tools } = last.strategy;
  const score = `The last answer scored ${last.score.toFixed(2)}`;
  const ladder = [
    deepen(last),
    ...[5, 4, 3].flatMap((other) => [
      reasoned(other, !tools, `${score}, so try again ${tools ? "without" : "with"} tools.`),
      reasoned(other, tools, `${score}, so try another depth.`),
    ]),
  ];
  const isNew = ({ strategy }: Recommendation): boolean =>
    !attempts.some((attempt) => sameStrategy(attempt.strategy, strategy));
  return ladder.find(isNew) ?? reasoned(MAX_DEPTH, !tools, `${score}, and every strategy has been tried.`);
}

export function deepen({ strategy, score }: Attempt): Recommendation {
  const depth = Math.min(MAX_DEPTH, strategy.reasoning_depth + (score >= 0.5 ? 1 : 2));
  return reasoned(
    depth,
    true,
    `The last answer scored ${score.toFixed(2)}, so reason more deeply and check with tools.`,
  );
}

function firstChoice(question: string): Recommendation {
  const numbers = question.match(/\d[\d,]*(?:\.\d+)?/g) ?? [];
  const words = question.split(/\s+/).length;
  const largeNumbers = numbers.some((number) => number.replace(/\D/g, "").length > 2);
  if (/\b(python|function|program|code)\b/i.test(question)) {
    return reasoned(4, true, "The task is about code, which can be run before it is sent.");
  }
  if (numbers.length < 2) {
    return reasoned(3, true, "The task gives few figures, so its facts may have to be looked up.");
  }
  if (words <= 25 && numbers.length === 2) {
    const strategy: Strategy = { prompt_style: "direct", reasoning_depth: 1, use_tools: largeNumbers };
    return { strategy, reason: `The task is one short step${largeNumbers ? " with large numbers" : ""}.` };
  }
  const depth = words > 80 || numbers.length > 8 ? 4 : 3;
  return largeNumbers || numbers.length > 2
    ? reasoned(depth, true, "The task takes several steps of arithmetic.")
    : reasoned(depth, false, "The task takes several steps, but little arithmetic.");
}

function reasoned(reasoning_depth: number, use_tools: boolean, reason: string): Recommendation {
  return { strategy: { prompt_style: "chain_of_thought", reasoning_depth, use_tools }, reason };
}

export function sameStrategy(a: Strategy, b: Strategy): boolean {
  return (
    a.prompt_style === b.prompt_style &&
    a.reasoning_depth === b.reasoning_depth &&
    a.use_tools === b.use_tools
  );
}

/** What a strategy changes in the model call. Depth 1 gets half of the token limit, and depth 5 all of it. */
export function effortOf(strategy: Strategy, tokenLimit: number): Effort {
  return {
    maxTokens: Math.ceil((tokenLimit * (strategy.reasoning_depth + 3)) / (MAX_DEPTH + 3)),
    think: strategy.prompt_style === "chain_of_thought",
    useTools: strategy.use_tools,
  };
}
