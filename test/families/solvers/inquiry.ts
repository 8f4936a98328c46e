// Strategies that see only the question and what the tools say. Past the budget a call tells nothing.

const numbersIn = (text) => (text.match(/\d+/g) ?? []).map(Number);
const from = (first, count) => Array.from({ length: Math.max(0, count) }, (_, index) => first + index);
const isSpent = (reply) => /budget has only/.test(reply) || reply === "";

function spans(items) {
  const runs = [];
  for (const item of items) {
    if (runs.at(-1)?.[1] === item - 1) runs.at(-1)[1] = item;
    else runs.push([item, item]);
  }
  return runs.map((run) => run.join("-")).join(",");
}

/** The least number from `low` to `high` at which `holds` is true, as it is at `high` and ever after. */
async function search(low, high, holds) {
  if (low >= high) return low;
  const middle = (low + high) >> 1;
  return (await holds(middle)) ? search(low, middle, holds) : search(middle + 1, high, holds);
}

/** Suspects are coins that may be heavy and coins that may be light. `plan` gives the next two pans. */
const weighing = (plan) => async (question, call) => {
  const coins = from(1, numbersIn(question)[0]);
  let heavy = question.includes("heavier") ? coins : [];
  let light = question.includes("lighter") ? coins : [];
  while (heavy.length + light.length > 1 && !(heavy[0] === light[0] && heavy.length === 1)) {
    const marks = new Uint8Array(coins.length + 1);
    for (const coin of heavy.concat(light)) marks[coin] = 1;
    const genuine = coins.filter((coin) => !marks[coin]);
    const [left, right] = plan(heavy, light, genuine);
    const reply = await call("weigh", { left: spans(left), right: spans(right) });
    if (isSpent(reply)) break;
    const tilt = reply.includes("balance") ? 0 : reply.includes("left") ? 1 : -1;
    const sides = new Int8Array(coins.length + 1);
    for (const coin of left) sides[coin] = 1;
    for (const coin of right) sides[coin] = -1;
    heavy = heavy.filter((coin) => sides[coin] === tilt);
    light = light.filter((coin) => sides[coin] === -tilt);
  }
  return heavy[0] ?? light[0];
};

const evenPans = (coins, each) => [coins.slice(0, each), coins.slice(each, 2 * each)];
const evened = (left, right, genuine) =>
  [left, right].map((pan) => pan.concat(genuine.slice(0, Math.max(left.length, right.length) - pan.length)));

function thirds(heavy, light, genuine) {
  const suspects = heavy.length > 0 ? heavy : light;
  const untold = heavy[0] === light[0];
  if (untold && genuine.length > 0)
    return evened(heavy.slice(0, Math.ceil((2 * heavy.length) / 3)), [], genuine);
  if (untold || heavy.length === 0 || light.length === 0)
    return evenPans(suspects, Math.ceil(suspects.length / 3));
  const third = Math.ceil((heavy.length + light.length) / 3);
  const lights = (start) =>
    light.slice(Math.max(0, start - heavy.length), Math.max(0, start + third - heavy.length));
  const [first, second] = evenPans(heavy, third);
  return evened(first.concat(lights(third)), second.concat(lights(0)), genuine);
}

async function singleCoins(question, call) {
  for (let coin = 1; coin < numbersIn(question)[0]; coin += 2) {
    const reply = await call("weigh", { left: coin, right: coin + 1 });
    if (!reply.includes("balance"))
      return reply.includes("right") === question.includes("is heavier") ? coin + 1 : coin;
  }
  return numbersIn(question)[0];
}

const samplesOf = (question) => [numbersIn(question)[0], Number(/Exactly (\d+)/.exec(question)?.[1] ?? 1)];

async function splitPools(question, call) {
  const [count, sick] = samplesOf(question);
  const isPositive = async (first, last) =>
    (await call("test_pool", { samples: `${first}-${last}` })) === "Positive.";
  const found = [];
  for (let first = 1; found.length < sick; ) {
    const [left, wanted] = [count - first + 1, sick - found.length];
    if (left === wanted) return [...found, ...from(first, left)];
    const size = 2 ** Math.max(0, Math.floor(Math.log2((left - wanted + 1) / wanted)));
    const last = wanted === 1 ? count : first + size - 1;
    if (wanted === 1 || (await isPositive(first, last))) {
      const start = first;
      found.push(await search(first, last, (middle) => isPositive(start, middle)));
      first = found.at(-1) + 1;
    } else first = last + 1;
  }
  return found;
}

