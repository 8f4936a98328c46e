// Writes each program from the question's words alone. A near miss is the program of a misread question.

const OPERATORS = { "greater than": ">", "at least": ">=", "at most": "<=", "less than": "<" };
const COMPARED = `(${Object.keys(OPERATORS).join("|")}) (-?\\d+)`;

/** Each entry is a pattern for a line of the question, and its Python, in which $1 and so on are the matches. */
function translate(line, table) {
  const [pattern, python] = table.find(([pattern]) => new RegExp(pattern).test(line));
  const matches = new RegExp(pattern).exec(line);
  return python.replace(/\$(\d)/g, (_, place) => OPERATORS[matches[place]] ?? matches[place]);
}

const rulesOf = (question) => question.match(/(?<=^- |^\d+\. |this step: ).*/gm) ?? [];

const LIST_STEPS = [
  [
    "add (\\d+) to each item whose index( plus 1|) .* of (\\d+)",
    "[x + $1 * ((i + bool('$2')) % $3 == 0) for i, x in enumerate(v)]",
  ],
  ["add (\\d+)", "[x + $1 for x in v]"],
  ["multiply .* (\\d+)", "[x * $1 for x in v]"],
  [`keep .* ${COMPARED}`, "[x for x in v if x $1 $2]"],
  [`subtract (\\d+) .* ${COMPARED}`, "[x - $1 * (x $2 $3) for x in v]"],
  ["modulo (\\d+)", "[x % $1 for x in v]"],
  ["do so (\\d+)", "[v[(i + $1) % len(v)] for i in range(len(v))]"],
  ["first item to the end", "v[1:] + v[:1]"],
  ["blocks of (\\d+)", "[x for i in range(0, len(v), $1) for x in v[i:i + $1][::-1]]"],
  ["stood before", "[x - y for x, y in zip(v, [0] + v)]"],
  ["sum of the items", "[sum(v[:i + 1]) for i in range(len(v))]"],
  ["first occurrence", "list(dict.fromkeys(v))"],
  [
    "largest .* move the (\\w+)",
    "v and [v.pop(sorted(range(len(v)), key=lambda i: (v[i], i if '$1' == 'last' else -i))[-1])] + v",
  ],
  ["divisible by (\\d+)", "sorted(v, key=lambda x: x % $1 != 0)"],
  ["reversed copy", "v + v[::-1]"],
];

const STRING_STEPS = [
  ["add ('..')", "v + $1"],
  ["replace every ('.') with ('.')", "v.replace($1, $2)"],
  ["reverse it", "v[::-1]"],
  ["shorten", "''.join(c for c, d in zip(v, ' ' + v) if c != d)"],
  ["vowel", "''.join(c * (1 + (c in 'aeiou')) for c in v)"],
  ["swap the letters", "''.join(v[i:i + 2][::-1] for i in range(0, len(v), 2))"],
  ["move the first (\\d+)", "v[$1:] + v[:$1]"],
  [
    "whose index( plus 1|) is a multiple of (\\d+)",
    "''.join(c for i, c in enumerate(v) if (i + bool('$1')) % $2)",
  ],
  ["letter (\\d+) places", "''.join(chr(97 + (ord(c) - 97 + $1) % 26) for c in v)"],
  ["by its index", "''.join(chr(97 + (ord(c) - 97 + i) % 26) for i, c in enumerate(v))"],
  ["to the first half", "v[(len(v) + 1) // 2:] + v[:(len(v) + 1) // 2]"],
  ["to the second half", "v[len(v) // 2:] + v[:len(v) // 2]"],
  ["after the first ('.')", "''.join(v.partition($1)[:2]) + v.partition($1)[2][::-1]"],
  ["take the earliest", "v and v.replace(max(sorted(v), key=v.count), '')"],
  ["take the latest", "v and v.replace(max(sorted(v)[::-1], key=v.count), '')"],
  ["even indexes", "v[::2] + v[1::2]"],
];

const chain = (table) => (question) =>
  `def f(v):\n${rulesOf(question)
    .map((line) => `    v = ${translate(line, table)}\n`)
    .join("")}    return v`;

