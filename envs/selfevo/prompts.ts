import { LRUCache } from "lru-cache";
import { rating } from "../core/environment.js";
import type { Verdict } from "../graders/grader.js";
import type { ToolRegistry } from "../tools/registry.js";
import { CALL_FORMAT, describeCalls } from "../tools/tool-call.js";
import type { Manifest } from "./manifest.js";
import type { Strategy } from "./schemas.js";
import { offeredTools, remaining, retryCost, rounded, type State } from "./state.js";

const FREE_CALLS =
  '- modify_strategy(prompt_style: "direct" or "chain_of_thought", reasoning_depth: 1 to 5, use_tools: true or false)\n' +
  "- give_up()";

const CARE = [
  "",
  " Check the result once.",
  " Check each step.",
  " Check each step, and look for cases that you missed.",
  " Check each step, look for cases that you missed, and confirm the result by a second method.",
];

/** All that one version says to a model. */
export class Prompts {
  readonly #manifest: Manifest;
  readonly #tools: ToolRegistry;
  readonly #format: string;
  /** Most episodes of a run share their instructions, so they are built and held once. */
  readonly #instructions = new LRUCache<string, string>({ max: 256 });

  constructor(manifest: Manifest, tools: ToolRegistry) {
    this.#manifest = manifest;
    this.#tools = tools;
    this.#format = manifest.wording.answerFormat;
  }

  task(state: State): string {
    const { options } = state;
    const key = `${options.interface} ${options.budget} ${options.max_submissions > 1} ${options.tools}`;
    let text = this.#instructions.get(key);
    if (text === undefined) {
      text = `\n\n${this.#approach(state.strategy)} ${this.#format}${this.#terms(state)}${this.#toolGuide(state)}`;
      this.#instructions.set(key, text);
    }
    return state.task.question + text;
  }

  strategy(before: State, after: State): string {
    const was = before.strategy.use_tools;
    const tools =
      was === after.strategy.use_tools ? "" : was ? "\nTools are now off." : this.#toolGuide(after);
    return `New strategy: ${this.#approach(after.strategy)} ${this.#format}${tools}`;
  }

  tool(state: State, output: string): string {
    return `${output}\nBudget left: ${remaining(state)}.`;
  }

  refusal(reason: string): string {
    return `${reason} ${this.#format}`;
  }

  verdict(state: State, verdict: Verdict, ended: boolean): string {
    // Rounded down, so that a score just short of solving does not read as 0.9.
    const result = `Score: ${Math.floor(verdict.score * 1000 + 1e-9) / 1000} (${rating(verdict.score)}). ${verdict.reason}`;
    if (ended) return result;
    return `${result}\nBudget left: ${remaining(state)}. A retry costs ${this.#retryPrice(state)}. ${this.#format}`;
  }

  #approach({ prompt_style, reasoning_depth }: Strategy): string {
    return this.#manifest.wording.approach[prompt_style] + CARE[reasoning_depth - 1];
  }

  #toolGuide(state: State): string {
    const tools = offeredTools(state).map((name) => this.#tools.named(name));
    switch (state.options.interface) {
      case "single_turn":
        return "";
      case "native_tools":
        return tools.length > 0 ? "\nYou may call tools first; each call is paid from the budget." : "";
      case "text":
        return `\n${tools.length > 0 ? describeCalls(tools) : `Other replies: ${CALL_FORMAT}`}\n${FREE_CALLS}`;
    }
  }

  #terms(state: State): string {
    const { options } = state;
    if (options.interface === "single_turn") return "";
    const retries =
      options.max_submissions > 1
        ? `A retry after a wrong answer costs ${this.#retryPrice(state)}.`
        : "You may answer only once.";
    return `\nBudget: ${options.budget}. ${retries}`;
  }

  #retryPrice(state: State): number {
    return rounded(retryCost(state, this.#manifest));
  }
}
