import { isJsonObject, type JsonObject } from "../../core/json.js";
import { lastMark } from "../../graders/answers/marks.js";
import type { Paths } from "./published.js";
import { Roles, unpacked } from "./roles.js";

const CODE_GRADERS: readonly unknown[] = ["tests", "asserts", "stdio"];

/**
 * A row's own solutions, each as a completion that its task should pay. A worked solution that marks no answer
 * is left out, since no grader could find one in it.
 */
export function solutionsOf(written: JsonObject, task: JsonObject, named?: Paths): string[] {
  const cell = (
    new Roles(written, named).get("solution") ?? new Roles(written, { solution: "solution" }).get("solution")
  )?.value;
  const texts = [unpacked(cell)].flat().filter((text): text is string => typeof text === "string");
  const { grader } = task;
  if (!isJsonObject(grader) || !CODE_GRADERS.includes(grader.type)) {
    return texts.filter((text) => lastMark(text, "marked"));
  }
  return texts.map((text) => {
    if (/^```/m.test(text)) return text;
    const isBody = typeof grader.starter === "string" && /^\n*[ \t]/.test(text);
    const program = isBody ? `${String(grader.starter).trimEnd()}\n${text}` : text;
    return `\`\`\`python\n${program.trimEnd()}\n\`\`\``;
  });
}
