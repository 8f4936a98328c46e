import { type InductionTask, shownCount } from "../task.js";
import { type Refused, refuse } from "../validator.js";

const KEYWORDS =
  "and break continue def elif else except for if in is lambda not or return try while yield".split(" ");
/** Code is compared in runs of this many tokens. */
const RUN = 4;
/** A body with fewer tokens, such as `return x + 1`, could be ordinary prose. */
const TELLING_TOKENS = 8;
const COPIED_SHARE = 0.7;
/** A value with fewer letters and digits could stand in a hint by accident. */
const TELLING_CHARS = 6;

/** Refuses an induction task whose message gives away its program, under any names, or hidden pairs. */
export function leakIn(task: InductionTask): Refused | undefined {
  if (holdsProgram(task.message, task.program)) {
    return refuse("message_has_program", "the message contains the program, with or without its names");
  }
  return holdsHiddenPairs(task)
    ? refuse("message_has_pairs", "the message gives an output that the solver must not see")
    : undefined;
}

function holdsProgram(message: string, program: string): boolean {
  const defined = [...program.matchAll(/\b(?:def|class) (\w+)/g)].map(([, name]) => name);
  const called = [...program.matchAll(/(\w+)\(/g)].map(([, name]) => name);
  const fixed = new Set([...KEYWORDS, ...called.filter((name) => !defined.includes(name))]);
  const tokens = (text: string): string[] =>
    (text.replace(/->[^:\n]*:/g, ":").match(/[\p{L}\p{N}_]+|[^\s'"`;]/gu) ?? []).map((token) =>
      /^[\p{L}_]/u.test(token) && !fixed.has(token) ? "_" : token,
    );
  const said = ` ${tokens(message).join(" ")} `;
  const says = (run: readonly string[]): boolean => said.includes(` ${run.join(" ")} `);
  const lines = program.split("\n").filter((line) => !/^\s*(def|import|from) /.test(line));
  const body = tokens(lines.join("\n"));
  if (body.length < TELLING_TOKENS) {
    const value = body[0] === "return" ? body.slice(1) : body;
    return (said.includes(" def ") && says([":", ...body])) || (says(["lambda"]) && says([":", ...value]));
  }
  // Runs stay within a line, so that lines in another order, or with words between them, still count.
  const runs = lines.map(tokens).flatMap((line) => {
    const count = line.length === 0 ? 0 : Math.max(1, line.length - RUN + 1);
    return Array.from({ length: count }, (_, i) => line.slice(i, i + RUN));
  });
  return runs.filter(says).length >= COPIED_SHARE * runs.length;
}

function holdsHiddenPairs(task: InductionTask): boolean {
  const words = (text: string): string => (text.match(/[\p{L}\p{N}]+/gu) ?? []).join(" ");
  const isTelling = (text: string): boolean => text.replaceAll(" ", "").length >= TELLING_CHARS;
  const said = ` ${words(task.message)} `;
  const shown = shownCount(task);
  const [inputs, outputs] = [task.inputs.map(words), task.outputs.map(words)];
  const hidden = outputs.slice(shown);
  const seen = [...inputs.slice(0, shown), ...outputs.slice(0, shown)];
  if (new Set(hidden).size > 2 && said.includes(` ${hidden.join(" ")} `)) return true;
  return hidden.some((output, i) => {
    const input = inputs[shown + i] as string;
    if (!said.includes(` ${input} `) || !said.includes(` ${output} `)) return false;
    if (input === "" || output === "" || (seen.includes(input) && seen.includes(output))) return false;
    const wordsBetween = isTelling(input + output) ? 6 : 1;
    // Both hold only letters, digits and spaces, so they stand for themselves in a pattern.
    return new RegExp(` ${input} (?:\\S+ ){0,${wordsBetween}}${output} `).test(said);
  });
}
