import { GymError } from "../../core/errors.js";
import { type PlainValue, parseLiteral } from "../../sandbox/literals/literal.js";
import type { Sandbox } from "../../sandbox/sandbox.js";

/** Runs a program of the generator's own, whose entry is `trial`. Gives its result as Python source. */
export async function runTrial(sandbox: Sandbox, program: string, input: string): Promise<string> {
  const outcome = await sandbox.call({ program, entry: "trial", input, pure: true });
  if (outcome.kind === "value") return outcome.literal;
  throw new GymError("INTERNAL", `a generated program failed (${outcome.kind}); are the run limits too low?`);
}

/** The items of a list of strings, from its source. */
export function stringsOf(literal: string): string[] {
  const list = parseLiteral(literal) as Extract<PlainValue, { items: unknown }>;
  return list.items.map((item) => (item as { value: string }).value);
}

export function indented(lines: readonly string[]): string {
  return lines.map((line) => `    ${line}`).join("\n");
}
