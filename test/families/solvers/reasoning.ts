import { lookUp, numbersIn, solveRows, total, upTo } from "./exact.js";

const namesIn = (text) => text.match(/\b[A-Z]\w*/g);

function sequence(question) {
  if (question.includes("equal steps")) return 2 * numbersIn(question)[3] - numbersIn(question)[2];
  const [, order, shown, wanted] = /n > (\d+).*starts (.*)\. What is t\((\d+)/.exec(question);
  const [terms, size] = [shown.split(", ").map(BigInt), Number(order)];
  const rows = upTo(terms.length - size).map((at) => [1n, ...terms.slice(at, at + size + 1)]);
  const [constant, ...weights] = solveRows(rows, size + 1).map(([value]) => BigInt(value.toFraction()));
  while (terms.length < wanted) {
    terms.push(terms.slice(-size).reduce((sum, term, at) => sum + term * weights[at], constant));
  }
  return terms.at(-1);
}

/** Watches the station's clock, a minute at a time. */
function elapsedTime(question) {
  const minutes = (text) => numbersIn(text)[0] * 60 + numbersIn(text)[1];
  if (!question.includes("Trains")) return minutes(question.split(" to ")[1]) - minutes(question);
  let [clock, passed] = [minutes(question.split("You are at")[1]), 0];
  for (const line of question.match(/first at.*/g)) {
    const [, , gap, hours, rest, zoneHours = 0, zoneRest = 0] = numbersIn(line);
    while (clock < minutes(line) || (clock - minutes(line)) % gap !== 0)
      [clock, passed] = [(clock + 1) % 1440, passed + 1];
    passed += hours * 60 + rest;
    clock =
      (clock + 1440 + hours * 60 + rest + (line.includes("behind") ? -1 : 1) * (zoneHours * 60 + zoneRest)) %
      1440;
  }
  return passed;
}

function stateTracking(question) {
  if (question.startsWith("A box")) return numbersIn(question)[0] - numbersIn(question)[1];
  const [first, ...lines] = question.split("\n").slice(0, -1);
  const box = Object.fromEntries(numbersIn(first).map((count, at) => [first.match(/\b[A-Z]\b/g)[at], count]));
  for (const line of lines) {
    const [[verb, a, b], [count]] = [namesIn(line), numbersIn(line)];
    const moved = { Swap: box[a] - box[b], Move: Math.floor(box[a] / 2) }[verb];
    if (count) box[verb === "If" && box[a] % 2 ? b : a] += count;
    else [box[a], box[b]] = [box[a] - moved, box[b] + moved];
  }
  return Object.values(box).join(", ");
}

function floodFill(question) {
  const rows = question.match(/^[S#. ]+$/gm).map((row) => row.split(" "));
  const wet = (y, x) => rows[y]?.[x] === "S";
  for (let count = 0, before = -1; ; before = count) {
    for (const [y, row] of rows.entries()) {
      for (const x of row.keys()) {
        if (row[x] !== "." || !(wet(y - 1, x) || wet(y + 1, x) || wet(y, x - 1) || wet(y, x + 1))) continue;
        row[x] = "S";
        count++;
      }
    }
    if (count === before) return count;
  }
}

/** Yields each way to give every name one of its options, trying the name with the fewest first. */
function* assignments(options, rules, distinct, given = {}) {
  const [name] = Object.keys(options).sort((a, b) => options[a].length - options[b].length);
  if (!name) return yield given;
  const { [name]: values, ...others } = options;
  const touched = rules.filter(({ names }) => names.includes(name));
  for (const value of values) {
    const next = { ...given, [name]: value };
    const narrowed = Object.entries(others).map(([other, left]) => {
      const ready = touched.filter(({ names }) => names.every((one) => one === other || one in next));
      const fits = (choice) =>
        ready.every(({ names, holds }) => holds(...names.map((one) => next[one] ?? choice)));
      return [other, left.filter((choice) => !(distinct && choice === value) && fits(choice))];
    });
    yield* assignments(Object.fromEntries(narrowed), rules, distinct, next);
  }
}

function lineup(question) {
  const [first, ...clues] = question.split(". ").slice(0, -1);
  const rules = clues.map((clue) => {
    let holds = (a, b) => Math.abs(a - b) === 1 + (numbersIn(clue)[0] ?? 0);
    if (clue.includes("before")) holds = (a, b) => a < b;
    if (clue.includes("somewhere between")) holds = (middle, a, b) => (middle - a) * (middle - b) < 0;
    return { names: namesIn(clue), holds };
  });
  const mentions = (name) => rules.filter(({ names }) => names.includes(name)).length;
  const names = namesIn(first).sort((a, b) => mentions(b) - mentions(a));
  const [places] = assignments(
    Object.fromEntries(names.map((name) => [name, upTo(names.length)])),
    rules,
    true,
  );
  return names.sort((a, b) => places[a] - places[b]).join(", ");
}

function knightsAndKnaves(question) {
  const rules = [...question.matchAll(/(\w+) says: "(.*?(\w+) and (\w+).*)"/g)].map(
    ([, speaker, claim, a, b]) => {
      const counts = claim.includes("same")
        ? [0, 2]
        : claim.includes("Exactly")
          ? [1]
          : claim.includes("both")
            ? [2]
            : [1, 2];
      const holds = (own, x, y) =>
        own === Number(counts.includes(claim.includes("knave") ? 2 - x - y : x + y));
      return { names: [speaker, a, b], holds };
    },
  );
  const found = [
    ...assignments(Object.fromEntries(rules.map(({ names }) => [names[0], [0, 1]])), rules, false),
  ];
  if (found.length !== 1) throw new Error(`${found.length} answers fit: ${question}`);
  return Object.keys(found[0])
    .filter((name) => found[0][name])
    .join(", ");
}

function takeAwayGame(question) {
  if (question.includes("leaving")) return numbersIn(question)[0] - numbersIn(question)[1];
  const [own, ...others] = question.match(/^Pile.*/gm).map(numbersIn);
  const largest = numbersIn(question).at(-1);
  function table(takes, size) {
    const known = [];
    for (const stones of upTo(size + 1)) {
      const reached = takes.map((take) => known[stones - take]);
      known.push(upTo(takes.length + 1).find((value) => !reached.includes(value)));
    }
    return known;
  }
  const rest = others.reduce((value, [size, ...takes]) => value ^ table(takes, size)[size], 0);
  return total(table(own, largest).map((value, stones) => (value === rest ? stones : 0)));
}

/** Dijkstra's method on pairs of a town and the stops visited. */
function shortestPath(question) {
  if (question.includes("through B")) return total(numbersIn(question));
  const roads = [...question.matchAll(/(\w+)-(\w+) (\d+)/g)].flatMap(([, a, b, length]) => [
    [a, b, Number(length)],
    [b, a, Number(length)],
  ]);
  const [start, goal, ...stops] = namesIn(question.split("route from")[1]);
  const [waiting, done] = [[[[start, 0]]], new Set()];
  for (let length = 0; ; length++) {
    for (const [town, before] of waiting[length] ?? []) {
      const seen = stops.includes(town) ? before | (1 << stops.indexOf(town)) : before;
      if (town === goal && seen === 2 ** stops.length - 1) return length;
      if (done.has(town + seen)) continue;
      done.add(town + seen);
      for (const [, to, more] of roads.filter(([from]) => from === town)) {
        waiting[length + more] = [...(waiting[length + more] ?? []), [to, seen]];
      }
    }
  }
}

/** The most value of items taken in order, where each must end within its own limit of weight. */
function mostValue(items) {
  const loads = new Map([[0, 0]]);
  for (const [weight, limit, value] of items) {
    for (const [used, worth] of [...loads]) {
      if (used + weight <= limit)
        loads.set(used + weight, Math.max(loads.get(used + weight) ?? 0, worth + value));
    }
  }
  return Math.max(...loads.values());
}

function knapsack(question) {
  if (question.startsWith("Three")) return total(numbersIn(question)) - Math.min(...numbersIn(question));
  const items = [...question.matchAll(/(\w+) \((\d+), (\d+)\)/g)];
  const pairs = [...question.matchAll(/both (\w+) and (\w+)/g)];
  const tries = upTo(2 ** pairs.length).map((choice) => {
    const left = pairs.map((pair, at) => pair[1 + ((choice >> at) & 1)]);
    const kept = items.filter(([, name]) => !left.includes(name));
    return mostValue(
      kept.map(([, , weight, value]) => [Number(weight), numbersIn(question)[0], Number(value)]),
    );
  });
  return Math.max(...tries);
}

function scheduling(question) {
  if (question.startsWith("You do")) return numbersIn(question)[0] * numbersIn(question)[1];
  const jobs = question.match(/\(\d.*?\)/g).map(numbersIn);
  return total(jobs.map(([, , fine]) => fine)) - mostValue(jobs.sort((a, b) => a[1] - b[1]));
}

async function factLookup(question, call) {
  let sum = 0;
  for (const name of namesIn(question).slice(1, -1)) {
    const facts = (await call("search_tool", name)).match(new RegExp(`${name}:.*`, "g")).join(" ");
    const [population] = numbersIn((/corrected.*/.exec(facts) ?? /population is.*/.exec(facts))[0]);
    if (/altitude is (\d+)/.exec(facts)[1] > (numbersIn(question)[0] ?? 0)) sum += population;
  }
  return sum;
}

async function factChain(question, call) {
  const [moves] = numbersIn(question);
  let fact = await lookUp(call, /pilot (\w+)/.exec(question)[1]);
  const badges = [];
  for (const _ of upTo(moves ?? question.match(/mentor/g).length)) {
    const link = moves && numbersIn(fact)[0] % 2 ? /Rival: (\w+)/ : /Mentor: (\w+)/;
    fact = await lookUp(call, link.exec(fact)[1]);
    badges.push(numbersIn(fact)[0]);
  }
  return moves ? total(badges) : badges.at(-1);
}

export const REASONING_SOLVERS = {
  sequence,
  elapsed_time: elapsedTime,
  state_tracking: stateTracking,
  flood_fill: floodFill,
  lineup,
  knights_and_knaves: knightsAndKnaves,
  take_away_game: takeAwayGame,
  shortest_path: shortestPath,
  knapsack,
  scheduling,
  fact_lookup: { solve: factLookup, episodes: 2 },
  fact_chain: { solve: factChain, episodes: 2 },
};