const SLICE_MEASURES = [
  ["its sum", "s"],
  ["odd items", "odd"],
  ["different values", "len(seen)"],
  ["minus", "max(seen) - min(seen)"],
  ["two digits", "big"],
];

function slicesOf(question) {
  const bounds = rulesOf(question).filter((line) => !line.includes("divisible"));
  const tests = (pattern) =>
    bounds
      .filter((line) => pattern.test(line))
      .map((line) => `${translate(line, SLICE_MEASURES)} ${translate(line, [[COMPARED, "$1 $2"]])}`)
      .join(" and ") || "True";
  const goals = [
    ["the number of good", "result + count"],
    ["total length", "result + count * (end + 1) - total"],
    ["greatest length", "max(result, end + 1 - first)"],
    ["greatest sum", "max(result, sums[end + 1] - sums[first])"],
  ];
  const divisor = /divisible by (\d+)/.exec(question)?.[1] ?? 1;
  return {
    upper: tests(/most|less/),
    lower: tests(/least|greater/),
    divisor,
    fold: translate(question, goals),
  };
}

function slidingWindow(question) {
  const first = /(sum of |)the slice (xs\[.*?\])/.exec(question);
  if (first) return `def f(xs):\n    return ${first[1] ? "sum" : "list"}(${first[2]})`;
  const { upper, lower, divisor, fold } = slicesOf(question);
  return `from bisect import bisect_left
def edge(xs, drops):
    seen, s, odd, big, start, starts = {}, 0, 0, 0, 0, []
    for x in xs:
        seen[x] = seen.get(x, 0) + 1
        s, odd, big = s + x, odd + x % 2, big + (x > 9)
        while seen and drops(s, odd, big, seen):
            y = xs[start]
            seen[y] -= 1
            if not seen[y]:
                del seen[y]
            s, odd, big, start = s - y, odd - y % 2, big - (y > 9), start + 1
        starts.append(start)
    return starts
def f(xs):
    lows = edge(xs, lambda s, odd, big, seen: not (${upper}))
    highs = edge(xs, lambda s, odd, big, seen: ${lower})
    sums, result = [0], 0
    starts, totals = [[] for _ in range(${divisor})], [[0] for _ in range(${divisor})]
    for end, x in enumerate(xs):
        starts[sums[end] % ${divisor}].append(end)
        totals[sums[end] % ${divisor}].append(totals[sums[end] % ${divisor}][-1] + end)
        sums.append(sums[end] + x)
        own, added = starts[sums[-1] % ${divisor}], totals[sums[-1] % ${divisor}]
        a, b = bisect_left(own, lows[end]), bisect_left(own, highs[end])
        if a < b:
            count, first, total = b - a, own[a], added[b] - added[a]
            result = ${fold}
    return result`;
}

function everySlice(question) {
  const { upper, lower, divisor, fold } = slicesOf(question);
  return `def f(xs):
    sums, result, count = [0], 0, 1
    for x in xs:
        sums.append(sums[-1] + x)
    for first in range(len(xs)):
        seen, s, odd, big, total = set(), 0, 0, 0, first
        for end in range(first, len(xs)):
            x = xs[end]
            seen.add(x)
            s, odd, big = s + x, odd + x % 2, big + (x > 9)
            if not (${upper}):
                break
            if ${lower} and s % ${divisor} == 0:
                result = ${fold}
    return result`;
}

const STAIR_RULES = [
  ["lands (just before|on) a multiple of (\\d+)", "((stair + ('$1' != 'on')) % $2 != 0)"],
  ["in a row", "(move != last)"],
  ["move of (\\d) starts only from an (\\w+)", "(move != $1 or (stair - move) % 2 == ('$2' == 'odd'))"],
  ["move of (\\d) can be made in (\\d)", "($2 if move == $1 else 1)"],
  ["move of (\\d) never .* of (\\d)", "(move != $1 or last != $2)"],
];

