import Fraction from "fraction.js";
import { lookUp, numbersIn, solveRows, upTo } from "./exact.js";

const product = (question) => numbersIn(question)[0] * numbersIn(question)[1];

function unitConversion(question) {
  if (!question.includes("invented")) return numbersIn(question)[1] * numbersIn(question)[2];
  const rules = [...question.matchAll(/(\d+) (\w+) = (\d+) (\w+)/g)].flatMap(([, a, from, b, to]) => [
    [from, to, new Fraction(b).div(a)],
    [to, from, new Fraction(a).div(b)],
  ]);
  const [, amount, given, wanted] = /Convert (\d+) (.*) into (.*?)\./.exec(question);
  return given
    .split(" per ")
    .reduce((value, unit, place) => {
      const worth = new Map([[unit.replace("square ", ""), new Fraction(1)]]);
      for (const [known, size] of worth) {
        for (const [from, to, ratio] of rules)
          if (from === known && !worth.has(to)) worth.set(to, size.mul(ratio));
      }
      const ratio = worth.get(wanted.split(" per ")[place].replace("square ", ""));
      return value.mul(ratio.pow((place > 0 ? -1 : 1) * (unit.startsWith("square ") ? 2 : 1)));
    }, new Fraction(amount))
    .toFraction();
}

/** Each sentence is one linear equation. */
function wordProblem(question) {
  const sentences = question.split(". ");
  const asked = /does (\w+)/.exec(sentences.pop())[1];
  const namesOf = (text) => text.match(/[A-Z]\w+/g);
  const names = [...new Set(namesOf(sentences.join(" ")))];
  const rows = sentences.map((sentence) => {
    const number = BigInt(/\d+/.exec(sentence)?.[0] ?? 0);
    let [weights, right] = [[1n, -1n], number];
    if (sentence.includes(" fewer ")) right = -number;
    if (sentence.includes(" times ")) [weights, right] = [[1n, -number], 0n];
    if (sentence.includes("together")) weights = [1n, -1n, -1n];
    if (sentence.includes("has more than")) weights = [1n, -1n, 1n];
    return [...names.map((name) => weights[namesOf(sentence).indexOf(name)] ?? 0n), right];
  });
  return solveRows(rows, names.length)[names.indexOf(asked)][0].toFraction();
}

function rates(question) {
  if (!question.includes("tank")) return numbersIn(question)[1] / numbersIn(question)[0];
  const pipes = question.match(/^A (tap|drain).*/gm).map((line) => {
    const [litres, period, from, to = 1e9] = numbersIn(line);
    return { rate: new Fraction(line.includes("tap") ? litres : -litres, period), from, to };
  });
  const times = [...new Set(pipes.flatMap(({ from, to }) => [from, to]))].sort((a, b) => a - b);
  const [capacity] = numbersIn(question);
  let water = new Fraction(0);
  for (const [index, time] of times.entries()) {
    const open = pipes.filter(({ from, to }) => from <= time && time < to);
    const flow = open.reduce((sum, { rate }) => sum.add(rate), new Fraction(0));
    const next = water.add(flow.mul(times[index + 1] - time));
    if (next.gte(capacity)) return water.neg().add(capacity).div(flow).add(time).toFraction();
    water = next.lt(0) ? new Fraction(0) : next;
  }
}

async function assembly(question, call) {
  const costs = new Map();
  async function costOf(name) {
    if (costs.has(name)) return costs.get(name);
    const fact = await lookUp(call, name);
    let cost = BigInt(/(?:costs|adds) (\d+)/.exec(fact)[1]);
    for (const [, count, part] of fact.matchAll(/(\d+) ([A-Z]\w+)/g))
      cost += BigInt(count) * (await costOf(part));
    costs.set(name, cost);
    return cost;
  }
  const [, units, name] = /(\d+) (\w+) machines/.exec(question);
  return BigInt(units) * (await costOf(name));
}

