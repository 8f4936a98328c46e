import type { Awaitable } from "../../core/environment.js";
import { NO_ANSWER, shortened, type Verdict } from "../verdict.js";
import { type AnswerFormat, joinedMarks, lastMark, type Mark, type MarkName } from "./marks.js";

const KEPT_CHARS = 500;
const UNCLOSED: Verdict = { score: 0, reason: "The last box is never closed.", kind: "unreadable" };

/** What a grader adds to the search for its answer. */
export interface Search {
  /** The mark that the task's own prompt asks for. */
  readonly asked?: MarkName;
  /** A further kind of mark. The later of the two counts. `isMarked` says that the usual kind is there. */
  readonly otherMark?: (text: string, isMarked: boolean) => Mark | undefined;
  /** How many of the values that the task asks for are not in a mark with this content. */
  readonly missing?: (content: string) => number;
}

/** Finds the one candidate of a text that has no thinking, and has `judge` score it. */
export async function gradeCandidate(
  text: string,
  format: AnswerFormat,
  typed: boolean,
  judge: (candidate: string) => Awaitable<Verdict>,
  { asked, otherMark, missing }: Search = {},
): Promise<Verdict> {
  const judged = async (candidate: string): Promise<Verdict> =>
    candidate ? { candidate: shortened(candidate, KEPT_CHARS), ...(await judge(candidate)) } : NO_ANSWER;
  if (format === "whole") return judged(text.trim());
  const usual = lastMark(text, format, asked);
  const other = otherMark?.(text, usual !== undefined);
  const mark = other && other.start >= (usual?.start ?? 0) ? other : usual;
  if (mark && mark.content === undefined) return UNCLOSED;
  const alone = mark?.content ?? (typed ? text.trim() : "");
  const followsBox = mark !== undefined && text.slice(0, mark.start).includes("box");
  const more = followsBox ? (missing?.(alone) ?? 0) : 0;
  return judged((more > 0 && joinedMarks(text, format, more)) || alone);
}
