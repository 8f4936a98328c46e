import type { Quantity } from "./quantity.js";

/** The text on either side of a quantity, cut short so that each test takes constant time. */
export type Surroundings = { readonly before: string; readonly after: string };

const any = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"));

const OPERAND_BEFORE = any(
  /√ ?\[\w\] ?[({]?$|[∛∜] ?\(?$|(?:^|[=+(] ?)[b-zα-ω] - $/,
  /(?:[+*×/÷^√±_]|[\dπ)] ?-|[a-z]-|--|\d:|\d(?: ?x|%? of| times| plus| minus)|\b[xyn] -) ?[([]{0,3}$/,
  /\b(?:twice|half of|third of|quarter of|(?:square|cube) root of|divided by|multiplied by) $/,
  /\b(?:sqrt|log|ln|exp|sin|cos|tan|mod|factorial|binom|boxed) ?[({]?$|[a-z\d]\($|-\($/,
);
const OPERAND_AFTER = any(
  /^ ?- ?(?:[√∛α-ω]|(?:pi|sqrt|log|ln|sin|cos|tan|theta|alpha|beta)\b|[a-z](?:$|[\^/)]))|^\.\.\d|^ ?‰/,
  /^(?:[pqrtu]\b| ?[∛αβθλ]| ?(?:theta|alpha|beta|lambda)$)/,
  /^[)\]]{0,3} ?(?:[*×÷√π±∞+]|\^(?!°)|- ?[\d$(]|x ?\d|\/ ?(?:[\d(√π]|(?:[xyn]|pi|sqrt)\b)|(?:pi|sqrt|log|ln|sin|cos|tan)\b)/,
  /^(?:[abeinxyz]\b|:\d|\(|!+ ?[=+*/)]| (?:squared|cubed|factorial|divided by|multiplied by|to the power)\b)/,
  /^ (?:times|plus|minus) \$?\d|^ ?- ?[xyn]\b|^ ?\(±|^ [a-z/]+ ?[+*×÷] ?[$\d(]/,
);
const DENIED_BEFORE = any(
  /\b(?:(?<!(?:no|a|without) )doubt|no way|false|unlikely|impossible)(?: that)? (?:to be|it's|it is|the answer is) $/,
  /\b(?:(?:far|differs?|different) from|nowhere near|unequal to|no longer|is no) $/,
  /(?:\b(?:not|never|cannot)|n't)(?: (?:think|believe|know|tell|sure)(?: that| if| whether)? (?:it's|it is|the answer is))?(?: (?:be|equal|to|have|exactly|quite|really|possibly))* ?["(]?$/,
  /(?:≠|!=|(?<![-=])>=?|<=?|[≤≥]|\b(?:than|instead of|anything but|except|neither|nor|(?<!left )over|under|above|below|(?<!(?:adds?|added|sums?|rounds?|rounded|rounding) )up to)) ?$/,
);
const DENIED_AFTER =
  /^ [-–—] (?:wrong|incorrect)\b|^(?: [a-z]+)? (?:or (?:more|less|fewer|higher|lower|greater|above|below)\b|(?:is|was|would be) (?:wrong|incorrect|too [a-z]+|not (?:the|right|correct|it))|isn't (?:the|right|correct|it))/;
const CONTEXT =
  /\b(?:in|for|after|during|per|on|at|from|with|among|across|between|by|each|every|all|the|those|these|his|her|their|step|day|(?<!(?:total|sum|profit|cost|average|value|loss|speed|area|maximum|minimum) )of|to (?!(?:be|get|give|obtain)\b)[a-z]+|(?:from|by|after|for) [a-z]+ing|(?:when|if|for|at|with) [a-z] ?=)(?: (?:the|all|a|first|last|next|other|remaining))? $/;
const RESULT =
  /(?:[=≈→:]|\b(?:is|are|was|were|be|equals?|it's|that's|gets?|gives?|total of|totals?|leaves|leaving))(?: (?:about|approximately|exactly|roughly|only|just))? ?~?$/;

/** Whether the number is only a piece of an expression, as in "5√3", "6 × 7" or "3:30". */
export function isOperand({ before, after }: Surroundings): boolean {
  return OPERAND_BEFORE.test(before) || OPERAND_AFTER.test(after);
}

/** Whether the text rules the number out, or gives it only as a bound. */
export function isDenied({ before, after }: Surroundings): boolean {
  // "She needs at least 5 buses" names the least number; "it is at least 5" names none.
  if (/\bat (?:least|most) $/.test(before))
    return !/\b(?:needs?|must|can|should|requires?|has to)\b/.test(before);
  return DENIED_BEFORE.test(before) || DENIED_AFTER.test(after);
}

/** Whether the number sets the scene, as in "after 3 days", "the 2nd box" or ", 8 fewer than before". */
export function isContext({ before, after }: Surroundings): boolean {
  if (before.endsWith(", ") && /^ (?:more|fewer|less) than\b/.test(after)) return true;
  return CONTEXT.test(before) || /^(?:st|nd|rd|th)\b/.test(after);
}

export function isResult({ before }: Surroundings): boolean {
  return RESULT.test(before);
}

/** Whether the number is no amount at all: a label ("step 2") or a turn of phrase ("the right one"). */
export function isFigureOfSpeech(quantity: Quantity, around: Surroundings): boolean {
  if (/\b(?:step|question|problem|case) #?$/.test(around.before)) return true;
  if (!quantity.spelled) return false;
  if (/^ (?:of|another|way|more time|step|moment)/.test(around.after) && quantity.value?.lte(2)) return true;
  const pronoun = quantity.value?.equals(1) && /[a-z] $/.test(around.before) && !/^ [a-z]/.test(around.after);
  if (pronoun && !isResult(around)) return true;
  return isContext(around) || /\b(?:no|this|that|which|any|right|correct|only) $/.test(around.before);
}
