import { LRUCache } from "lru-cache";
import { rating } from "../core/environment.js";
import type { Verdict } from "../graders/grader.js";
import { answerInstruction, isWhole, runsCode } from "../graders/instructions.js";
import { HOW_TO_FENCE } from "../tools/code-fence.js";
import { PYTHON } from "../tools/executors/python.js";
import type { RegisteredTool } from "../tools/registry.js";
import { CALL_FORMAT, describeCalls } from "../tools/tool-call.js";
import { DEFAULT_DEPTH } from "./defaults.js";
import { lengthLimit, remaining, retryCost, rounded, type State, type Task } from "./state.js";
import type { Toolbox } from "./toolbox.js";

const APPROACH = { direct: "Answer directly.", chain_of_thought: "Reason step by step." };

const MODIFY_STRATEGY =
  '- modify_strategy(prompt_style: "direct" or "chain_of_thought", reasoning_depth: 1 to 5, use_tools: true or false)';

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

/** All that selfevo says to a model. */
export class Prompts {
  readonly #toolbox: Toolbox;
  /** Most episodes of a run share what they are offered, so its text is built and held once. */
  readonly #offers = new LRUCache<string, string>({ max: 256 });

  constructor(toolbox: Toolbox) {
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
    return lines(lead, howToCall(after, this.#toolbox.offered(after)));
  }

  tool(state: State, output: string): string {
    return this.#hasPrices(state) ? `${output}\nBudget left: ${remaining(state)}.` : output;
  }

  /** Where Python is free, its result comes alone. */
  fence(state: State, result: string, cost: number): string {
    return cost > 0 ? this.tool(state, result) : result;
  }

  refusal(state: State, reason: string): string {
    return `${reason} ${markInstruction(state)}`;
  }

  verdict(state: State, verdict: Verdict, ended: boolean): string {
    // Rounded down, so that a score just short of solving does not read as 0.9.
    const result = `Score: ${Math.floor(verdict.score * 1000 + 1e-9) / 1000} (${rating(verdict.score)}). ${verdict.reason}`;
    if (ended) return result;
    const retry = this.#hasPrices(state)
      ? `Budget left: ${remaining(state)}. Another try ${priced(retryCost(state))}.`
      : "Another try is free.";
    return `${result}\n${retry} ${markInstruction(state)}`;
  }

  #hasPrices(state: State): boolean {
    return (
      chargesRetry(state) ||
      state.options.thinking_cost > 0 ||
      this.#toolbox.offered(state).some(({ cost }) => cost > 0)
    );
  }

  #howToAnswer(state: State): string {
    if (isWhole(state.task.grader, state.options.answer_format))
      return markInstruction(state) + lengthInstruction(state);
    const { prompt_style, reasoning_depth = DEFAULT_DEPTH } = state.strategy;
    const approach = APPROACH[prompt_style] + CARE[reasoning_depth - 1];
    const { told, asks_for_mark } = state.task;
    const answer = markInstruction(state, asks_for_mark);
    return [approach, answer, told].filter(Boolean).join(" ") + lengthInstruction(state);
  }

  #offerText(state: State): string {
    const { options, strategy } = state;
    if (options.interface === "single_turn" && options.thinking_cost === 0) return "";
    const tools = options.tools.map((tool) => (typeof tool === "string" ? tool : JSON.stringify(tool)));
    const key = `${options.interface} ${options.budget} ${options.max_submissions > 1} ${options.thinking_cost} ${strategy.use_tools} ${options.thinking_unit} ${options.prices && JSON.stringify(options.prices)} ${options.family} ${tools} ${options.libraries}`;
    let text = this.#offers.get(key);
    if (text === undefined) {
      const offered = this.#toolbox.offered(state);
      const said = lines(
        this.#hasPrices(state) ? terms(state, offered) : freeTerms(state),
        howToCall(state, offered),
      );
      text = said && `\n${said}`;
      this.#offers.set(key, text);
    }
    return text;
  }
}

function chargesRetry(state: State): boolean {
  return state.options.max_submissions > 1 && retryCost(state) > 0;
}

function priced(cost: number): string {
  return cost > 0 ? `costs ${rounded(cost)}` : "is free";
}

function retryTerms(state: State): string {
  return `If your answer is wrong, another try ${priced(retryCost(state))}.`;
}

/** A model that has nothing to buy is not told of a budget, which it would only puzzle over. */
function freeTerms(state: State): string {
  return state.options.max_submissions > 1 ? retryTerms(state) : "";
}

/** The budget and the prices. */
function terms(state: State, tools: readonly RegisteredTool[]): string {
  const { budget, max_submissions, thinking_cost } = state.options;
  const prices = tools.map(({ name, cost }) => `each call of ${name} ${priced(cost)}`);
  if (thinking_cost > 0) prices.push(`every 1,000 ${unitOf(state)} that you write cost ${thinking_cost}`);
  const list = prices.length > 0 ? `: ${prices.join(", ")}` : "";
  const again = max_submissions > 1 ? ` ${retryTerms(state)}` : "";
  return `You have a budget of ${budget} credits for this task${list}.${again}`;
}

function howToCall({ options }: State, tools: readonly RegisteredTool[]): string {
  if (options.interface === "code_fence") return howToFence(tools);
  const pricesThinking = options.thinking_cost > 0;
  if (options.interface !== "text" || (tools.length === 0 && !pricesThinking)) return "";
  // A strategy matters only to a later try, or to what thinking may cost.
  const free = lines(pricesThinking || options.max_submissions > 1 ? MODIFY_STRATEGY : "", "- give_up()");
  if (tools.length === 0) return `To change how you work, reply with ${CALL_FORMAT}\n${free}`;
  const lead =
    "To use tools, reply with one or more calls of this form, then stop and wait for their results";
  // The prices stand in the sentence on the budget.
  const unpriced = tools.map((tool) => ({ ...tool, cost: 0 }));
  return `${describeCalls(unpriced, lead)}\n${free}`;
}

function howToFence(tools: readonly RegisteredTool[]): string {
  const python = tools.find(({ name }) => name === PYTHON);
  if (!python) return "";
  const others = tools.filter((tool) => tool !== python).map((tool) => ({ ...tool, cost: 0 }));
  const calls =
    others.length > 0 ? describeCalls(others, "To use another tool, reply with one call and stop") : "";
  return lines(`${HOW_TO_FENCE} ${python.description.replace(/^Runs Python and/, "It")}`, calls);
}

function unitOf({ options }: State): string {
  return options.thinking_unit ?? "characters";
}

function markInstruction({ options, task }: State, asksForMark?: Task["asks_for_mark"]): string {
  const instruction = answerInstruction(task.grader, options.answer_format, asksForMark);
  if (options.interface !== "code_fence" || !runsCode(task.grader)) return instruction;
  return `${instruction} Put that fence in <answer></answer> tags, or it is only run.`.trimStart();
}

function lengthInstruction(state: State): string {
  const { thinking_cost } = state.options;
  if (thinking_cost === 0) return "";
  const limit = Math.min(lengthLimit(state), Math.floor((1000 * remaining(state)) / thinking_cost));
  return ` Write at most ${limit} ${unitOf(state)}, your thinking included.`;
}
