import { type Method, useTool } from "./method.js";

/** A step's wording, and Python for the value `v` after it. `$1` and `$2` stand for the wording's figures. */
type Phrase = readonly [wording: RegExp, python: string];

const PHRASES: readonly Phrase[] = [
  [/keeps? (?:the items|those) that are greater than (-?\d+)/, "[x for x in v if x > $1]"],
  [/keeps? (?:the items|those) that are at most (-?\d+)/, "[x for x in v if x <= $1]"],
  [/adds? (\d+) to each(?! item whose)/, "[x + $1 for x in v]"],
  [/multipl(?:y|ies) each (?:item )?by (\d+)/, "[x * $1 for x in v]"],
  [/subtract (\d+) from each item that is at least (-?\d+)/, "[x - $1 * (x >= $2) for x in v]"],
  [/its remainder modulo (\d+)/, "[x % $1 for x in v]"],
  [
    /add (\d+) to each item whose index is a multiple of (\d+)/,
    "[x + $1 * (i % $2 == 0) for i, x in enumerate(v)]",
  ],
  [/move the first item to the end(?!,)/, "v[1:] + v[:1]"],
  [/to the end, and do so (\d+) times/, "[v[(i + $1) % len(v)] for i in range(len(v))]"],
  [/blocks of (\d+)/, "[x for i in range(0, len(v), $1) for x in v[i:i + $1][::-1]]"],
  [/the item that stood before it/, "[x - before for before, x in zip([0] + v, v)]"],
  [/sum of the items up to and including it/, "[sum(v[:i + 1]) for i in range(len(v))]"],
  [/first occurrence of each value/, "list(dict.fromkeys(v))"],
  [/that are divisible by (\d+) to the front/, "sorted(v, key=lambda x: x % $1 > 0)"],
  [/move the largest item/, "[v.pop(max(range(len(v)), key=lambda i: (v[i], i))) for _ in v[:1]] + v"],
  [/append a reversed copy/, "v + v[::-1]"],
  [/in reverse order|reverse it\b/, "v[::-1]"],
  [/returns the slice xs(\[[-\d:]+\])/, "v$1"],
  [/returns the sum of the slice xs(\[[-\d:]+\])/, "sum(v$1)"],
  [/add ('\w+') to its end/, "v + $1"],
  [/replace every ('\w') with ('\w')/, "v.replace($1, $2)"],
  [/shorten each run/, "''.join(c for before, c in zip(' ' + v, v) if c != before)"],
  [/each vowel \((\w+)\) twice/, "''.join(c * (1 + (c in '$1')) for c in v)"],
  [/swap the letters at indexes 0 and 1/, "''.join(v[i:i + 2][::-1] for i in range(0, len(v), 2))"],
  [/move the first (\d+) letters to the end/, "v[$1:] + v[:$1]"],
  [/letters whose index is a multiple of (\d+)/, "''.join(c for i, c in enumerate(v) if i % $1)"],
  [/shift each letter (\d+) places/, "''.join(chr(97 + (ord(c) - 97 + $1) % 26) for c in v)"],
  [/alphabet by its index/, "''.join(chr(97 + (ord(c) - 97 + i) % 26) for i, c in enumerate(v))"],
  [/swap its two halves/, "v[(len(v) + 1) // 2:] + v[:(len(v) + 1) // 2]"],
  [/the part after the first ('\w')/, "''.join(v.partition($1)[:2]) + v.partition($1)[2][::-1]"],
  [/the most frequent letter/, "v and v.replace(max(sorted(v), key=v.count), '')"],
  [/letters at even indexes first/, "v[::2] + v[1::2]"],
];

/** Writes a function as one line for each step that the question names, and tries it on the question's example. */
export const FUNCTIONS: readonly Method[] = [
  {
    fits: /^Write a Python function f\(\w+\) that takes a (list of integers|string)/,
    async *solve(question) {
      const steps = PHRASES.flatMap(([wording, python]) =>
        [...question.matchAll(new RegExp(wording, "g"))].map((found) => ({
          at: found.index,
          line: `    v = ${python.replace(/\$(\d)/g, (_, place) => found[place] ?? "")}`,
        })),
      ).sort((a, b) => a.at - b.at);
      const [, call, result] = /For example, (f\(.*\)) is (.*)\.$/.exec(question) ?? [];
      if (!call) return undefined;
      const source = ["def f(v):", ...steps.map(({ line }) => line), "    return v"].join("\n");
      const trial = `${source}\n\nprint(${call} == ${result})`;
      const said = yield* useTool("python_code_executor", trial, "Try the function on the example first.");
      return said.startsWith("True") ? source : undefined;
    },
  },
];
