// What a question's own words say of choices, marks and letter case.

import type { MarkName } from "../../graders/answers/marks.js";
import { LETTERS } from "../../graders/choice.js";
import { lastMatch } from "./request.js";

const LABEL =
  /(?:\\(?:text|math)[a-z]{0,3} ?\{ ?\(([A-Z])\)[ \\]*\}|(?<![^\s${~]|\$\w{1,3}\$)[([（]([A-Za-z])[)\]）]|(?<![^\s,;，；])(?:\*\*)?([A-Za-z])(?: ?\)|[.:](?=[\s*])|(?<=^[A-Z])\.|[．、])(?:\*\*)?)/gm;
const LAYOUT = /^(?:[\s~}]|\\[ ,;:]|\\q?quad)+|(?:\n ?[-*•]|[\s~,;]|\\[ ,;:\\]|\\q?quad)+$/g;
const MAX_CHOICE_CHARS = 1000;

/** The texts of the last choices that a question lists, as in `A. Copper` or `(A) 6 (B) 7`. */
export function choicesIn(question: string): string[] | undefined {
  type Label = { readonly style: string; readonly start: number; readonly end: number };
  const runs: Label[][] = [];
  for (const { 0: written, index: start, ...groups } of question.matchAll(LABEL)) {
    const letter = groups[1] ?? groups[2] ?? groups[3] ?? "";
    const style = written.replace(/[\s\\]/g, "").replace(/[A-Za-z](?=\W*$)/, letter < "a" ? "A" : "a");
    const label = { style, start, end: start + written.length };
    const place = LETTERS.indexOf(letter.toUpperCase());
    if (place === 0) runs.push([label]);
    else runs.findLast((run) => run.length === place && run[0]?.style === style)?.push(label);
  }
  const labels = runs.findLast((run) => run.length > 1);
  const choices = labels?.map(({ end }, place) => {
    const rest = question.slice(end, labels[place + 1]?.start ?? end + MAX_CHOICE_CHARS).trimStart();
    const text = (labels[place + 1] ? rest : (rest.split("\n")[0] as string)).slice(0, MAX_CHOICE_CHARS);
    // One formula may hold all the choices, and leave a dollar sign at the end of each.
    return (text.split("$").length % 2 === 0 ? text.replace(/\$\s*$|^\$(?!\d)/, "") : text).replace(
      LAYOUT,
      "",
    );
  });
  return choices?.every(Boolean) ? choices : undefined;
}

const REQUESTS: readonly (readonly [MarkName, RegExp])[] = [
  [
    "\\boxed{}",
    /\b(?:in|within|inside|into|using|use|with|format|form|as|answer is)\b(?: an?| the)?[\s:$"'`(\\]{1,6}boxed(?!\s*\{\s*[^a-z\s.…}<[\\])/gi,
  ],
  ["<answer>", /<\/answer>|<answer>\W{0,3}tag/g],
  ["####", /(?:["'`“]|\b(?:after|with|by|format|form|as|using)\b:?\s{1,3})####/gi],
  [
    "Answer:",
    /(?:["'`“]|\b(?:after|with|by|format|form|as|line)\b:?\s{1,3})\**(?:final )?answer\**:(?!\s*$)/gi,
  ],
];

/** The mark that a chat asks for. Of several, the last. */
export function markAsked(chat: string): MarkName | undefined {
  if (!/boxed|answer[>:*]|####/i.test(chat)) return undefined;
  const places = REQUESTS.map(([, words]) => lastMatch(chat, words)?.index ?? -1);
  const last = Math.max(...places);
  return last < 0 ? undefined : REQUESTS[places.indexOf(last)]?.[0];
}

const CASE =
  /(?:upper|lower|title|camel|snake|swap|letter)[- _]?case\b|\b(?:swap|invert|toggle|flip) the case|\.(?:upper|lower|title)\(|\bcapitali[sz]|\bcapital letters|(?<!not )\bcase[- ]sensitive|\bgenotype|\bchemical (?:symbol|formula)|\bbase ?64/i;

export function asksForCase(question: string): boolean {
  return CASE.test(question);
}

const YES_OR_NO =
  /(?:^|[.?!:,\n]\s*)(?:is|are|was|were|do|does|did|can|could|will|would|should|has|have|must)\b[^?\n]*(?:\?|$)|\bwhether\b|\btrue or false\b|\byes or no\b/i;
const TWINS = new Map([
  ["true", "yes"],
  ["false", "no"],
  ["yes", "true"],
  ["no", "false"],
]);

/** "Yes" for a key of `True`, and the like, where the question can be answered so. */
export function truthAlias(key: string, question: string): string | undefined {
  const twin = key.length < 8 ? TWINS.get(key.toLowerCase().replace(/\.$/, "")) : undefined;
  return twin && YES_OR_NO.test(question) ? twin : undefined;
}
