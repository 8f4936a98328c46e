// A second way to each family's answer. These read only the question, and search where the family
// calculates, so they also check that the wording says what was meant.
import Fraction from "fraction.js";

const numbers = (text) => (text.match(/\d+/g) ?? []).map(Number);
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => from + i);
const sum = (items) => items.reduce((a, b) => a + b, 0);
const pairs = (text) => [...text.matchAll(/\((\d+), (\d+)\)/g)].map((m) => [Number(m[1]), Number(m[2])]);

function only(items) {
  if (new Set(items).size !== 1) throw new Error(`expected one solution, found ${JSON.stringify(items)}`);
  return items[0];
}

function permutations(items) {
  if (items.length < 2) return [items];
  return items.flatMap((item, i) => permutations(items.toSpliced(i, 1)).map((rest) => [item, ...rest]));
}

function least(holds) {
  let n = 1;
  while (!holds(n)) n++;
  return n;
}

const SIZES = { second: 1, minute: 60, hour: 3600, day: 86400, week: 604800, millimetre: 1, centimetre: 10 };
Object.assign(SIZES, {
  metre: 1e3,
  kilometre: 1e6,
  inche: 1,
  feet: 12,
  yard: 36,
  ounce: 1,
  pound: 16,
  stone: 224,
});
const size = (unit) => SIZES[unit.replace(/s$/, "")];

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
function dayNumber([, day, name, year]) {
  const leap = (y) => Number(y % 4 === 0);
  const lengths = [31, 28 + leap(year), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
  const before = sum(lengths.slice(0, MONTHS.indexOf(name.slice(0, 3))));
  return sum(range(1999, year - 1).map((y) => 365 + leap(y))) + before + Number(day);
}

function followsARule(t) {
  const gaps = t.slice(1).map((term, i) => term - t[i]);
  const same = (items) => items.every((item) => item === items[0]);
  return (
    same(gaps.slice(1).map((gap, i) => gap - gaps[i])) ||
    gaps.slice(2).every((gap, i) => gap === gaps[i]) ||
    [2, 3].some((factor) => same(t.slice(1).map((term, i) => term - factor * t[i]))) ||
    t.slice(2).every((term, i) => term === t[i] + t[i + 1])
  );
}

function determinant(rows) {
  if (rows.length === 1) return rows[0][0];
  return sum(
    rows.map((row, i) => (-1) ** i * row[0] * determinant(rows.toSpliced(i, 1).map((r) => r.slice(1)))),
  );
}

export const SOLVERS = {
  arithmetic: (q) => new Function(`return ${/^What is (.+)\?$/.exec(q)[1]}`)(),

  unit_conversion(q) {
    const amounts = [...q.matchAll(/(minus )?(\d+) (\w+)/g)].map(
      ([, minus, n, unit]) => (minus ? -n : n) * size(unit),
    );
    return Math.floor(sum(amounts) / size(/many (?:whole )?(\w+)/.exec(q)[1]));
  },

  sequence(q) {
    const terms = /sequence (.+)\?/.exec(q)[1].split(", ").map(Number);
    const gap = terms.findIndex(Number.isNaN);
    return only(
      range(terms[gap - 1] - 20, terms[gap - 1] * 3 + 99).filter((n) => followsARule(terms.with(gap, n))),
    );
  },

  elapsed_time(q) {
    const dates = [...q.matchAll(/(\d+) ([A-Z]\w+) (\d{4})/g)].map(dayNumber);
    if (dates.length > 0) return dates[1] - dates[0] + Number(q.includes("both"));
    const [from, to] = q.match(/\d\d:\d\d/g).map((time) => Date.parse(`1970-01-01T${time}Z`) / 60_000);
    const gap = /every (\d+)/.exec(q)?.[1];
    if (gap) return range(from, to).filter((minute) => (minute - from) % gap === 0).length;
    return to - from + (q.includes("next day") ? 1440 : 0) - (/break of (\d+)/.exec(q)?.[1] ?? 0);
  },

  lineup(q) {
    const clues = [...q.matchAll(/(\w+) is (\d) places? (ahead of|behind) (\w+)/g)];
    const place = { [clues[0][1]]: 0 };
    for (const [, a, gap, side, b] of clues.flatMap(() => clues)) {
      const lead = side === "behind" ? -gap : Number(gap);
      if (a in place) place[b] = place[a] + lead;
      else if (b in place) place[a] = place[b] - lead;
    }
    const queue = Object.keys(place).sort((a, b) => place[a] - place[b]);
    only([numbers(q)[0], queue.length, place[queue.at(-1)] - place[queue[0]] + 1]);
    return queue[numbers(q).at(-1) - 1];
  },

  word_problem(q) {
    let stock = new Fraction(numbers(q)[0]);
    for (const sentence of q.split("in order: ")[1].split(". ")) {
      const [a, b = 1] = numbers(sentence);
      if (/receives/.test(sentence)) stock = stock.add(a * b);
      else if (/sells|uses/.test(sentence)) stock = stock.sub(a * b);
      else if (/gives/.test(sentence)) stock = stock.mul(b - a, b);
      else if (/increases/.test(sentence)) stock = stock.mul(100 + a, 100);
      else if (/worth/.test(sentence)) stock = stock.mul(a);
      else if (/packs/.test(sentence)) stock = stock.div(a).floor();
    }
    return stock.toFraction();
  },

  linear_equations(q) {
    const [, system, asked = "x"] = /^If (.+), what is (.+)\?/.exec(q) ?? /: (.+)/.exec(q);
    const compile = (text) =>
      new Function("x = 0", "y = 0", "z = 0", `return ${text.replace(/(\d)([xyz(])/g, "$1*$2")}`);
    const sides = system.split(/, | and /).map((equation) => compile(`${equation.replace("=", "- (")})`));
    const rows = sides.map((f) => sides.map((_, i) => f(...[0, 0, 0].with(i, 1)) - f()));
    const cramer = (i) => determinant(rows.map((row, r) => row.with(i, -sides[r]()))) / determinant(rows);
    return Number(compile(asked)(...sides.map((_, i) => cramer(i))).toFixed(6));
  },

  rates(q) {
    const [a, b, c, d] = numbers(q).map((n) => new Fraction(n));
    const third = q.includes("drain") ? c.neg() : c;
    const answers = {
      One: () => a.inverse().add(b.inverse()).add(third.inverse()).inverse(),
      Two: () => a.sub(b.mul(c)).div(b.add(d)),
      A: () => a.add(c).div(a.div(b).add(c.div(d))),
      How: () => b.mul(c).sub(b.mul(d)).div(d.sub(a)),
    };
    return answers[q.split(" ")[0]]().toFraction();
  },

  probability(q) {
    const bag = Object.fromEntries(
      [...q.split("marbles")[0].matchAll(/(\d+) (\w+)/g)].map((m) => [m[2], Number(m[1])]),
    );
    const event = /that (.+)\?/.exec(q)[1];
    const happens = (drawn) => {
      const hits = drawn.filter((colour) => event.endsWith(colour)).length;
      if (event.includes("same")) return new Set(drawn).size === 1;
      if (event.includes("least")) return hits > 0;
      return hits === (numbers(event)[0] ?? drawn.length);
    };
    const chance = (left, drawn) => {
      if (drawn.length === numbers(q)[3]) return new Fraction(Number(happens(drawn)));
      const branch = ([colour, count]) =>
        chance(q.includes("without") ? { ...left, [colour]: count - 1 } : left, [...drawn, colour]).mul(
          count,
          sum(Object.values(left)),
        );
      return Object.entries(left)
        .map(branch)
        .reduce((x, y) => x.add(y));
    };
    return chance(bag, []).toFraction();
  },

  state_tracking(q) {
    const [opening, ...moves] = q.split(". ");
    const program = moves.map((move) =>
      move
        .replace(/^Move (\d+) from (.) to (.)/, "$2 -= $1; $3 += $1")
        .replace(/^Swap the contents of (.) and (.)/, "[$1, $2] = [$2, $1]")
        .replace(
          /^Move half of (.), rounded down, to (.)/,
          "$2 += Math.floor($1 / 2); $1 = Math.ceil($1 / 2)",
        )
        .replace(/^Add to (.) as many new coins as (.) holds/, "$1 += $2")
        .replace(
          /^If (.) holds more than (.), remove (\d+) from (.); otherwise add (\d+) to (.)/,
          "if ($1 > $2) $4 -= $3; else $6 += $5",
        )
        .replace(/^How many coins does (.).*/, "return $1"),
    );
    return new Function("A", "B", "C", "D", program.join(";"))(...numbers(opening));
  },

  number_theory(q) {
    const n = numbers(q);
    if (q.includes("^")) return BigInt(n[0]) ** BigInt(n[1]) % BigInt(n[2]);
    if (q.includes("integer x")) return least((x) => (n[0] * x) % n[2] === n[1]);
    if (q.includes("least")) return least((x) => n.every((rest, i) => i % 2 === 1 || x % n[i + 1] === rest));
    return range(n[0], n[1]).filter((x) => (x % n[2] === 0 || x % n[3] === 0) && x % n[4] !== 0).length;
  },

  shortest_path(q) {
    const toll = Number(/toll of (\d+)/.exec(q)?.[1] ?? 0);
    const roads = [...q.matchAll(/(\w) to (\w) (\d+)/g)].map(([, a, b, cost]) => [a, b, Number(cost) + toll]);
    if (q.includes("two-way")) roads.push(...roads.map(([a, b, cost]) => [b, a, cost]));
    const [, start, end, stop = start] = /from (\w) to (\w)(?: that visits (\w))?/.exec(q);
    const settled = new Set();
    for (const open = [[0, start, start === stop]]; ; open.sort((a, b) => b[0] - a[0])) {
      const [cost, town, stopped] = open.pop();
      if (town === end && stopped) return cost;
      if (settled.has(town + stopped)) continue;
      settled.add(town + stopped);
      for (const [a, b, more] of roads) if (a === town) open.push([cost + more, b, stopped || b === stop]);
    }
  },

  knapsack(q) {
    const [items, bound] = [pairs(q), numbers(q).at(-1)];
    const most = /At most (\d)/.exec(q)?.[1] ?? 99;
    const [, x, y] = /(\w) and (\w) cannot/.exec(q) ?? [];
    const [, user, needed] = /(\w) can be taken only with (\w)/.exec(q) ?? [];
    const best = (i, taken, weight, value) => {
      if (i < items.length) {
        const more = best(i + 1, [...taken, "ABCDEFGHI"[i]], weight + items[i][0], value + items[i][1]);
        return Math.max(more, best(i + 1, taken, weight, value));
      }
      const has = (name) => taken.includes(name);
      if (taken.length > most || (has(x) && has(y)) || (has(user) && !has(needed))) return -1e9;
      if (q.includes("greatest")) return weight <= bound ? value : -1e9;
      return value >= bound ? -weight : -1e9;
    };
    return Math.abs(best(0, [], 0, 0));
  },

  scheduling(q) {
    if (q.startsWith("One machine")) {
      const cost = (order) =>
        sum(order.map(([hours], i) => hours * sum(order.slice(i).map(([, fee]) => fee))));
      return Math.min(...permutations(pairs(q)).map(cost));
    }
    if (q.startsWith("Two workers")) {
      const share = ([job, ...rest], a, b) =>
        job ? Math.min(share(rest, a + job, b), share(rest, a, b + job)) : Math.max(a, b);
      return share(numbers(q), 0, 0);
    }
    const pause = Number(/only (\d)/.exec(q)?.[1] ?? 0);
    const jobs = [...q.matchAll(/(\w) takes (\d+)([^;.]*)/g)];
    const ends = {};
    for (let hour = 0; Object.keys(ends).length < jobs.length; hour++) {
      for (const [, name, hours, needs] of jobs) {
        if ((needs.match(/[A-Z]/g) ?? []).every((other) => ends[other] + pause <= hour))
          ends[name] ??= hour + Number(hours);
      }
    }
    return Math.max(...Object.values(ends));
  },

  // `lookUp(name)` gives what the real search tool finds under that title.
  async fact_lookup(q, lookUp) {
    const [, measure, first, sign, second] = /is the (.+) of the \w+ (\w+)(?: (\w+) that of (\w+))?/.exec(q);
    const figure = async (name) =>
      Number(new RegExp(`Its ${measure} is (\\d+)`).exec(await lookUp(name, measure))[1]);
    return (await figure(first)) + (second ? (sign === "plus" ? 1 : -1) * (await figure(second)) : 0);
  },

  async fact_chain(q, lookUp) {
    const follow = async (name, field) => new RegExp(`Its ${field} is (\\w+)`).exec(await lookUp(name))[1];
    const [, path, start, own] = /^What is the (.+) of the \w+ (\w+?)(?:, plus the (.+) of \w+)?\?/.exec(q);
    let reached = start;
    for (const field of path.split(" of the ").reverse()) reached = await follow(reached, field);
    return Number(reached) + (own ? Number(await follow(start, own)) : 0);
  },

  async assembly(q, lookUp) {
    const byPrice = q.includes("coins");
    const total = async (name) => {
      const text = await lookUp(name);
      const part = /costs (\d+) coins and weighs (\d+)/.exec(text);
      if (part) return Number(part[byPrice ? 1 : 2]);
      let amount = byPrice ? Number(/adds (\d+)/.exec(text)?.[1] ?? 0) : 0;
      for (const [, count, inner] of text.matchAll(/(\d) ([A-Z]\w+)/g))
        amount += count * (await total(inner));
      return amount;
    };
    return (numbers(q)[0] ?? 1) * (await total(/(\w+) machine/.exec(q)[1]));
  },
};
