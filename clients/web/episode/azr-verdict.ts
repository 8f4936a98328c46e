// An azr record holds a verdict and its reason as one word each. The rest is found again here, by the
// environment's own reader, so the records of every release explain themselves.

import { argumentList } from "../../../envs/azr/arguments.js";
import {
  ANSWER_LABEL,
  type Found,
  findAnswer,
  findProposal,
  type Reading,
  readTyped,
} from "../../../envs/azr/completion.js";
import type { Judgement } from "../../../envs/azr/play/judge.js";
import type { Mode } from "../../../envs/azr/task.js";
import { isCutOff } from "../../../envs/core/cut-off.js";
import { withoutThinking } from "../../../envs/graders/answers/thinking.js";
import { shortened } from "../../../envs/graders/verdict.js";
import type { JsonObject, RecordedStep, Spec } from "../../typescript/browser.js";
import { asText, titled } from "../format.js";
import type { Verdict } from "./shown-verdict.js";

type Reason = Extract<Judgement, { verdict: "wrong" }>["reason"];

const SHOWN_CANDIDATE = 200;

const MODES: Readonly<Record<Mode, Record<"readAs" | "right" | "different" | "runs", string>>> = {
  deduction: {
    readAs: "a Python literal",
    right: "It equals what f returns for the input.",
    different: "It is not what f returns for the input.",
    runs: "It",
  },
  abduction: {
    readAs: "the arguments of f",
    right: "With these arguments f returns the output.",
    different: "With these arguments f returns another value than the output.",
    runs: "The call of f",
  },
  induction: {
    readAs: "a program that defines f",
    right: "It returns the output of every pair, shown or hidden.",
    different: "It returns another value than the output of a pair, shown or hidden.",
    runs: "The program",
  },
};

/** Each follows the mode's `runs`. */
const FAULTS: Readonly<Record<Exclude<Reason, "different_output">, string>> = {
  not_literal: "is not a literal. An expression is not worked out, and a string needs its quotes.",
  syntax: "is not valid Python.",
  no_entry: "defines no function f.",
  exception: "raised an exception.",
  timeout: "ran out of time.",
  memory: "ran out of memory.",
  too_large: "gave a value that is too large.",
  not_plain: "gave a value that is not plain data.",
  forbidden_import: "imports a module that is not allowed.",
  impure: "reaches for the clock, randomness, id or hash.",
  forbidden_input: "has arguments that change, inspect or search with the program.",
  crash: "crashed Python.",
};

export function azrVerdict({ action, metadata }: RecordedStep, spec: Spec): Verdict | undefined {
  if (metadata.valid !== undefined) return proposalVerdict(action, metadata, spec);
  return metadata.verdict ? solverVerdict(action, metadata, spec) : undefined;
}

export function solverVerdict(action: JsonObject, judgement: JsonObject, spec: Spec): Verdict {
  const [mode, reading] = [modeOf(spec), readingOf(spec)];
  const about = { kind: asText(judgement.verdict), parts: [], locate: () => [] };
  if (isCutOff(action))
    return { ...about, kind: "cut_off", reason: "The completion was cut off, so it has no answer." };
  const typed = typeof action.text !== "string";
  const text = asText(typed ? action.answer : action.text);
  if (judgement.verdict === "no_answer")
    return { ...about, reason: typed ? "The answer is empty." : whyNone(text, mode, reading) };
  const found = typed ? undefined : findAnswer(text, mode, reading);
  const answer = found?.content ?? readTyped(text, mode);
  const unread = judgement.reason === "not_literal";
  return {
    ...about,
    reason: reasonOf(judgement, mode),
    candidate: shortened(mode === "abduction" ? argumentList(answer) : answer.trim(), SHOWN_CANDIDATE),
    read_as: [unread ? "the output" : MODES[mode].readAs, found && sourceOf(found, mode)]
      .filter(Boolean)
      .join(", "),
    locate: locator(text, reading, (shown, how) => [findAnswer(shown, mode, how) ?? []].flat()),
  };
}

function proposalVerdict(action: JsonObject, metadata: JsonObject, spec: Spec): Verdict {
  const [mode, reading] = [modeOf(spec), readingOf(spec)];
  const text = isCutOff(action) || typeof action.text !== "string" ? "" : action.text;
  const find = (shown: string, how: Reading): Found[] => findProposal(shown, mode, how) ?? [];
  const count = find(text, reading).length;
  const parts = mode === "induction" ? `${count - 1} inputs and a message` : "a program and its input";
  const known = metadata.duplicate ? " The buffer already has this task, so it earns nothing." : "";
  return {
    kind: metadata.valid ? "valid" : "invalid",
    reason: metadata.valid
      ? `It runs, and passes every check of a task.${known}`
      : `${titled(asText(metadata.reason))}: ${asText(metadata.message)}`,
    read_as: count > 0 ? `${parts}, from the marked blocks of the last <answer>` : undefined,
    parts: [],
    locate: locator(text, reading, find),
  };
}

function modeOf({ options }: Spec): Mode {
  return options.mode as Mode;
}

function readingOf({ options }: Spec): Reading {
  return { prefilled: options.thinking === "prefilled" };
}

function reasonOf({ verdict, reason }: JsonObject, mode: Mode): string {
  const words = MODES[mode];
  if (verdict === "right") return words.right;
  if (reason === "different_output") return words.different;
  const fault = new Map(Object.entries(FAULTS)).get(asText(reason));
  return fault ? `${words.runs} ${fault}` : `${titled(asText(reason))}.`;
}

function sourceOf({ label }: Found, mode: Mode): string {
  if (label === undefined) return "from the text of the last <answer>";
  const wanted = ANSWER_LABEL[mode];
  return label === wanted
    ? `from the ${label} block of the last <answer>`
    : `from the last block of the last <answer>, which has no ${wanted} block`;
}

function whyNone(text: string, mode: Mode, reading: Reading): string {
  const found = findAnswer(text, mode, reading);
  // A record of azr-v1, which needed the closing tag, can have text here.
  if (found)
    return found.content ? "The <answer> is never closed by </answer>." : "The last <answer> is empty.";
  if (withoutThinking(text, reading.prefilled).open) return "The thinking never ends, so there is no answer.";
  return text.includes("</think>")
    ? "No answer stands between <answer> and </answer> after the thinking."
    : "No answer stands between <answer> and </answer>.";
}

/** The page takes the thinking off before it asks, so `shown` is never prefilled. */
function locator(completion: string, reading: Reading, find: (text: string, how: Reading) => Found[]) {
  const contents = (found: readonly Found[]): string => JSON.stringify(found.map(({ content }) => content));
  return (shown: string) => {
    const [read, found] = [find(completion, reading), find(shown, {})];
    if (read.length === 0) return [];
    if (contents(found) !== contents(read)) return undefined;
    return found.toSorted((a, b) => a.start - b.start).map((part) => trimmed(shown, part));
  };
}

function trimmed(text: string, { start, end }: Found) {
  const part = text.slice(start, end);
  return { start: end - part.trimStart().length, end: start + part.trimEnd().length };
}