function probability(question) {
  const [red, blue, draws, redRed, redBlue, blueRed, blueBlue, wanted] = numbersIn(question);
  if (!draws) return new Fraction(red, red + blue).toFraction();
  const known = new Map();
  /** The chance from here on that the reds come to a count that `fits`, and that the condition holds. */
  function chance(r, b, left, reds, fits) {
    if (left === 0) return new Fraction(Number(fits(reds)));
    const key = `${left} ${reds} ${fits}`;
    if (!known.has(key)) {
      const byRed = chance(r + redRed, b + redBlue, left - 1, reds + 1, fits).mul(r);
      const barred = left === 1 && question.includes("Given");
      const byBlue = barred ? 0 : chance(r + blueRed, b + blueBlue, left - 1, reds, fits).mul(b);
      known.set(key, byRed.add(byBlue).div(r + b));
    }
    return known.get(key);
  }
  const both = chance(red, blue, draws, 0, (reds) => reds === wanted);
  return both.div(chance(red, blue, draws, 0, () => true)).toFraction();
}

function counting(question) {
  if (question.includes("hats")) return product(question);
  let counts = new Map([[0, 1n]]);
  for (const line of question.match(/gets .*/g)) {
    const [least, most, step = 1] = numbersIn(line);
    const next = new Map();
    for (const share of upTo(most + 1).filter((share) => share >= least && share % step === 0)) {
      for (const [given, count] of counts) next.set(given + share, (next.get(given + share) ?? 0n) + count);
    }
    counts = next;
  }
  return counts.get(numbersIn(question)[0]);
}

/** A sieve, which steps by the period of the conditions met so far. */
function numberTheory(question) {
  if (!question.includes("least")) return numbersIn(question)[0] % numbersIn(question)[1];
  let [n, period] = [0n, 1n];
  for (const [, ...found] of question.matchAll(/(\d*)n divided by (\d+) leaves remainder (\d+)/g)) {
    const [times, divisor, rest] = found.map((digits) => BigInt(digits || 1));
    while ((times * n) % divisor !== rest) n += period;
    const step = period;
    while (period % divisor !== 0n) period += step;
  }
  return n;
}

/** Keeps each value as itself while it is below the modulus, and as its remainder plus the modulus after that. */
function powerTower(question) {
  const floors = numbersIn(question).map(BigInt);
  function coprimes(value) {
    let [count, rest] = [1, value];
    for (let factor = 2; rest > 1; factor = factor * factor > rest ? rest : factor + 1) {
      for (let first = 1; rest % factor === 0; first = 0)
        [count, rest] = [count * (factor - first), rest / factor];
    }
    return BigInt(count);
  }
  function climb(place, modulus) {
    const fold = (value) => (value < modulus ? value : (value % modulus) + modulus);
    if (place === floors.length - 1) return fold(floors[place]);
    let [value, square] = [1n, fold(floors[place])];
    for (let left = climb(place + 1, coprimes(Number(modulus))); left > 0n; left >>= 1n) {
      if (left & 1n) value = fold(value * square);
      square = fold(square * square);
    }
    return value;
  }
  const modulus = floors.pop();
  return climb(0, modulus) % modulus;
}

/** An edge of the hull has no point to its right, and none in line beyond its ends. */
function geometry(question) {
  if (question.includes("rectangle")) return product(question);
  const points = question.match(/\(.*?\)/g).map(numbersIn);
  let twice = 0;
  for (const [ax, ay] of points) {
    for (const [bx, by] of points) {
      const isEdge = points.every(([x, y]) => {
        const side = (bx - ax) * (y - ay) - (by - ay) * (x - ax);
        return side > 0 || (side === 0 && (x - ax) * (x - bx) + (y - ay) * (y - by) <= 0);
      });
      if (isEdge) twice += ax * by - ay * bx;
    }
  }
  return new Fraction(twice, 2).toFraction();
}

export const MATH_SOLVERS = {
  arithmetic: (question) => new Function(`return ${question.slice(8, -1).replace(/\d+/g, "$&n")}`)(),
  unit_conversion: unitConversion,
  word_problem: wordProblem,
  rates,
  assembly,
  probability,
  counting,
  number_theory: numberTheory,
  power_tower: powerTower,
  geometry,
};