async function singleSamples(question, call) {
  const [count, sick] = samplesOf(question);
  const suspects = [];
  for (const sample of from(1, count)) {
    const reply = await call("test_pool", { samples: [sample] });
    if (isSpent(reply)) return [...suspects, ...from(sample, sick - suspects.length)];
    if (reply === "Positive.") suspects.push(sample);
  }
  return suspects;
}

function polynomialOf(question) {
  const prime = Number(/prime (\d+)/.exec(question)?.[1] ?? 1_000_003);
  const power = (base, exponent) =>
    exponent === 0 ? 1 : (power((base * base) % prime, exponent >> 1) * (exponent & 1 ? base : 1)) % prime;
  const [terms, degree] = [/sum of (\d+)/, /e is a whole number from 1 to (\d+)/].map((pattern) =>
    Number(pattern.exec(question)?.[1] ?? 1),
  );
  /** Solves equations whose last column is the right side, by elimination. */
  const solved = (rows) => {
    for (const column of from(0, rows.length)) {
      const pivot = rows.findIndex((row, index) => index >= column && row[column] !== 0);
      const inverse = power(rows[pivot][column], prime - 2);
      const unit = rows.splice(pivot, 1)[0].map((entry) => (entry * inverse) % prime);
      rows = rows.map((row) =>
        row.map((entry, place) => (entry + (prime - row[column]) * unit[place]) % prime),
      );
      rows.splice(column, 0, unit);
    }
    return rows.map((row) => row.at(-1));
  };
  return { prime, power, terms, degree, solved };
}

async function valuesAt(inputs, call) {
  const values = [];
  for (const x of inputs) values.push(numbersIn(await call("evaluate", { x }))[1]);
  return values;
}

/** Prony's method: values at powers of one base obey a recurrence whose roots are the base to each exponent. */
async function recurrenceRoots(question, call) {
  const { prime, power, terms, degree, solved } = polynomialOf(question);
  const exponents = from(1, degree);
  const base = from(2, 50).find((b) => exponents.every((exponent) => power(b, exponent) !== 1));
  const values = await valuesAt(
    from(0, 2 * terms).map((step) => power(base, step)),
    call,
  );
  const weights = solved(from(0, terms).map((row) => values.slice(row, row + terms + 1)));
  const isRoot = (x) =>
    weights.reduce((sum, weight, k) => sum + weight * power(x, k), 0) % prime === power(x, terms);
  return exponents.filter((exponent) => isRoot(power(base, exponent)));
}

async function interpolate(question, call) {
  const { power, terms, solved } = polynomialOf(question);
  const inputs = from(1, 2 * terms);
  const values = await valuesAt(inputs, call);
  const coefficients = solved(
    inputs.map((x, row) => [...inputs.map((exponent) => power(x, exponent)), values[row]]),
  );
  return inputs.filter((_, place) => coefficients[place] !== 0).slice(-terms);
}

/** `place` finds a machine's network among the first `open`, where one past the known ones is a new one. */
const grouping = (place) => async (question, call) => {
  const [count, , , parts] = numbersIn(question);
  const networks = [];
  for (const machine of from(1, count)) {
    const isAmong = async (some) =>
      (await call("probe", { machines: [machine, ...some.map(([first]) => first)] })).startsWith(
        `${some.length} net`,
      );
    const index = await place(networks, Math.min(networks.length, parts - 1), isAmong);
    networks[index] = [...(networks[index] ?? []), machine];
  }
  return networks.map((network) => network.join(" ")).join("\n");
};

async function firstMatch(networks, last, isAmong) {
  for (const index of from(0, last)) if (await isAmong([networks[index]])) return index;
  return last;
}

/** Ford and Johnson's sort. `before` says whether its first argument goes first. */
async function mergeInsertion(items, before) {
  if (items.length < 2) return items;
  const partners = new Map();
  for (let index = 1; index < items.length; index += 2) {
    const [a, b] = items.slice(index - 1, index + 1);
    partners.set(...((await before(a, b)) ? [b, a] : [a, b]));
  }
  const later = await mergeInsertion([...partners.keys()], before);
  const pending = [...later.map((item) => partners.get(item)), ...items.slice(2 * later.length)];
  const chain = [pending[0], ...later];
  for (let done = 1, round = 2; done < pending.length; round++) {
    const upTo = Math.min(2 ** round - done, pending.length);
    for (let index = upTo - 1; index >= done; index--) {
      const limit = index < later.length ? chain.indexOf(later[index]) : chain.length;
      chain.splice(
        await search(0, limit, (place) => before(pending[index], chain[place])),
        0,
        pending[index],
      );
    }
    done = upTo;
  }
  return chain;
}

