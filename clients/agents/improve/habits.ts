import type { EpisodeRecord } from "../../../proto/record.js";
import type { ModelCall } from "../agent.js";
import { resultOf } from "../bench/result.js";
import type { ToolDefinition } from "../model.js";

/** Calls that change or end an episode. Not making them is no fault. */
const NOT_TOOLS = ["modify_strategy", "give_up"];

function namesIn(text: unknown, pattern: RegExp): string[] {
  return typeof text === "string" ? [...text.matchAll(pattern)].map(([, name]) => name ?? "") : [];
}

function offered({ observation }: EpisodeRecord): string[] {
  const native = observation.tools as readonly ToolDefinition[] | undefined;
  const names = native?.map((tool) => tool.function.name) ?? namesIn(observation.prompt, /^- (\w+)\(/gm);
  return names.filter((name) => !NOT_TOOLS.includes(name));
}

function called({ steps }: EpisodeRecord): string[] {
  return steps
    .filter(({ observation }) => observation.tool_output !== undefined)
    .flatMap(({ action }) =>
      action.tool ? String(action.tool) : namesIn(action.text, /(?:"name":\s*"|<function=)(\w+)/g),
    );
}

function habitsIn(record: EpisodeRecord): string[] {
  const used = called(record);
  const { cut_off, unusable, refusals, repetitions } = resultOf(record);
  const actions = record.steps
    .filter(({ action }) => action.tool)
    .map(({ action }) => JSON.stringify(action));
  const calls = record.steps.flatMap((step) => (step.notes?.calls as ModelCall[] | undefined) ?? []);
  const lost = (record.steps.at(-1)?.observation.rules_lost ?? []) as string[];
  return [
    ...offered(record).flatMap((name) => (used.includes(name) ? [] : `never called ${name}`)),
    ...lost.map((rule) => `lost the rule "${rule}"`),
    calls.length === 1 && "ended the episode with its first reply",
    cut_off && "wrote until it was cut off",
    unusable && "sent a reply that was empty or not in the format asked for",
    refusals && "refused the task",
    repetitions && "repeated itself until it was stopped",
    new Set(actions).size < actions.length && "repeated a call",
    record.status === "truncated" && "ran out of steps",
  ].filter((habit) => typeof habit === "string");
}

/** What the agent did more often in the episodes that it did not solve than in the others. */
export function habitsOf(records: readonly EpisodeRecord[]): string[] {
  const [failed = [], solved = []] = [false, true].map((wanted) =>
    records.filter((record) => resultOf(record).solved === wanted).map(habitsIn),
  );
  const count = (habit: string, episodes: string[][]): number =>
    episodes.filter((own) => own.includes(habit)).length;
  const share = (habit: string, episodes: string[][]): number =>
    count(habit, episodes) / (episodes.length || 1);
  return [...new Set(failed.flat())]
    .filter((habit) => share(habit, failed) > share(habit, solved))
    .sort((a, b) => count(b, failed) - count(a, failed))
    .map((habit) => {
      const contrast = solved.length > 0 ? `, and in ${count(habit, solved)} of ${solved.length} solved` : "";
      return `- It ${habit} in ${count(habit, failed)} of ${failed.length} unsolved episodes${contrast}.`;
    });
}
