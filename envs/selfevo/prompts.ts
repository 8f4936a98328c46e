import { LRUCache } from "lru-cache";
import { rating } from "../core/environment.js";
import type { Verdict } from "../graders/grader.js";
import { CALL_FORMAT, describeCalls } from "../tools/tool-call.js";
import type { Strategy } from "./schemas.js";
import { offeredTools, remaining, retryCost, rounded, type State } from "./state.js";
import { toolNamed } from "./toolbox.js";

export const ANSWER_FORMAT = "Put the final answer in <answer></answer> tags.";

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

function approach({ prompt_style, reasoning_depth }: Strategy): string {
  return (prompt_style === "direct" ? "Answer directly." : "Think step by step.") + CARE[reasoning_depth - 1];
}

function toolGuide(state: State): string {
  const tools = offeredTools(state).map(toolNamed);
  switch (state.options.interface) {
    case "single_turn":
      return "";
    case "native_tools":
      return tools.length > 0 ? "\nYou may call tools first; each call is paid from the budget." : "";
    case "text":
      return `\n${tools.length > 0 ? describeCalls(tools) : `Other replies: ${CALL_FORMAT}`}\n${FREE_CALLS}`;
  }
}

function terms(state: State): string {
  const { options } = state;
  if (options.interface === "single_turn") return "";
  const retries =
    options.max_submissions > 1
      ? `A retry after a wrong answer costs ${rounded(retryCost(state))}.`
      : "You may answer only once.";
  return `\nBudget: ${options.budget}. ${retries}`;
}

/** Most episodes of a run share their instructions, so they are built and held once. */
const instructions = new LRUCache<string, string>({ max: 256 });

export function taskPrompt(state: State): string {
  const { options } = state;
  const key = `${options.interface} ${options.budget} ${options.max_submissions > 1} ${options.tools}`;
  let text = instructions.get(key);
  if (text === undefined) {
    text = `\n\n${approach(state.strategy)} ${ANSWER_FORMAT}${terms(state)}${toolGuide(state)}`;
    instructions.set(key, text);
  }
  return state.task.question + text;
}

export function strategyPrompt(before: State, after: State): string {
  const was = before.strategy.use_tools;
  const tools = was === after.strategy.use_tools ? "" : was ? "\nTools are now off." : toolGuide(after);
  return `New strategy: ${approach(after.strategy)} ${ANSWER_FORMAT}${tools}`;
}

export function toolPrompt(state: State, output: string): string {
  return `${output}\nBudget left: ${remaining(state)}.`;
}

export function refusalPrompt(reason: string): string {
  return `${reason} ${ANSWER_FORMAT}`;
}

export function verdictPrompt(state: State, verdict: Verdict, ended: boolean): string {
  // Rounded down, so that a score just short of solving does not read as 0.9.
  const result = `Score: ${Math.floor(verdict.score * 1000 + 1e-9) / 1000} (${rating(verdict.score)}). ${verdict.reason}`;
  if (ended) return result;
  return `${result}\nBudget left: ${remaining(state)}. A retry costs ${rounded(retryCost(state))}. ${ANSWER_FORMAT}`;
}
