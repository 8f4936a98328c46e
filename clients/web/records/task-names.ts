// Names the tasks that no family names: fixed ones, rows of a set, and the caller's own.

import { isJsonObject } from "../../../envs/core/json.js";
import { shortened } from "../../../envs/graders/verdict.js";
import type { EpisodeRecord } from "../../typescript/browser.js";
import { asText } from "../format.js";

const SHOWN_CHARACTERS = 80;

/** A name for each record, or "". Questions that begin alike are shown from where they part. */
export function taskNames(records: readonly (EpisodeRecord | undefined)[]): string[] {
  const options = records.map((record) => record?.spec?.options ?? {});
  const questions = options.map(({ task }) =>
    isJsonObject(task) ? asText(task.question ?? task.program) : "",
  );
  return options.map(({ task_id, task_set, index }, place) => {
    if (task_set) return `${asText(task_set)} row ${asText(index)}`;
    return asText(task_id) || ownPart(questions[place] ?? "", questions);
  });
}

function ownPart(question: string, all: readonly string[]): string {
  const shared = Math.max(0, ...all.map((other) => (other === question ? 0 : sharedLength(question, other))));
  if (shared < (SHOWN_CHARACTERS * 3) / 4) return shortened(question, SHOWN_CHARACTERS);
  const start = question.lastIndexOf(" ", shared - SHOWN_CHARACTERS / 4) + 1;
  return `…${shortened(question.slice(Math.max(start, shared - SHOWN_CHARACTERS / 2)), SHOWN_CHARACTERS)}`;
}

function sharedLength(first: string, second: string): number {
  let length = 0;
  while (length < first.length && first[length] === second[length]) length++;
  return length;
}