/** A table that holds the last seven stairs. Far stairs come from powers of the matrix of one period. */
const stairs = (fast) => (question) => {
  const first = /stair (\d+) and goes up (\d+) stairs/.exec(question);
  if (first) return `def f(n):\n    return ${first[1]} + ${first[2]} * n`;
  const weight = ["1", ...rulesOf(question).map((line) => translate(line, STAIR_RULES))].join(" * ");
  return `from operator import mul
MOVES, M = [${/lengths are (.*?)\./.exec(question)[1].match(/\d/g)}], ${/modulo (\d+)/.exec(question)[1]}
PERIOD, W = 2 * ${/multiple of (\d+)/.exec(question)?.[1] ?? 1}, len(MOVES)
def climb(table, low, high):
    for stair in range(low + 1, high + 1):
        row = [sum(ways * ${weight} for last, ways in zip(MOVES + [0], table[-move])) % M for move in MOVES]
        table = table[1:] + [row]
    return table
def f(n):
    near = ${fast ? "min(n, 200 + (n - 200) % PERIOD)" : "n"}
    table = climb([[]] * 6 + [[0] * W + [1]], 0, near)
    if near == n:
        return sum(table[-1]) % M
    units = [[[int(r * W + c == k) for c in range(W)] for r in range(7)] for k in range(7 * W)]
    matrix = [sum(climb(unit, near, near + PERIOD), []) for unit in units]
    vector, count = sum(table, []), (n - near) // PERIOD
    while count:
        columns = list(zip(*matrix))
        if count & 1:
            vector = [sum(map(mul, vector, column)) % M for column in columns]
        matrix, count = [[sum(map(mul, row, column)) % M for column in columns] for row in matrix], count >> 1
    return sum(vector[-W:]) % M`;
};

const pairWeight = (question) => /Return the sum of (\S+)/.exec(question)?.[1] ?? "1";

const everyPair = (question) => `def f(xs):
    return sum(${pairWeight(question)} for j in range(len(xs)) for i in range(j) if ${["True", ...rulesOf(question)].join(" and ")})`;

/** Counts by value in blocks of 100, which is another method than the generator's. */
function blockedPairs(question) {
  const first = /returns (xs\[0\].*)\./.exec(question);
  if (first) return `def f(xs):\n    return ${first[1]}`;
  const part = (pattern, absent) => pattern.exec(question)?.[1] ?? absent;
  const [modulus, stride] = [part(/xs\[j\]\) % (\d)/, 1), part(/\(j - i\) % (\d)/, 1)];
  return `def f(xs):
    if len(xs) <= 60:
        ${everyPair(question).split("\n")[1].trim()}
    counts = [[([0] * 10100, [0] * 101) for _ in range(${modulus})] for _ in range(${stride})]
    def change(i, sign):
        fine, coarse = counts[i % ${stride}][xs[i] % ${modulus}]
        fine[xs[i]] += sign * ${pairWeight(question)}
        coarse[xs[i] // 100] += sign * ${pairWeight(question)}
    result, oldest, gap = 0, 0, ${part(/j - i >= (\d+)/, 1)}
    for j in range(gap, len(xs)):
        change(j - gap, 1)
        while oldest <= j - gap and j > 2 * oldest + ${part(/2 \* i \+ (\d+)/, "j")}:
            change(oldest, -1)
            oldest += 1
        fine, coarse = counts[j % ${stride}][(${part(/xs\[j\]\) % \d == (\d)/, 0)} - xs[j]) % ${modulus}]
        for sign, end in (1, min(10000, ${part(/xs\[i\] <= (.*)/, 10000)}) + 1), (-1, max(0, ${part(/xs\[i\] > (.*)/, -1)} + 1)):
            result += sign * (sum(coarse[:end // 100]) + sum(fine[end - end % 100:end]))
    return result`;
}

const DIGIT_STEPS = [
  ["are equal", "d != last"],
  ["at most (\\d)", "abs(d - last) <= $1"],
  ["add up to (\\d+)", "d + last != $1"],
  ['contain "(\\d+)"', "10 * last + d != $1"],
  ["", "True"],
];

