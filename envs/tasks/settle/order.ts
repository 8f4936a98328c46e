// Whether the order of a list counts.

import type { Answer } from "../../graders/math/parse/answer.js";
import { holds, spelling } from "../../graders/math/tree.js";
import { lastMatch } from "./request.js";

const { raw } = String;

/** `open` is a question that does not say. */
export type Order = "asked" | "free" | "open";

const ANY_ORDER =
  /\b(?:any|either|no particular|arbitrary) order\b|\border (?:does ?n[o']t|is not|is irrelevant)|\bunordered\b|任意顺序/i;
const END =
  "(?:least|smallest|lowest|shortest|youngest|earliest|first|left|top|greatest|largest|biggest|highest|tallest|longest|oldest|latest|last|right|bottom)";
const SORTED = new RegExp(
  raw`\b(?:(?:(?:in|de)creasing|(?:a|de)scending|alphabetical|chronological|numerical|reversed?|lexicographic\w*) order|in order(?! (?:to|for|that)\b)|sort(?:ed)?(?! of\b)|${END} to (?:the )?${END}|(?:smaller|larger|${END})(?: \w+)? first)\b|(?:^|[.:] )(?:order|arrange|rank)\b|从[小大]到[小大]|排序`,
  "i",
);
/** These may also be about the givens, as in "D and E lie on AB and AC respectively". */
const IN_TURN =
  /\b(?:respectively|(?:this|that|the same|the given|the following) order|in the order|(?:first|next|last) \w+ (?:terms|digits|numbers|elements))\b|分别|依次/gi;
const BLANK = /_{3,}|(?:\\_){2,}|[(（]\s*\\q?quad\s*[)）]|\\underline\{[^\d]{0,30}?\}/g;
const MEMBERS = raw`roots|zeroe?s|solutions|eigenvalues|factors|divisors|intercepts|x\$?-coordinates|asymptotes|(?:critical|fixed|stationary|inflection) (?:points|numbers|values)|possible \w+|(?:values|value\(s\)) of \W{0,3}\w+\b(?!\W{0,3}(?:,|and) \W{0,3}[a-z]\b)`;
const ALL_OF = new RegExp(
  raw`\b(?:(?:find|determine|compute|calculate|list|enter|give|name|state|identify|what are)(?: (?!of\b|and\b)[\w$-]+){0,3}? (?:all|every|${MEMBERS})|(?:what|which) (?:\w+ )?(?:values|numbers|integers)|which (?:of (?:the|these)|\w+s (?:are|of)))\b|所有|解方程(?!组)|的[根解](?:为|是)`,
  "gi",
);
const SOLVE = /\bsolve\b(?! (?:the following|this) (?:\w+ )?(?:problem|question))/i;
const SEVERAL_UNKNOWNS =
  /\bsystem|\bsimultaneous|\bequations\b|\{cases\}|\b[a-z]\W{0,3}(?:,| and) \W{0,3}[a-z]\b|\bsolve\b[^=]*=[^=]*=/i;
/** Where the thing asked for ends, and its conditions begin. */
const CLAUSE_END =
  /\b(?:such that|for which|that|where|when|if|whose|with|between|satisfy\w*|from|(?<!values? )of)\b|[:?]|\.(?!\d)/i;
const TWO_THINGS = /(?<!\b(?:real|positive)) and\b/;
const ANOTHER_REQUEST = /\b(?:find|what|how|determine|compute|calculate)\b/gi;

/** Whether the request that starts at a place names several things, as "the mean and the mode" does. */
function namesSeveral(question: string, start: number): boolean {
  const rest = question.slice(start, start + 300);
  return TWO_THINGS.test(rest.slice(0, CLAUSE_END.exec(rest)?.index));
}

/** What the words of a question say of the order of its answers. Each tuple may hold several things itself. */
export function orderAsked(question: string, areTuples = false): Order {
  if (ANY_ORDER.test(question)) return "free";
  if (SORTED.test(question) || (question.match(BLANK)?.length ?? 0) > 1) return "asked";
  const [inTurn, all] = [IN_TURN, ALL_OF].map((words) => lastMatch(question, words)?.index ?? -1) as [
    number,
    number,
  ];
  if (inTurn > all) return "asked";
  return all >= 0 && (areTuples || !namesSeveral(question, all)) ? "free" : "open";
}

/** The same for a list of values, whose own shape may show that they are the solutions of one problem. */
export function orderOfValues(question: string, { whole, items }: Answer): Order {
  if (whole.op === "set") return "free";
  const letters = new Set(items.flatMap(({ label }) => (label ? [spelling(label).split("_")[0]] : [])));
  const areSolutions = whole.text === "or" || letters.size === 1 || holds(whole, ({ op }) => op === "signs");
  if (areSolutions && !SORTED.test(question)) return "free";
  const areTuples = items.every(({ value }) => value.op === "brackets" || value.op === "relation");
  const said = orderAsked(question, areTuples);
  if (said !== "open") return said;
  const request = lastMatch(question, ANOTHER_REQUEST)?.index ?? -1;
  const solve = question.search(SOLVE);
  if (areTuples) return request > solve && namesSeveral(question, request) ? "open" : "free";
  const isOneUnknown = solve > request && !SEVERAL_UNKNOWNS.test(question) && !namesSeveral(question, solve);
  return isOneUnknown ? "free" : "open";
}

const LETTER_LIST =
  /(?<=\()[a-zA-Z](?:, ?[a-zA-Z])+(?=\))|(?<![\w\\])[a-zA-Z](?:\$?, ?\$?[a-zA-Z])*\$?,?\$? and \$?[a-zA-Z](?![\w(])/g;

/**
 * The names that may label the values of a list: the request's words as they last appear, its lone letters as they
 * first do, and three letters in their usual order.
 */
export function labelsIn(request: string): string[] {
  const letters = new Set(request.match(/(?<![a-zA-Z\\'’])[a-zA-Z](?![a-zA-Z])/g));
  const named = request
    .slice(-300)
    .toLowerCase()
    .replace(/(?<=min|max)imum/g, "")
    .match(/(?<![\\a-z])[a-z]{3,}/g);
  const words = [...new Set(named?.reverse())].reverse();
  return [words.join(), [...letters].join(), "x,y,z"].filter((row) => row.includes(","));
}

/** The letters that the question names in a row, as in `(r, s)` or "p and q". Each set keeps its last order. */
export function unknownsIn(question: string): string[] {
  const rows = (question.match(LETTER_LIST) ?? []).map(
    (row) => row.replace(" and ", ",").match(/[a-z]/gi) ?? [],
  );
  return [...new Map(rows.map((row) => [row.toSorted().join(), row.join()])).values()].slice(-8);
}
