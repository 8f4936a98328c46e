import type { Observation } from "../../../envs/core/environment.js";
import type { Play } from "../agent.js";

/** Turns a question into one tool call, and the tool's output into an answer. */
type Rule = {
  readonly reasoning: string;
  readonly tool: string;
  inputFor(question: string): string | undefined;
  answerIn(output: string): string | undefined;
};

const LONGEST_QUESTION = 2000;
const NUMBER = /-?\d+(?:[./]\d+)?/;
const firstNumber = (output: string): string | undefined => new RegExp(`^${NUMBER.source}`).exec(output)?.[0];

const RULES: readonly Rule[] = [
  {
    reasoning: "The question holds an equation, so try whole numbers in Python.",
    tool: "python_code_executor",
    inputFor(question) {
      const sides = /([-+*/()\dx. ]+)=([-+*/()\dx. ]*[\dx)])/.exec(question)?.slice(1);
      if (!sides?.join().includes("x")) return undefined;
      const [left, right] = sides.map((side) => side.trim().replace(/([\d)])(?=[x(])/g, "$1*"));
      return `print(next(x for x in range(-2000, 2001) if abs(${left} - (${right})) < 1e-9))`;
    },
    answerIn: firstNumber,
  },
  {
    reasoning: "The question holds an expression, which the calculator can work out.",
    tool: "calculator",
    inputFor: (question) =>
      question
        .replace(/% of /g, " / 100 * ")
        .match(/[(\d][-+*/^×÷().\d ]*[\d)]/g)
        ?.filter((text) => /[\d)] ?[-+*/^×÷]+ ?[(\d]/.test(text))
        .sort((a, b) => b.length - a.length)[0],
    answerIn: firstNumber,
  },
  {
    reasoning: "The question gives no figures, so look it up.",
    tool: "search_tool",
    inputFor: (question) => (NUMBER.test(question) ? undefined : question.slice(0, 200)),
    answerIn: (output) => NUMBER.exec(output.replace(/^\s*\d+\. /, "").split("\n")[0] ?? "")?.[0],
  },
];

/** Tries each rule that fits the question, and gives up when none is left. It understands no prose. */
export async function* playScriptedSelfEvo(first: Observation): Play {
  const question = String(first.question).slice(0, LONGEST_QUESTION);
  for (const { reasoning, tool, inputFor, answerIn } of RULES) {
    const input = inputFor(question);
    if (input === undefined) continue;
    const { tool_output } = yield { action: { type: "use_tool", tool, input }, reasoning };
    const answer = answerIn(String(tool_output));
    if (answer !== undefined)
      yield { action: { type: "submit", answer }, reasoning: "Send what the tool gave." };
  }
  yield { action: { type: "give_up" }, reasoning: "No rule is left that fits the question." };
}
