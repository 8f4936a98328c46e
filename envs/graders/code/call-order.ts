// Tests with few possible results, such as True, False, True, are often passed by a program that ignores its
// arguments and counts its calls. So a program that has passed plays some of its calls again, in another order.

import type { Messages, Program, Reply, Trial } from "../../sandbox/trial.js";
import { judgeSeconds } from "./allowance.js";

type Call = { readonly message: Messages["player"]; readonly seconds: number; readonly reply: Reply };

/** So many first calls are kept, besides the last. */
const KEPT = 32;
const REPLAYED = 4;

/** Asks the player of a trial, and remembers what it said. */
export class CallLog {
  readonly #trial: Trial;
  readonly #calls: Call[] = [];

  constructor(trial: Trial) {
    this.#trial = trial;
  }

  async ask(message: Messages["player"], seconds: number): Promise<Reply> {
    const reply = await this.#trial.ask("player", message, seconds);
    this.#calls[Math.min(this.#calls.length, KEPT)] = { message, seconds, reply };
    return reply;
  }

  /** Whether the program, loaded anew, answers otherwise when its last call comes first. */
  async dependsOnOrder(program: Program): Promise<boolean> {
    const calls = this.#calls;
    const last = calls.at(-1);
    const results = new Set(calls.map(resultOf)).size;
    // Results that all differ cannot be guessed, and results that are all alike need no count.
    if (!last || results === 1 || results === calls.length || wantsState(calls)) return false;
    await this.#trial.loadProgram(program, judgeSeconds(last.seconds, 0));
    for (const call of [last, ...calls.slice(0, -1)].slice(0, REPLAYED)) {
      const reply = await this.#trial.ask("player", call.message, call.seconds);
      if (resultOf({ reply }) !== resultOf(call)) return true;
    }
    return false;
  }
}

/** An error's message may hold anything. */
function resultOf({ reply: { kind, text } }: Pick<Call, "reply">): string {
  return kind === "value" ? text : kind;
}

/** Whether the tests have accepted two results for the same arguments. */
function wantsState(calls: readonly Call[]): boolean {
  const latest = new Map(calls.map((call) => [call.message[1], resultOf(call)]));
  return calls.some((call) => latest.get(call.message[1]) !== resultOf(call));
}
