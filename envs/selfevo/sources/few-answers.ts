// Tells whether a user's task could be solved by trying its plausible answers in turn.

import { isJsonObject } from "../../core/json.js";
import type { TaskSet } from "../../tasks/task-set.js";
import type { Chosen } from "./task.js";

/** Each is one of a short list that everybody knows. */
const LISTED = new Set(
  `yes no true false maybe unknown valid invalid correct incorrect possible impossible even odd
  positive negative neutral entailment contradiction < > = a b c d e f g h i j
  monday tuesday wednesday thursday friday saturday sunday north south east west left right up down
  january february march april may june july august september october november december`.split(/\s+/),
);

/** How many of a set's rows are read, and the most different answers among them that are still few. */
const SAMPLE = 60;
const FEW = 12;
/** In a smaller set, answers repeat by chance. */
const LEAST_ROWS = 10;

const labelled = new WeakMap<TaskSet, boolean>();

export function hasFewAnswers({ task: { question, expected, grader, row }, set }: Chosen): boolean {
  const key = ("expected" in grader ? grader.expected : undefined) ?? expected;
  // A built-in task has no row, and says so itself.
  if (!row || key === undefined) return false;
  const answer = words(key);
  return LISTED.has(answer) || isOffered(answer, question) || (set !== undefined && hasLabels(set));
}

/** In lower case, with a space between words and without their markup. */
function words(text: string): string {
  const found = text.toLowerCase().match(/\\?[\p{L}\p{N}]+(?:[./]\d+)?|[<>=]/gu) ?? [];
  return found.filter((word) => !/^\\(?:text|math|boxed)/.test(word)).join(" ");
}

/** A name is picked from those in the question. A number may stand there by chance, so it needs an "or". */
function isOffered(answer: string, question: string): boolean {
  const isName = /^[\p{L} ]{2,}$/u.test(answer);
  if (!isName && !/\bor\b/i.test(question)) return false;
  const text = ` ${words(question)} `;
  if (isName) return text.includes(` ${answer} `);
  const lists = text.match(/(?: \d[\d./]{0,30}){1,12} or \d[\d./]{0,30}(?= )/g);
  return lists?.some((list) => `${list} `.includes(` ${answer} `)) ?? false;
}

/** Whether the set's answers are labels: a few values, each used again and again. */
function hasLabels(set: TaskSet): boolean {
  let known = labelled.get(set);
  if (known === undefined) {
    const count = Math.min(SAMPLE, set.size);
    const answers = Array.from({ length: count }, (_, place) => {
      const task = set.read(Math.floor((place * set.size) / count))?.options.task;
      return isJsonObject(task) ? (task.expected ?? place) : place;
    });
    known = count >= LEAST_ROWS && new Set(answers).size <= Math.min(FEW, count / 2);
    labelled.set(set, known);
  }
  return known;
}
