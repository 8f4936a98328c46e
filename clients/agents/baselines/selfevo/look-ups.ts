import type { Play } from "../../agent.js";
import { calculate, type Method, useTool } from "./method.js";

/** The first passage about a name. */
async function* lookUp(name: string): Play<string> {
  const why = `The question does not give the facts about ${name}.`;
  const found = yield* useTool("search_tool", name, why);
  return found.split("\n").find((line) => line.includes(`. ${name}: `)) ?? "";
}

const figure = (label: string, passage: string): number =>
  Number(new RegExp(`${label} (\\d+)`).exec(passage)?.[1] ?? 0);

/** Methods for questions whose facts only the search tool has. */
export const LOOK_UPS: readonly Method[] = [
  {
    fits: /^What is the badge number of the mentor|^Start at the pilot \w+, and make \d+ moves/,
    async *solve(question) {
      const chooses = question.startsWith("Start");
      const moves = chooses ? figure("make", question) : question.split("mentor").length - 1;
      let pilot = yield* lookUp(/pilot (\w+)/.exec(question)?.[1] ?? "");
      const badges: number[] = [];
      while (badges.length < moves) {
        const link = chooses && figure("number", pilot) % 2 ? /Rival: (\w+)/ : /Mentor: (\w+)/;
        pilot = yield* lookUp(link.exec(pilot)?.[1] ?? "");
        badges.push(figure("number", pilot));
      }
      return chooses ? yield* calculate(badges.join(" + "), "Add the badges up.") : String(badges.at(-1));
    },
  },
  {
    fits: /^What is the (total )?population of/,
    async *solve(question) {
      const lowest = Number(/\d+/.exec(question)?.[0] ?? -1);
      let total = 0;
      for (const name of question.slice(1, question.indexOf("?")).match(/[A-Z]\w+/g) ?? []) {
        const facts = yield* lookUp(name);
        if (figure("altitude is", facts) > lowest) total += figure("population is", facts);
      }
      return String(total);
    },
  },
  {
    fits: /^How many coins do \d+ \w+ machines cost today/,
    async *solve(question) {
      const known = new Map<string, string>();
      /** An expression for the cost of all that a text counts, such as `3 Orbek and 2 Kelin`. */
      async function* costOf(text: string): Play<string> {
        const parts: string[] = [];
        for (const [, count, name = ""] of text.matchAll(/(\d+) ([A-Z]\w+)/g)) {
          if (!known.has(name)) {
            const facts = yield* lookUp(name);
            known.set(name, `${figure("(?:costs|adds)", facts)} + ${yield* costOf(facts)}`);
          }
          parts.push(`${count} * (${known.get(name)})`);
        }
        return parts.join(" + ") || "0";
      }
      return yield* calculate(yield* costOf(question), "Every price is found.");
    },
  },
];