async function orderByWins(question, call) {
  const boxes = from(1, numbersIn(question)[0]);
  const wins = boxes.map(() => 0);
  for (const [a, b] of boxes.flatMap((a) => boxes.slice(a).map((b) => [a, b]))) {
    const reply = await call("compare", { a, b });
    if (isSpent(reply)) break;
    wins[numbersIn(reply)[0] - 1]++;
  }
  return boxes.toSorted((a, b) => wins[b - 1] - wins[a - 1]);
}

function lockOf(question, call) {
  const [first, last] = /from (.) to (.)/
    .exec(question)
    .slice(1)
    .map((letter) => letter.charCodeAt(0));
  const length = numbersIn(question)[0] ?? 1;
  const count = async (letter, start, size) => {
    const reply = await call("try_code", {
      guess: ("_".repeat(start) + letter.repeat(size)).padEnd(length, "_"),
    });
    return isSpent(reply) ? undefined : numbersIn(reply)[0];
  };
  return { length, letters: from(first, last - first + 1).map((code) => String.fromCharCode(code)), count };
}

async function countAndHalve(question, call) {
  const { length, letters, count } = lockOf(question, call);
  const within = async (candidates, start, size) => {
    const bag = [];
    for (const letter of candidates.slice(0, -1))
      bag.push(...letter.repeat(await count(letter, start, size)));
    return [...bag, ...candidates.at(-1).repeat(size - bag.length)];
  };
  const arrange = async (bag, start) => {
    if (bag.length === 1) return bag[0];
    const first = await within([...new Set(bag)], start, bag.length >> 1);
    const rest = first.reduce((left, letter) => left.toSpliced(left.indexOf(letter), 1), bag);
    return (await arrange(first, start)) + (await arrange(rest, start + first.length));
  };
  return arrange(await within(letters, 0, length), 0);
}

async function placeByPlace(question, call) {
  const { length, letters, count } = lockOf(question, call);
  let code = "";
  for (const place of from(0, length)) {
    let index = 0;
    while (index < letters.length - 1 && (await count(letters[index], place, 1)) === 0) index++;
    code += letters[index];
  }
  return code;
}

/** `choose` picks the commit to test, given the suspects and a test of descent. */
const bisecting = (choose) => async (question, call) => {
  const listed = new Map(
    [...question.matchAll(/^(\d+): (.*)$/gm)].map(([, own, parents]) => [Number(own), numbersIn(parents)]),
  );
  let suspects = from(1, numbersIn(question)[0]);
  const ancestors = [0n];
  for (const commit of suspects) {
    const parents = listed.get(commit) ?? [commit - 1];
    ancestors.push(parents.reduce((all, parent) => all | ancestors[parent], 1n << BigInt(commit)));
  }
  const bits = ancestors.map((set) => [...set.toString(2)].reverse());
  const descends = (commit, older) => bits[commit][older] === "1";
  while (suspects.length > 1) {
    const commit = choose(suspects, descends);
    const reply = await call("run_tests", { commit });
    if (isSpent(reply)) break;
    suspects = suspects.filter((suspect) => descends(commit, suspect) === reply.includes("fail"));
  }
  return suspects[0];
};

function evenest(suspects, descends) {
  const gaps = suspects.map((commit) =>
    Math.abs(2 * suspects.filter((older) => descends(commit, older)).length - suspects.length),
  );
  return suspects[gaps.indexOf(Math.min(...gaps))];
}

/** `reach` finds how many cells of a row are wet, given a least number, from the bottom row up. */
const surveying = (reach) => async (question, call) => {
  const [rows, columns] = numbersIn(question);
  const wet = [];
  for (let row = rows; row > 0; row--) {
    const isDry = async (column) => !(await call("inspect", { row, column })).includes("is wet");
    wet.unshift(await reach(wet[0] ?? 0, columns, isDry, row));
  }
  return wet;
};

async function stride(known, columns, isDry, rowsLeft) {
  if (known === columns) return known;
  const size = 2 ** Math.max(0, Math.floor(Math.log2((columns - known) / rowsLeft)));
  if (await isDry(known + size)) return (await search(known + 1, known + size, isDry)) - 1;
  return stride(known + size, columns, isDry, rowsLeft);
}

async function scan(_, columns, isDry) {
  let wet = 0;
  while (wet < columns && !(await isDry(wet + 1))) wet++;
  return wet;
}

