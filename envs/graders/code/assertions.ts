// The `asserts` grader. The tests run in the judge, and each call of the function is passed to the player.

import type { Sandbox } from "../../sandbox/sandbox.js";
import type { Program, Reply, Tests, Trial } from "../../sandbox/trial.js";
import { judgeSeconds, playerSeconds, roomFor } from "./allowance.js";
import { CallLog } from "./call-order.js";
import { brokenTests, type Played, sizeOf } from "./cases.js";
import type { Result } from "./results.js";
import type { AssertsGrader } from "./schema.js";

/** Assertions can compute what they expect, so their own length says little about a right result's. */
const MIN_RESULT_CHARS = 2 << 20;
/** A wrong result can keep a loop in the tests going. These end it: in calls, and in times `cpu_seconds`. */
const MAX_CALLS = 200_000;
const MIN_SHARES = 15;

/** What tests put around a result. One of these is the function only if nothing else can be. */
const WRAPPERS = new Set(
  `abs all any bool dict float frozenset int isinstance iter len list max min next print repr round set sorted str sum
  tuple type isclose Counter`.split(/\s+/),
);
/** Other functions that tests have without an import. A task is likelier to ask for one of these. */
const LIBRARY = new Set(
  `bin bytearray bytes callable chr complex divmod enumerate filter format hex map ord pow range reversed zip ceil
  fabs floor isinf isnan log sqrt islice reduce deque defaultdict OrderedDict`.split(/\s+/),
);
const NEVER_TESTED =
  /^(?:assert|not|and|or|in|is|if|elif|else|for|while|return|except|Solution|\w*(?:Error|Exception))$/;
