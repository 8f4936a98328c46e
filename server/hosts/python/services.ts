// What loaded Python can ask of the server. Each has a function of its name in the Python package.

import { z } from "zod";
import { GymError } from "../../../envs/core/errors.js";
import { validate } from "../../../envs/core/validate.js";
import { lastMark } from "../../../envs/graders/answers/marks.js";
import { withoutThinking } from "../../../envs/graders/answers/thinking.js";
import { formatOf, grade } from "../../../envs/graders/grader.js";
import { kindOf, NO_ANSWER } from "../../../envs/graders/verdict.js";
import type { Sandbox } from "../../../envs/sandbox/sandbox.js";
import { taskSchema } from "../../../envs/selfevo/schemas.js";
import { checkedTask } from "../../../envs/selfevo/sources/task.js";
import type { HostOwner } from "./host.js";

const RUN = z.object({ source: z.string(), language: z.enum(["python", "javascript"]), seed: z.uint32() });
const FIND = z.object({ text: z.string(), format: z.enum(["marked", "tags", "boxed"]) });
const GRADE = z.object({
  text: z.string(),
  task: taskSchema.extend({ question: z.string().default("") }),
  marked: z.boolean(),
});

const NO_CALLER = {
  verdict(): never {
    throw new GymError("GRADER_FAILED", "an external grader has no caller here; call your function yourself");
  },
};

export function servicesOf(shared: Sandbox): HostOwner["ask"] {
  return async (service, request, caller) => {
    const sandbox = shared.for(caller);
    const read = <T>(schema: z.ZodType<T>): T =>
      validate(schema, request, "INVALID_REQUEST", `zerogym.${service}`);
    if (service === "run_code") {
      const { stdout, end } = await sandbox.script(read(RUN));
      return { stdout, error: end.kind === "done" ? null : end.message };
    }
    if (service === "find_answer") {
      const { text, format } = read(FIND);
      return lastMark(finishedText(text), format)?.content ?? null;
    }
    const { text, task, marked } = read(GRADE);
    const { grader, expected, choices, row } = checkedTask(task);
    const context = { sandbox, outside: NO_CALLER, row, expected, choices, typed: !marked };
    const reply = finishedText(text);
    const verdict = reply ? await grade(grader, reply, { ...context, format: formatOf(grader) }) : NO_ANSWER;
    return {
      score: verdict.score,
      reason: verdict.reason,
      kind: kindOf(verdict),
      candidate: verdict.candidate,
    };
  };
}

/** A reply whose thinking never ends has no answer. */
function finishedText(reply: string): string {
  const { text, open } = withoutThinking(reply);
  return open ? "" : text;
}
