// What the statement of a programming task allows in the output.

/** The slack that only covers the last digits of a float. */
export const FLOAT_NOISE = 1e-12;

const SENTENCE_END = /[.!?]\s+(?=\p{Lu})|\n\s*\n/u;
const ABOUT_SLACK = /\b(?:errors?|within|differ\w*|precis\w*|accura\w*|toleran\w*|absolute|relative)\b/i;
const ABOUT_OUTPUT = /\b(?:answers?|outputs?|print\w*|results?|accepted|correct|errors?|check\w*)\b/i;
/** `10^{-6}`, also as it is left when its markup is lost, or `1e-6`. */
const POWER = /(?<![\d.])(?:10[\s^{(*]{0,4}(?:<sup>)?\s?|1(?:\.0)?e)[-−–]\s?(\d{1,2})(?!\d)/i;
const SMALL_DECIMAL = /(?:within|exceed|at most|up to|than|error of)\W{1,4}(0\.0{1,11}1)(?!\d)/i;
const LEAST_DIGITS =
  /(?:at least|no less than|accurate to)\W{1,3}(\d{1,2})\W{1,3}(?:\w+ )?(?:decimal|digits after)/i;
const ANY_CASE = /\b(?:can|may)\b[^.]{0,100}\bin (?:any|either|arbitrary) (?:letter )?case\b/i;
const CASELESS_CHECK =
  /\b(?:check\w*|answer|output|judg\w+)\W+(?:is|are) (?:case[- ]insensitive|not case[- ]sensitive)/i;

export type Slack = { readonly tolerance: number; readonly relative_tolerance: number };

/** `unstated` is the absolute slack of a statement that names none. A share is allowed only where it says "relative". */
export function statedSlack(statement: string, unstated: number): Slack {
  for (const sentence of statement.split(SENTENCE_END)) {
    const slack = slackIn(sentence);
    if (slack === undefined) continue;
    // The sentence that gives the number may follow the one that says what kind of error is meant.
    const relative = /\brelative\b/i.test(statement);
    const absolute = !relative || /\babsolute\b/i.test(statement);
    return { tolerance: absolute ? slack : 0, relative_tolerance: relative ? slack : 0 };
  }
  return { tolerance: unstated, relative_tolerance: FLOAT_NOISE / 100 };
}

function slackIn(sentence: string): number | undefined {
  if (!ABOUT_OUTPUT.test(sentence)) return undefined;
  if (ABOUT_SLACK.test(sentence)) {
    const power = POWER.exec(sentence)?.[1];
    const written = power ? `1e-${power}` : SMALL_DECIMAL.exec(sentence)?.[1];
    if (written) return Number(written);
  }
  const digits = LEAST_DIGITS.exec(sentence)?.[1];
  return digits ? Number(`1e-${digits}`) : undefined;
}

export function allowsAnyCase(statement: string): boolean {
  return statement
    .split(SENTENCE_END)
    .some(
      (sentence) =>
        CASELESS_CHECK.test(sentence) || (/\b(?:print|output)/i.test(sentence) && ANY_CASE.test(sentence)),
    );
}