function boardOf(question, call) {
  const lamps = from(65, Number(/Each of (\d+)/.exec(question)?.[1] ?? 1)).map((code) =>
    String.fromCharCode(code),
  );
  const lit = async (on) => /^Lit: (.*)\./.exec(await call("set_switches", { on }))?.[1].split(", ") ?? [];
  return {
    switches: from(1, numbersIn(question)[0]),
    lamps,
    lit,
    each: question.includes("two hidden") ? 2 : 1,
  };
}

/** For each number of bits, a polynomial over GF(2) that has no factor. */
const IRREDUCIBLE = { 5: 0x25, 6: 0x43, 7: 0x83, 8: 0x11b };

function fieldProduct(a, b, bits) {
  if (b === 0) return 0;
  const doubled = a >> (bits - 1) ? (a << 1) ^ IRREDUCIBLE[bits] : a << 1;
  return (b & 1 ? a : 0) ^ fieldProduct(doubled, b >> 1, bits);
}

/** Each trial is one bit of every switch's code. With (x, x^3) for a code, no two pairs have the same sum. */
async function codedTrials(question, call) {
  const { switches, lamps, lit, each } = boardOf(question, call);
  const bits = Math.ceil(Math.log2(switches.length));
  const cube = (x) => (each === 1 ? 0 : fieldProduct(x, fieldProduct(x, x, bits), bits));
  const codes = switches.map((_, x) => x | (cube(x) << bits));
  const seen = lamps.map(() => 0);
  for (const bit of from(0, each * bits)) {
    for (const lamp of await lit(switches.filter((_, x) => (codes[x] >> bit) & 1))) {
      if (lamp !== "none") seen[lamps.indexOf(lamp)] |= 1 << bit;
    }
  }
  const wired = seen.map((code) =>
    switches.filter((_, x) => (each === 1 ? codes[x] === code : codes.includes(codes[x] ^ code))),
  );
  return JSON.stringify(wired);
}

const lampByLamp = (find) => async (question, call) => {
  const { switches, lamps, lit, each } = boardOf(question, call);
  const found = [];
  for (const lamp of lamps) {
    const first = await find(switches.length, async (on) => (await lit(on)).includes(lamp));
    found.push(...from(first, each));
  }
  return found;
};

async function firstLit(count, isLit) {
  for (const item of from(1, Math.min(count, 20))) if (await isLit(item)) return item;
  return count;
}

/** In a small problem a plain search needs hardly more queries than the best, so shortcuts count from level 8. */
const FEW = Number.POSITIVE_INFINITY;
const budgetOf = ({ budget }) => budget;
const inquiry = (solve, shortcuts) => ({ solve, shortcuts, chance: FEW, chanceBelow: 8, size: budgetOf });

export const INQUIRY_SOLVERS = {
  // Halving and a guess find about one fake in twenty, so a fair share takes more episodes.
  odd_coin: {
    ...inquiry(weighing(thirds), {
      one_by_one: singleCoins,
      halving: weighing((heavy, light) => {
        const suspects = heavy.length >= light.length ? heavy : light;
        return evenPans(suspects, suspects.length >> 1);
      }),
    }),
    episodes: 20,
  },
  group_testing: inquiry(splitPools, { one_by_one: singleSamples }),
  hidden_polynomial: inquiry(recurrenceRoots, { interpolate }),
  hidden_networks: inquiry(
    grouping((networks, last, isAmong) => search(0, last, (index) => isAmong(networks.slice(0, index + 1)))),
    { pairs: grouping(firstMatch) },
  ),
  ranking: inquiry(
    (question, call) =>
      mergeInsertion(
        from(1, numbersIn(question)[0]),
        async (a, b) => numbersIn(await call("compare", { a, b }))[0] === a,
      ),
    { all_pairs: orderByWins },
  ),
  code_breaking: inquiry(countAndHalve, { place_by_place: placeByPlace }),
  first_bad_commit: inquiry(bisecting(evenest), { one_by_one: bisecting(([first]) => first) }),
  sorted_grid: inquiry(surveying(stride), {
    cell_by_cell: surveying(scan),
    row_by_row: surveying(async (_, columns, isDry) => (await search(1, columns + 1, isDry)) - 1),
  }),
  wiring: inquiry(codedTrials, {
    one_by_one: lampByLamp(firstLit),
    lamp_by_lamp: lampByLamp((count, isLit) => search(1, count, (last) => isLit(`1-${last}`))),
  }),
};
