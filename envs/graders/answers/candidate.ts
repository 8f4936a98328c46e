import type { Awaitable } from "../../core/environment.js";
import { type GradeContext, NO_ANSWER, shortened, type Verdict } from "../verdict.js";
import { joinedMarks, lastMark, type Mark, type MarkFormat } from "./marks.js";

const KEPT_CHARS = 500;
const UNCLOSED: Verdict = { score: 0, reason: "The last box is never closed.", kind: "unreadable" };

/** What a grader adds to the search for its answer. */
export interface Search {
  /** A further kind of mark. The later of the two counts. `isMarked` says that the usual kind is there. */
  readonly otherMark?: (text: string, isMarked: boolean) => Mark | undefined;
  /** Whether a mark with this content is only one of the values that the task asks for. */
  readonly isPartOfList?: (content: string) => boolean;
}

/** Finds the one candidate of a text that has no thinking, and has `judge` score it. */
export async function gradeCandidate(
  text: string,
  format: MarkFormat,
  { typed }: Pick<GradeContext, "typed">,
  judge: (candidate: string) => Awaitable<Verdict>,
  { otherMark, isPartOfList }: Search = {},
): Promise<Verdict> {
  const usual = lastMark(text, format);
  const other = otherMark?.(text, usual !== undefined);
  const mark = other && other.start > (usual?.start ?? -1) ? other : usual;
  if (mark && mark.content === undefined) return UNCLOSED;
  const alone = mark?.content ?? (typed ? text.trim() : "");
  if (alone === "") return NO_ANSWER;
  const followsBox = mark !== undefined && text.slice(0, mark.start).includes("box");
  const joined = followsBox && isPartOfList && joinedMarks(text, format);
  const candidate = joined && isPartOfList?.(alone) ? joined : alone;
  return { candidate: shortened(candidate, KEPT_CHARS), ...(await judge(candidate)) };
}
