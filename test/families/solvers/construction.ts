// Searches that see only the question. They are quick up to level 10 or so, which is the point of higher levels.

const numbersIn = (text) => (text.match(/\d+/g) ?? []).map(Number);
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const cellsIn = (text) =>
  text.match(/^[\d_ ]+$/gm).flatMap((row) => row.split(" ").map((cell) => Number(cell) || 0));

function graphOf(question) {
  const near = new Map(upTo(numbersIn(question)[0]).map((point) => [point, []]));
  for (const [a, b] of question.match(/\d+-\d+/g).map(numbersIn)) {
    near.get(a).push(b);
    near.get(b).push(a);
  }
  return near;
}

/** Fills the zeros of `values`, always where `optionsAt` leaves the fewest choices. */
function filled(values, optionsAt) {
  const open = values.flatMap((value, place) =>
    value === 0 ? [{ place, options: optionsAt(values, place) }] : [],
  );
  if (open.length === 0) return values;
  const { place, options } = open.reduce((a, b) => (b.options.length < a.options.length ? b : a));
  for (const option of options) {
    const whole = filled(values.with(place, option), optionsAt);
    if (whole) return whole;
  }
}

function colouring(question) {
  const near = graphOf(question);
  const free = (colours, place) =>
    upTo(3).filter((colour) => near.get(place + 1).every((other) => colours[other - 1] !== colour));
  return filled(Array(near.size).fill(0), free);
}

function square(question) {
  const cells = cellsIn(question);
  const size = Math.sqrt(cells.length);
  const inLine = (a, b) => a % size === b % size || Math.floor(a / size) === Math.floor(b / size);
  const free = (values, place) => {
    const taken = values.filter((_, other) => inLine(place, other));
    return upTo(size).filter((number) => !taken.includes(number));
  };
  return filled(cells, free).filter((_, place) => cells[place] === 0);
}

function trip(question) {
  const near = graphOf(question);
  const extend = (path) => {
    if (path.length === near.size) return near.get(path.at(-1)).includes(1) && path;
    const onward = near.get(path.at(-1)).filter((town) => !path.includes(town));
    return onward.reduce((found, town) => found || extend([...path, town]), false);
  };
  return extend([1]);
}

function meetInTheMiddle(question) {
  const [target, ...numbers] = numbersIn(question);
  const subsets = (items) =>
    items.reduce((all, item) => all.concat(all.map((subset) => [...subset, item])), [[]]);
  const total = (subset) => subset.reduce((a, b) => a + b, 0);
  const half = numbers.length >> 1;
  const lefts = new Map(subsets(numbers.slice(0, half)).map((subset) => [target - total(subset), subset]));
  const right = subsets(numbers.slice(half)).find((subset) => lefts.has(total(subset)));
  return [...lefts.get(total(right)), ...right].join(" + ");
}

function boundedSearch(question) {
  const [start, goal] = question.split("Goal:").map(cellsIn);
  const width = Math.sqrt(goal.length);
  const apart = (a, b) =>
    Math.abs((a % width) - (b % width)) + Math.abs(Math.floor(a / width) - Math.floor(b / width));
  const plan = (board, moves, left) => {
    const away = board.reduce((sum, tile, place) => sum + (tile && apart(place, goal.indexOf(tile))), 0);
    if (away === 0 || away > left) return away === 0 && moves;
    const gap = board.indexOf(0);
    const slide = (tile, place) =>
      apart(place, gap) === 1 &&
      tile !== moves.at(-1) &&
      plan(board.with(gap, tile).with(place, 0), [...moves, tile], left - 1);
    return board.reduce((found, tile, place) => found || slide(tile, place), false);
  };
  return plan(start, [], Number(/at most (\d+)/.exec(question)?.[1] ?? 1));
}

/** Level 0 has so few answers that a blind guess solves up to half. */
const searcher = (solve) => ({ solve, reach: 10, chance: 0.6 });

export const CONSTRUCTION_SOLVERS = {
  graph_colouring: searcher(colouring),
  subset_sum: searcher(meetInTheMiddle),
  sliding_tiles: searcher(boundedSearch),
  round_trip: searcher(trip),
  latin_square: searcher(square),
};
