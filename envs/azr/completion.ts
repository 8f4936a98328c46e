import { withoutThinking } from "../graders/answers/thinking.js";
import type { Mode } from "./task.js";

export type Label = "python" | "input" | "output" | "message";

/** The fence that holds a solver's answer. */
export const ANSWER_LABEL: Readonly<Record<Mode, Label>> = {
  deduction: "output",
  abduction: "input",
  induction: "python",
};

/**
 * What was read, and where in the completion; under `prefilled`, where in what follows the thinking. `label` is
 * absent outside a fence.
 */
export type Found = {
  readonly content: string;
  readonly start: number;
  readonly end: number;
  readonly label?: string;
};

type AnswerBlock = { readonly body: Found; readonly fences: readonly Found[] };
type Mark = { readonly text: string; readonly start: number; readonly end: number };

/** `prefilled`: the chat template has opened a thinking block. */
export type Reading = { readonly prefilled?: boolean };

/** Writes a fenced block that the parser reads back as `content`, whatever backticks that holds. */
export function fence(label: Label, content: string): string {
  let ticks = "```";
  if (content.includes(ticks)) {
    for (const [run] of content.matchAll(/`{3,}/g)) if (run.length >= ticks.length) ticks = `${run}\``;
  }
  return `${ticks}${label}\n${content}\n${ticks}`;
}

/**
 * A solver's answer. The fence that the prompt asks for is preferred, but another one, or none, is only
 * spelling. Of several answers the last counts.
 */
export function findAnswer(completion: string, mode: Mode, reading: Reading = {}): Found | undefined {
  const block = lastAnswerBlock(completion, reading);
  if (!block) return undefined;
  const asked = mode === "induction" ? programIn(block) : labelled(block, ANSWER_LABEL[mode]).at(-1);
  return asked ?? block.fences.at(-1) ?? { ...block.body, content: bare(block.body.content) };
}

export function readAnswer(completion: string, mode: Mode, reading: Reading = {}): string | undefined {
  return findAnswer(completion, mode, reading)?.content;
}

/** A typed answer, less a fence around it or a margin before it. Python accepts neither. */
export function readTyped(answer: string, mode: Mode): string {
  if (!answer.trimStart().startsWith("`")) return mode === "induction" ? dedent(answer) : answer;
  return readAnswer(`<answer>${answer}</answer>`, mode) ?? answer;
}

/** The fences of a proposal: a program and its input, or for induction the inputs and then the message. */
export function findProposal(completion: string, mode: Mode, reading: Reading = {}): Found[] | undefined {
  const block = lastAnswerBlock(completion, reading);
  if (!block) return undefined;
  const inputs = labelled(block, "input");
  const found =
    mode === "induction" ? [...inputs, labelled(block, "message").at(-1)] : [programIn(block), inputs.at(-1)];
  return found.every((part) => part !== undefined) ? found : undefined;
}

export function readTriplet(
  completion: string,
  reading: Reading = {},
): { program: string; input: string } | undefined {
  const [program, input] = findProposal(completion, "deduction", reading) ?? [];
  return program && input && { program: program.content, input: input.content };
}

export function readInputs(
  completion: string,
  reading: Reading = {},
): { inputs: string[]; message: string } | undefined {
  const inputs = findProposal(completion, "induction", reading)?.map(({ content }) => content) ?? [];
  const message = inputs.pop();
  return message === undefined ? undefined : { inputs, message };
}

/** Space between the tag and text on the same line is not indentation. */
function bare(body: string): string {
  const text = dedent(body.slice(body.search(/[^ \t]|$/)));
  return /^`([^`]+)`$/.exec(text)?.[1] ?? text;
}

/** A block that only shows how to call `f` is not the program. */
function programIn(block: AnswerBlock): Found | undefined {
  const programs = labelled(block, "python");
  return programs.findLast(({ content }) => DEFINES_F.test(content)) ?? programs.at(-1);
}

function labelled(block: AnswerBlock, label: Label): Found[] {
  return block.fences.filter((item) => item.label === label);
}

function between(text: string, start: number, end: number): Found {
  return { content: text.slice(start, end), start, end };
}

/** The last `<answer>` outside thinking, closed or not. One pass: tags inside a fence are the fence's text. */
function lastAnswerBlock(completion: string, reading: Reading): AnswerBlock | undefined {
  const text = reading.prefilled ? withoutThinking(completion, true).text : completion;
  let found: AnswerBlock | undefined;
  let open: { start: number; fences: Found[] } | undefined;
  let mark = nextMark(text, 0);
  while (mark) {
    let position = mark.end;
    if (mark.text === "<answer>") open = { start: mark.end, fences: [] };
    else if (mark.text === "</think>") found = open = undefined;
    else if (!open) {
      if (mark.text === "<think>") {
        position = text.indexOf("</think>", position) + 1;
        if (position === 0) break;
      }
    } else if (mark.text === "</answer>") {
      found = { body: between(text, open.start, mark.start), fences: open.fences };
      open = undefined;
    } else if (mark.text.startsWith("`")) position = readFence(text, mark, open.fences);
    mark = nextMark(text, position);
  }
  // After a closed answer, a tag with no fence is only a mention.
  if (!open || (found && open.fences.length === 0)) return found;
  const body = between(text, open.start, text.length);
  const thinks = body.content.lastIndexOf("<think>") > body.content.lastIndexOf("</think>");
  return thinks ? found : { body, fences: open.fences };
}

