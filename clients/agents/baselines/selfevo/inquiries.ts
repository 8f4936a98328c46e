import type { Play } from "../../agent.js";
import { type Method, useTool } from "./method.js";

const numbersIn = (text: string): number[] => (text.match(/\d+/g) ?? []).map(Number);
const upTo = (count: number): number[] => Array.from({ length: count }, (_, place) => place + 1);

/** The least number from `low` to `high` that passes a test which all higher ones pass. `high` is not tested. */
async function* bisect(low: number, high: number, passes: (n: number) => Play<boolean>): Play<number> {
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (yield* passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Methods that ask a tool, and choose the next question by its reply. */
export const INQUIRIES: readonly Method[] = [
  {
    fits: /^A project has \d+ commits.*is the one before it\./,
    async *solve(question) {
      const first = yield* bisect(1, numbersIn(question)[0] ?? 1, async function* (commit) {
        return (yield* useTool("run_tests", { commit }, "Halve the suspects.")).includes("fail");
      });
      return String(first);
    },
  },
  {
    fits: /One is fake, and is (heavier|lighter) than/,
    async *solve(question) {
      let [low, count] = [1, numbersIn(question)[0] ?? 1];
      while (count > 1) {
        const third = Math.round(count / 3);
        const [left, right] = [low, low + third].map((from) => `${from}-${from + third - 1}`);
        const said = yield* useTool("weigh", { left, right }, "Weigh one third against another.");
        if (said.includes("balance")) [low, count] = [low + 2 * third, count - 2 * third];
        else
          [low, count] = [said.includes("left") === question.includes("heavier") ? low : low + third, third];
      }
      return String(low);
    },
  },
  {
    fits: /Use the compare tool to sort/,
    async *solve(question) {
      const order: number[] = [];
      for (const a of upTo(numbersIn(question)[0] ?? 0)) {
        const place = yield* bisect(0, order.length, async function* (at) {
          const said = yield* useTool(
            "compare",
            { a, b: order[at] },
            "Halve the places where the box may go.",
          );
          return numbersIn(said)[0] === a;
        });
        order.splice(place, 0, a);
      }
      return order.join(", ");
    },
  },
  {
    fits: /^A field has \d+ rows of \d+ cells/,
    async *solve(question) {
      let [rows = 0, column = 0] = numbersIn(question);
      const wet: number[] = [];
      while (wet.length < rows) {
        const input = { row: wet.length + 1, column };
        if (column > 0 && (yield* useTool("inspect", input, "Walk along the edge.")).includes("dry"))
          column--;
        else wet.push(column);
      }
      return wet.join(", ");
    },
  },
  {
    fits: /Each of \d+ lamps.*is wired to one hidden switch/,
    async *solve(question) {
      const [switches = 0, , , lamps = 0] = numbersIn(question);
      let wired = upTo(lamps).map(() => 1);
      for (let bit = 1; bit < switches; bit *= 2) {
        const on = upTo(switches).filter((number) => (number - 1) & bit);
        const said = yield* useTool(
          "set_switches",
          { on: on.join(", ") },
          "Read one binary digit of each switch.",
        );
        const lit = said.split(/\W+/);
        wired = wired.map(
          (number, lamp) => number + (lit.includes(String.fromCharCode(65 + lamp)) ? bit : 0),
        );
      }
      return wired.join(", ");
    },
  },
  {
    fits: /Use the test_pool tool to find which/,
    async *solve(question) {
      const [samples = 0, , , infected = 1] = numbersIn(question);
      const found: number[] = [];
      while (found.length < infected) {
        const from = (found.at(-1) ?? 0) + 1;
        const next = yield* bisect(from, samples, async function* (to) {
          const said = yield* useTool("test_pool", { samples: `${from}-${to}` }, "Halve the suspects.");
          return said.includes("Positive");
        });
        found.push(next);
      }
      return found.join(", ");
    },
  },
];
