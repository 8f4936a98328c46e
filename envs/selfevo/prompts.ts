import { LRUCache } from "lru-cache";
import { rating } from "../core/environment.js";
import type { Verdict } from "../graders/grader.js";
import { answerInstruction } from "../graders/instructions.js";
import type { Manifest, Offer } from "./manifest.js";
import { lengthLimit, remaining, retryCost, rounded, type State } from "./state.js";
import type { Toolbox } from "./toolbox.js";

/** What `prose` asks for, although its reader needs no mark. */
export const PROSE_INSTRUCTION = "Put the final answer in <answer></answer> tags.";

export const FREE_CALLS =
  '- modify_strategy(prompt_style: "direct" or "chain_of_thought", reasoning_depth: 1 to 5, use_tools: true or false)\n' +
  "- give_up()";

const CARE = [
  "",
  " Check the result once.",
  " Check each step.",
  " Check each step, and look for cases that you missed.",
  " Check each step, look for cases that you missed, and confirm the result by a second method.",
];

function lines(...parts: readonly string[]): string {
  return parts.filter(Boolean).join("\n");
}

/** All that one version says to a model. */
export class Prompts {
  readonly #manifest: Manifest;
  readonly #toolbox: Toolbox;
  /** Most episodes of a run share what they are offered, so its text is built and held once. */
  readonly #offers = new LRUCache<string, string>({ max: 256 });

  constructor(manifest: Manifest, toolbox: Toolbox) {
    this.#manifest = manifest;
    this.#toolbox = toolbox;
  }

  task(state: State): string {
    const { question } = state.task;
    const instructions = this.#howToAnswer(state) + this.#offerText(state);
    const { template } = state.options;
    if (template === undefined) return `${question}\n\n${instructions}`;
    // One pass, so that a question which itself holds "{instructions}" stays as it is.
    return template.replace(/\{(question|instructions)\}/g, (_, name) =>
      name === "question" ? question : instructions,
    );
  }

  strategy(before: State, after: State): string {
    const lead = `New strategy: ${this.#howToAnswer(after)}`;
    if (before.strategy.use_tools === after.strategy.use_tools) return lead;
    if (before.strategy.use_tools) return lines(lead, "Tools are now off.");
    const offer = this.#offer(after);
    return lines(lead, offer ? this.#manifest.wording.calls(offer) : "");
  }

  tool(state: State, output: string): string {
    return `${output}\nBudget left: ${remaining(state)}.`;
  }

  refusal(state: State, reason: string): string {
    return `${reason} ${markInstruction(state)}`;
  }

  verdict(state: State, verdict: Verdict, ended: boolean): string {
    // Rounded down, so that a score just short of solving does not read as 0.9.
    const result = `Score: ${Math.floor(verdict.score * 1000 + 1e-9) / 1000} (${rating(verdict.score)}). ${verdict.reason}`;
    const offer = ended ? undefined : this.#offer(state);
    return offer ? `${result}\n${this.#manifest.wording.retry(offer)} ${markInstruction(state)}` : result;
  }

  #howToAnswer(state: State): string {
    const { prompt_style, reasoning_depth } = state.strategy;
    const approach = this.#manifest.wording.approach[prompt_style] + CARE[reasoning_depth - 1];
    return `${approach} ${markInstruction(state)}${lengthInstruction(state)}`;
  }

  #offerText(state: State): string {
    const { options, strategy } = state;
    if (options.interface === "single_turn") return "";
    const tools = options.tools.map((tool) => (typeof tool === "string" ? tool : JSON.stringify(tool)));
    const key = `${options.interface} ${options.budget} ${options.max_submissions > 1} ${options.thinking_cost} ${strategy.use_tools} ${options.family} ${options.level === undefined} ${tools}`;
    let text = this.#offers.get(key);
    if (text === undefined) {
      const { terms, calls } = this.#manifest.wording;
      const offer = this.#offer(state) as Offer;
      const said = lines(terms(offer), calls(offer));
      text = said && `\n${said}`;
      this.#offers.set(key, text);
    }
    return text;
  }

  /** A single turn offers nothing. */
  #offer(state: State): Offer | undefined {
    const { interface: mode, budget, max_submissions, thinking_cost = 0 } = state.options;
    if (mode === "single_turn") return undefined;
    return {
      interface: mode,
      tools: this.#toolbox.offered(state),
      budget,
      left: remaining(state),
      retry: max_submissions > 1 ? rounded(retryCost(state, this.#manifest)) : undefined,
      thinkingCost: thinking_cost,
    };
  }
}

function markInstruction({ options: { answer_format = "prose" }, task }: State): string {
  return answer_format === "prose" ? PROSE_INSTRUCTION : answerInstruction(task.grader, answer_format);
}

function lengthInstruction(state: State): string {
  const { thinking_cost = 0 } = state.options;
  if (thinking_cost === 0) return "";
  const limit = Math.min(lengthLimit(state.strategy), Math.floor((1000 * remaining(state)) / thinking_cost));
  return ` Write at most ${limit} characters, your thinking included.`;
}