function digitByDigit(question) {
  const first = /are from (\d) to (\d),/.exec(question);
  if (first) return `def f(n):\n    return sum(${first[1]} <= int(d) <= ${first[2]} for d in str(n))`;
  const [wanted, modulus] = /remainder (\d) when divided by (\d)/.exec(question)?.slice(1) ?? [0, 1];
  const counted = /the digit (\d) occurs/.exec(question)?.[1];
  return `def f(n):
    ways = {(None, 0, 0, 0, True): 1}
    for top in map(int, str(n${question.includes("both included") ? "" : " - 1"})):
        after = {}
        for (last, total, rest, odd, tight), count in ways.items():
            for d in range(top + 1 if tight else 10):
                if last is None and d == 0:
                    key = None, 0, 0, 0, tight and top == 0
                elif last is None or (${["True", ...rulesOf(question).map((line) => translate(line, DIGIT_STEPS))].join(" and ")}):
                    key = (d, (total + d) % ${modulus}, (10 * rest + d) % ${/divisible by (\d)/.exec(question)?.[1] ?? 1},
                           odd ^ (d == ${counted ?? -1}), tight and d == top)
                else:
                    continue
                after[key] = after.get(key, 0) + count
        ways = after
    return sum(c for key, c in ways.items() if key[0] is not None and key[1:4] == (${wanted}, 0, ${counted ? 1 : 0}))`;
}

const everyNumber = (question) =>
  `${digitByDigit(question).replace("def f", "def upto")}\ndef f(n):\n    return upto(n) if sum(1 for k in range(n) if str(k)) else 0`;

const MISREADINGS = [
  ["are greater than", "are at least"],
  ["that is at least", "that is greater than"],
  [/is at least(?= \d+$)/, "is greater than"],
  [/at most(?= -?\d+$)(?<!differ by at most)/, "less than"],
  ["index is", "index plus 1 is"],
  ["move the last", "move the first"],
  ["the first half", "the second half"],
  ["the earliest", "the latest"],
  ["lands on", "lands just before"],
  ["an even stair", "an odd stair"],
  [/(?<=xs\[i\] > xs\[j\] - |j - i >= )\d+/, (bound) => Number(bound) + 1],
  [/(?<= <= .* \+ )\d+$/, (bound) => Number(bound) - 1],
  ["n, both included, are", "n - 1 are"],
];

/** Every question that differs from this one by a rule left out. */
export function withoutARule(question) {
  return [...question.matchAll(/^(?:- |\d+\. ).*\n/gm)].map(
    ({ 0: line, index }) => question.slice(0, index) + question.slice(index + line.length),
  );
}

/** Every question that differs from this one by a bound that is one off, or a tie broken the other way. */
export function oneOff(question) {
  const lines = question.split("\n");
  const misread = lines.flatMap((line, place) =>
    MISREADINGS.map(([right, wrong]) => lines.with(place, line.replace(right, wrong)).join("\n")),
  );
  return [...new Set(misread)].filter((other) => other !== question);
}

const fenced = (write) => (question) => `\`\`\`python\n${write(question)}\n\`\`\``;

/** A slow program waits out the time limit, so it is written for one large problem only. */
function once(write) {
  let written = false;
  return (question) => {
    if (written || !question.includes("2 seconds")) return "";
    written = true;
    return fenced(write)(question);
  };
}

function programmer(write, slow) {
  const misreading = (variants) => (question) => {
    const all = variants(question);
    return all.length > 0 ? fenced(write)(all[question.length % all.length]) : "";
  };
  const shortcuts = {
    ignored_rule: misreading(withoutARule),
    off_by_one: misreading(oneOff),
    slow: slow && once(slow),
  };
  return { solve: fenced(write), shortcuts, size: ({ question }) => question.length, episodes: 1 };
}

export const CODE_SOLVERS = {
  list_function: programmer(chain(LIST_STEPS)),
  string_function: programmer(chain(STRING_STEPS)),
  slice_function: programmer(slidingWindow, everySlice),
  stairs_function: programmer(stairs(true), stairs(false)),
  pair_count: programmer(blockedPairs, everyPair),
  digit_count: programmer(digitByDigit, everyNumber),
};