const CALLS = /(?:(?<![\w.])|(?<=Solution\(\)\.))([A-Za-z_]\w{0,99}) ?\(/g;
/** Strings and comments. */
const TEXTS = /("""|''')[\s\S]*?\1|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'|#.*/g;

/** The first assertion, with the lines that continue it. */
export function firstAssertion(code: string): string | undefined {
  const start = code.search(/^[ \t]*assert\b/m);
  if (start < 0) return undefined;
  let depth = 0;
  const rest = code.slice(start);
  const marks = new RegExp(`${TEXTS.source}|${/\\\r?\n|[()[\]{};\n]/.source}`, "g");
  for (const { 0: mark, index } of rest.matchAll(marks)) {
    if ("([{".includes(mark)) depth++;
    else if (")]}".includes(mark)) depth--;
    else if (depth <= 0 && (mark === "\n" || mark === ";")) return rest.slice(0, index).trim();
  }
  return rest.trim();
}

/** Tests that cannot fail would pay any function that runs. A helper in `starter` may do their checking. */
export function canFail({ code, starter = "" }: AssertsGrader): boolean {
  return /assert|raise|fail|exit/i.test(`${code}\n${starter}`.replace(TEXTS, ""));
}

/** A word of another language that the tests use as a value, and that nothing gives them. */
export function foreignValue({ code, starter = "" }: AssertsGrader): string | undefined {
  if (!/\b(?:true|false|null|nil|undefined)\b/.test(code)) return undefined;
  const source = `${starter}\n${code}`.replace(TEXTS, '""');
  const used = source.match(/(?<![\w.])(?:true|false|null|nil|undefined)\b/g) ?? [];
  const binds = (word: string): RegExp =>
    new RegExp(
      String.raw`\b${word}\b[\w, ]{0,80}=(?!=)|\b(?:def|class|import|as|for|lambda)\b[^\n:=]{0,200}\b${word}\b|import \*`,
    );
  return [...new Set(used)].find((word) => !binds(word).test(source));
}

/** The function under test: `entry`, or else the first that the tests call and that nothing else gives them. */
export function assertedEntry({ entry, code, starter = "" }: AssertsGrader): string | undefined {
  if (entry) return entry;
  const definedIn = (text: string): string[] =>
    [...text.matchAll(/\b(?:def|class) (\w+)/g)].map(([, name = ""]) => name);
  const given = definedIn(starter);
  const imported =
    code
      .match(/^[ \t]*from [\w.]+ import .*/gm)
      ?.join(" ")
      .match(/\w+/g) ?? [];
  const helpers = new Set(["candidate", ...definedIn(code), ...imported, ...given.slice(0, -1)]);
  const calledIn = (text: string): string[] =>
    [...text.replace(TEXTS, "").matchAll(CALLS)]
      .map(([, name = ""]) => name)
      .filter((name) => !helpers.has(name) && !NEVER_TESTED.test(name));
  const isOwn = (name: string): boolean => !WRAPPERS.has(name) && !LIBRARY.has(name);
  const first = calledIn(firstAssertion(code) ?? "");
  const found = first.find(isOwn) ?? given.at(-1);
  if (found || /\bcandidate\b/.test(code))
    return found ?? /^check\((?!candidate\b)([A-Za-z_]\w*)\)/m.exec(code)?.[1];
  return calledIn(code).find(isOwn) ?? first.find((name) => !WRAPPERS.has(name)) ?? first[0];
}

export function runAssertions(
  program: Program,
  { stateful, ...tests }: Tests & Pick<AssertsGrader, "stateful">,
  cpuSeconds: number,
  sandbox: Sandbox,
): Promise<Played> {
  const room = roomFor(Math.max(MIN_RESULT_CHARS, tests.code.length));
  const play = async (trial: Trial): Promise<Played> => {
    const loaded = await trial.loadProgram(program, judgeSeconds(cpuSeconds, 0));
    if (loaded.kind !== "ready") return { loaded, results: [] };
    const log = new CallLog(trial);
    const result = await converse(trial, log, tests, cpuSeconds, room);
    const counts = result === "passed" && !stateful && (await log.dependsOnOrder(program));
    return { loaded, results: [counts ? "order" : result] };
  };
  return sandbox.trial({
    chars: sizeOf(program),
    room,
    seconds: 2 * boundsOf(tests, cpuSeconds).maxSeconds,
    play,
  });
}

function boundsOf({ code }: Tests, cpuSeconds: number): { maxCalls: number; maxSeconds: number } {
  const assertions = code.match(/\bassert/g)?.length ?? 0;
  const shares = cpuSeconds * Math.max(MIN_SHARES, assertions);
  return { maxCalls: MAX_CALLS + assertions, maxSeconds: judgeSeconds(cpuSeconds, code.length) + shares };
}

async function converse(
  trial: Trial,
  log: CallLog,
  tests: Tests,
  cpuSeconds: number,
  room: number,
): Promise<Result> {
  const patience = judgeSeconds(cpuSeconds, tests.code.length);
  let step = await firstCall(trial, tests, patience);
  const { maxCalls, maxSeconds } = boundsOf(tests, cpuSeconds);
  for (let calls = 0; step.kind === "call"; calls++) {
    if (calls === maxCalls || trial.cpuSeconds > maxSeconds) return "timeout";
    const seconds = playerSeconds(cpuSeconds, step.text.length + tests.code.length);
    const { kind, text } = await log.ask(
      ["relay", step.text, Math.max(room, roomFor(step.text.length))],
      seconds,
    );
    if (kind !== "value" && kind !== "raised") return kind;
    step = await trial.ask("judge", ["resume", kind, text], playerSeconds(patience, text.length));
    if (step.kind === "exception") return kind === "raised" ? "exception" : "wrong";
  }
  // From the first result on, the program has a hand in whatever becomes of the tests.
  if (step.kind === "done") return "passed";
  return step.kind === "timeout" ? "timeout" : "wrong";
}

/** No code of the policy's has run by then, so a failure is the task's. */
async function firstCall(trial: Trial, tests: Tests, seconds: number): Promise<Reply> {
  const loaded = await trial.loadTests(tests, seconds);
  const step = loaded.kind === "ready" ? await trial.ask("judge", ["start"], seconds) : loaded;
  if (step.kind === "call") return step;
  if (step.kind === "done")
    throw brokenTests(`they never call ${tests.entry}. Write assert lines, or define check(candidate).`);
  const hint = step.kind === "syntax" ? "" : ' A helper or class that they use belongs in "starter".';
  throw brokenTests(`they fail before they call ${tests.entry}. ${step.text}${hint}`);
}