/** Adds the fence that `opener` starts, if it starts one, and returns where reading goes on. */
function readFence(text: string, opener: Mark, fences: Found[]): number {
  let closer = nextMark(text, opener.end);
  const head = text.slice(opener.end, closer?.start);
  const ownLine = /^[ \t]{0,8}(\w{0,20})[ \t\r]{0,80}\n/.exec(head);
  if (ownLine) {
    while (closer && !closes(text, opener, closer)) closer = nextMark(text, closer.end);
    if (!closer) return text.length;
  } else if (!closer || !closes(text, opener, closer)) return opener.end;
  const [info = "", name = ""] = ownLine ?? /^(python|input|output|message)\b/i.exec(head) ?? [];
  const label = name.toLowerCase().replace(/^(py|python3)$/, "python");
  const { content, ...place } = between(text, opener.end + info.length, closer.start);
  fences.push({ ...place, label, content: ownLine && label === "python" ? dedent(content) : content.trim() });
  return closer.end;
}

function closes(text: string, opener: Mark, mark: Mark): boolean {
  if (!mark.text.startsWith(opener.text)) return false;
  if (text[mark.start - 1] === "\n" && text[mark.end] === " ") return true;
  return /^[ \t\r]*(\n|<\/answer>|```|$)/.test(text.slice(mark.end, mark.end + 100));
}

const DEFINES_F = /^(?:def f ?\(|f ?=)/m;
/** Once V8 has compiled many patterns it keeps each repeat on a stack, which megabytes of backticks would overflow. */
const MARKS = /`{3,65536}|<\/?(?:answer|think)>/g;

function nextMark(text: string, from: number): Mark | undefined {
  MARKS.lastIndex = from;
  const match = MARKS.exec(text);
  return match ? { text: match[0], start: match.index, end: MARKS.lastIndex } : undefined;
}

/** Trims, and takes the first line's indentation off the others when all of them have it. */
function dedent(text: string): string {
  const first = text.length - text.trimStart().length;
  const indent = text.slice(text.lastIndexOf("\n", first) + 1, first);
  const trimmed = text.trim();
  if (indent === "") return trimmed;
  const [head, ...rest] = trimmed.split("\n");
  if (!rest.every((line) => line.startsWith(indent) || line.trim() === "")) return trimmed;
  return [head, ...rest.map((line) => line.slice(indent.length))].join("\n");
}
