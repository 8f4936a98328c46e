import { codeInput, EXECUTOR_COST, type Executor, show, withoutFence } from "./executor.js";

export const javascriptExecutor: Executor = {
  name: "javascript_code_executor",
  description:
    "Runs a JavaScript program and returns what it logs. It has no modules, files or network, and nothing " +
    "is kept between calls.",
  cost: EXECUTOR_COST,
  input: codeInput("A whole program. Show results with console.log()."),
  async run({ code }, { sandbox, seed }) {
    const outcome = await sandbox.script({ language: "javascript", source: withoutFence(code), seed });
    return { ok: outcome.end.kind === "done", output: show(outcome, "console.log()") };
  },
};
