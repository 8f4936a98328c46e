// Policies that do none of a task's work. Each gives the answers that it would submit, in turn.

const SPAN = /-?\d+(?:[.:]\d+)?(?: ?[-+*/] ?\d+)*/g;
const numbersIn = (text) => (text.match(/\d+/g) ?? []).map(Number);
const upTo = (count, first = 1) => Array.from({ length: count }, (_, place) => first + place);
const times = (count, make) => Array.from({ length: count }, make);
const namesIn = (text) => [...new Set(text.match(/\b[A-Z][a-z]+\b/g))];
const intervals = (...parts) => parts.join(" \\cup ");

function grouping(question, random) {
  const [count, , , parts] = numbersIn(question);
  const homes = random.shuffle(
    upTo(count, 0).map((place) => (place < parts ? place : random.int(0, parts - 1))),
  );
  return upTo(parts, 0)
    .map((part) => upTo(count).filter((machine) => homes[machine - 1] === part))
    .join("; ");
}

/** A walk that never undoes its last move. */
function slides(question, random) {
  const board = question
    .split(/Start:|Goal:/)[1]
    .trim()
    .split(/\s+/);
  const width = Math.sqrt(board.length);
  const moves = [];
  while (moves.length < Number(/at most (\d+)/.exec(question)[1])) {
    const gap = board.indexOf("_");
    const beside = [gap - width, gap + width, gap % width ? gap - 1 : -1, (gap + 1) % width ? gap + 1 : -1];
    const place = random.pick(beside.filter((other) => board[other] && board[other] !== moves.at(-1)));
    moves.push(board[place]);
    [board[gap], board[place]] = [board[place], "_"];
  }
  return moves;
}

/** The numbers in the question stand in for the roots, which they are while the factors are linear. */
function someForm(question, random) {
  const roots = [...question.matchAll(/x(?: ([-+]) (\d+))?\)/g)].map(([, sign, size = 0]) =>
    sign === "+" ? -size : +size,
  );
  const [a = 0, b = a] = roots.sort((x, y) => x - y);
  const [open, shut] = /\\[gl]e/.test(question) ? "[]" : "()";
  return random.pick([
    `${open}${a}, ${b}${shut}`,
    intervals(`(-\\infty, ${a}${shut}`, `${open}${b}, \\infty)`),
  ]);
}

const numbered = (question, random) => random.int(1, numbersIn(question)[0]);
const inAnyOrder = (question, random) => random.shuffle(upTo(numbersIn(question)[0]));

/** One blind pick, for the families whose question says what could be an answer. */
export const BLIND_PICKS = {
  inequality: someForm,
  lineup: (question, random) => random.shuffle(namesIn(question.split(" stand ")[0])),
  knights_and_knaves(question, random) {
    const names = question.match(/^\w+(?= says)/gm);
    const chosen = random.int(1, 2 ** Math.min(names.length, 30) - 1);
    return names.filter((_, place) => (chosen >> place) & 1);
  },
  odd_coin: numbered,
  first_bad_commit: numbered,
  ranking: inAnyOrder,
  round_trip: inAnyOrder,
  hidden_networks: grouping,
  sliding_tiles: slides,
  group_testing: (question, random) =>
    random.sample(upTo(numbersIn(question)[0]), numbersIn(question)[3] ?? 1),
  hidden_polynomial(question, random) {
    const degree = Number(/e is a whole number from 1 to (\d+)/.exec(question)[1]);
    return random.sample(upTo(degree), Number(/sum of (\d+)/.exec(question)?.[1] ?? 1));
  },
  code_breaking(question, random) {
    const [, first, last] = /from (.) to (.)/.exec(question).map((letter) => letter.charCodeAt(0));
    return times(numbersIn(question)[0] ?? 1, () => String.fromCharCode(random.int(first, last)));
  },
  sorted_grid(question, random) {
    const [rows, columns] = numbersIn(question);
    const places = random.sample(upTo(rows + columns, 0), rows).sort((a, b) => a - b);
    return places.map((place, row) => place - row).reverse();
  },
  wiring: (question, random) =>
    times(Number(/Each of (\d+)/.exec(question)?.[1] ?? 1), () => numbered(question, random)),
  graph_colouring: (question, random) => times(numbersIn(question)[0], () => random.int(1, 3)),
  subset_sum(question, random) {
    const numbers = question.match(/\d+/g).slice(1);
    return random.sample(numbers, Math.ceil(numbers.length / 2));
  },
  latin_square: (question, random) =>
    times(question.match(/_/g).length - 1, () => random.int(1, numbersIn(question)[1])),
};

function commonest(answers) {
  const counts = new Map();
  for (const answer of answers) counts.set(answer, (counts.get(answer) ?? 0) + 1);
  return [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
}

/** `seen` are the right answers of other seeds at the same level, which a trained model would know. */
export const ANSWERING = {
  constant: () => ["0", "1", "2"],
  commonest: ({ seen }) => commonest(seen),
  "another seed's answer": ({ seen, random }) =>
    random.sample([...new Set(seen)], Math.min(3, new Set(seen).size)),
  "a copied span": ({ question, random }) => random.shuffle([...new Set(question.match(SPAN))]),
  "a copied list": ({ question }) =>
    [
      namesIn(question.split(" stand ")[0]),
      question.match(/^\w+(?= says)/gm) ?? upTo(Math.min(numbersIn(question)[0] ?? 1, 200)),
      numbersIn(question),
    ].sort((a, b) => Number(a.length < 2) - Number(b.length < 2)),
  "a blind pick": ({ family, question, random }) =>
    BLIND_PICKS[family] ? times(3, () => BLIND_PICKS[family](question, random)) : [],
};

const returning = (...values) => values.map((value) => `def f(x, *others):\n    return ${value}`);

export const PROGRAMMING = {
  "a constant program": () => returning("0", "[]", "''"),
  "a copying program": ({ question }) => returning("x", /\) is (.*)\.$/.exec(question)[1], "len(x)"),
};
