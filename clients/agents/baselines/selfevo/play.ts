import type { Observation } from "../../../../envs/core/environment.js";
import type { Play } from "../../agent.js";
import { ALGEBRA } from "./algebra.js";
import { COMPUTING } from "./computing.js";
import { guessExpression, readExpression } from "./expression.js";
import { FORMULAS } from "./formulas.js";
import { FUNCTIONS } from "./functions.js";
import { INQUIRIES } from "./inquiries.js";
import { LOOK_UPS } from "./look-ups.js";
import { MATHEMATICS } from "./mathematics.js";
import { MEASURES } from "./measures.js";
import { calculate, type Method, NUMBER, PYTHON, useTool } from "./method.js";
import { PUZZLES } from "./puzzles.js";

const LONGEST_QUESTION = 4000;
/** A question up to this long may be no more than the expression that it holds. */
const SHORT_QUESTION = 80;
const OPERATION = /[\d)] ?(?:[-+*/^×÷−]+ ?-?|% of )[(\d]/;
/** An equation or an unknown, which no calculator settles. */
const SYMBOLIC = /=|(?<![a-z])x\b/;
const CAREFUL = { prompt_style: "chain_of_thought", reasoning_depth: 5, use_tools: true };

/** The first that fits is used, so the looser wordings come last. */
const METHODS = [
  COMPUTING,
  FUNCTIONS,
  FORMULAS,
  MEASURES,
  LOOK_UPS,
  INQUIRIES,
  PUZZLES,
  ALGEBRA,
  MATHEMATICS,
].flat();

function calculating(read: (question: string) => string | undefined): Method {
  return {
    fits: { test: (question) => read(question) !== undefined },
    solve: (question) =>
      calculate(read(question) ?? "", "The calculator is the cheapest tool, so try it first."),
  };
}

const CALCULATE = calculating(readExpression);
const GUESS = calculating((question) => (OPERATION.test(question) ? guessExpression(question) : undefined));

const SEARCH: Method = {
  fits: /^\D*$/,
  async *solve(question) {
    const output = yield* useTool(
      "search_tool",
      question.slice(0, 200),
      "The question gives no figures, so look it up.",
    );
    return NUMBER.exec(output.replace(/^\s*\d+\. /, "").split("\n")[0] ?? "")?.[0];
  },
};

/** Tries the methods that fit the question's wording, and changes its strategy after a wrong answer. */
export async function* playScriptedSelfEvo(first: Observation): Play {
  const question = String(first.question).slice(0, LONGEST_QUESTION);
  const fitting = (...methods: Method[]): Method[] => methods.filter(({ fits }) => fits.test(question));
  const own = fitting(...METHODS).slice(0, 1);
  if (own[0]?.needsPython && !JSON.stringify([first.prompt, first.tools]).includes(PYTHON)) {
    const reasoning = `Its method is a program, and Python is not on offer. List ${PYTHON} in the option tools.`;
    yield { action: { type: "give_up" }, reasoning };
    return;
  }
  const mayGuess =
    question.length <= SHORT_QUESTION && !SYMBOLIC.test(question) && /retry|another try/i.test(first.prompt);
  const methods =
    own.length === 0 ? fitting(CALCULATE, SEARCH) : [...(mayGuess ? fitting(GUESS) : []), ...own];
  let sent: string | undefined;
  for (const method of methods) {
    if (sent !== undefined) {
      const reasoning = `${sent} was wrong, so the question is more than its expression. Work more carefully.`;
      yield { action: { type: "modify_strategy", strategy: CAREFUL }, reasoning };
    }
    sent = yield* method.solve(question);
    if (sent !== undefined)
      yield { action: { type: "submit", answer: sent }, reasoning: "Send what the tools gave." };
  }
  yield { action: { type: "give_up" }, reasoning: "No method is left that fits the question." };
}
