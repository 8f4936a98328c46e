// A label may stand before an answer, as in `City: Paris`.

const LABEL = /^[^\d:：=]{1,40}(?<![!<>])[:：=] ?/;
const DENIAL =
  /\b(?:wrong|incorrect|false|invalid|bad|mistaken?|not?|never|neither|except|excluded?|rejected|eliminated|unlikely|impossible|(?:is|ca|wo|could)n['’]?t|cannot)\b|[不错非]/i;

export function labelOf(text: string): string {
  return LABEL.exec(text)?.[0] ?? "";
}

/** Whether a label takes its answer back, as `Wrong answer:` does. The expected text may itself have such words. */
export function isDenied(candidate: string, expected = ""): boolean {
  return DENIAL.test(labelOf(candidate)) && !DENIAL.test(labelOf(expected));
}
