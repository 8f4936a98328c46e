import type { Random } from "../../../core/random.js";
import { levelled } from "../levelled.js";
import { readNumbers, unreadable, wrong } from "../list-answer.js";
import { range } from "../numbers.js";

/** `cells` go row by row, with 0 for a blank. */
type Square = { size: number; cells: number[] };

/** Builds each row as a random matching of columns to the numbers that they lack, which always exists. */
function drawSquare(random: Random, size: number): number[] {
  const lacking = range(size).map(() => range(size).map((index) => index + 1));
  return range(size).flatMap(() => {
    const wishes = lacking.map((numbers) => random.shuffle(numbers));
    const columnOf = new Map<number, number>();
    const seat = (column: number, tried: Set<number>): boolean => {
      const numbers = wishes[column] as number[];
      const frees = (number: number): boolean =>
        !tried.has(number) && seat(columnOf.get(number) as number, tried.add(number));
      const number = numbers.find((wish) => !columnOf.has(wish)) ?? numbers.find(frees);
      if (number !== undefined) columnOf.set(number, column);
      return number !== undefined;
    };
    for (const column of random.shuffle(range(size))) seat(column, new Set());
    const row = range(size);
    for (const [number, column] of columnOf) {
      row[column] = number;
      lacking[column] = (lacking[column] as number[]).filter((other) => other !== number);
    }
    return row;
  });
}

/** Fills each blank in turn with the least number that its row, and perhaps its column, lacks. */
function firstFit({ size, cells }: Square, mindsColumns: boolean): string {
  const filled = [...cells];
  for (const [place, cell] of cells.entries()) {
    if (cell !== 0) continue;
    const column = place % size;
    const taken = new Set(filled.slice(place - column, place - column + size));
    if (mindsColumns)
      for (let other = column; other < filled.length; other += size) taken.add(filled[other] ?? 0);
    filled[place] = 1 + (range(size).find((index) => !taken.has(index + 1)) ?? 0);
  }
  return filled.filter((_, place) => cells[place] === 0).join(", ");
}

export const latinSquare = levelled({
  name: "latin_square",
  task_type: "reasoning",
  description: "Fill a grid's blanks so that no row or column repeats a number.",
  max_level: 30,
  retries_from: 3,
  shortcuts: {
    first_fit: "fill each blank with the least number that fits, and never go back",
    rows_only: "ignore the columns",
  },
  check(answer, { hidden }) {
    const { size, cells } = hidden as Square;
    const blanks = cells.filter((cell) => cell === 0).length;
    const numbers = readNumbers(answer);
    if (numbers?.length !== blanks) return unreadable("one number for each blank");
    if (numbers.some((number) => number < 1 || number > size))
      return wrong(`A number is not from 1 to ${size}.`);
    const filled = cells.map((cell) => cell || numbers.shift());
    const inRows = new Set(filled.map((number, place) => `${Math.floor(place / size)} ${number}`));
    const inColumns = new Set(filled.map((number, place) => `${place % size} ${number}`));
    return (
      Math.min(inRows.size, inColumns.size) === filled.length || wrong("A row or column repeats a number.")
    );
  },
  generate(random, level) {
    const size = level === 0 ? 3 : 4 + Math.floor(level * 0.6);
    // Completion is hardest near 1.6 * size ** 1.55 blanks (Achlioptas, Gomes, Kautz and Selman, 2000).
    const blanks = level === 0 ? 2 : Math.round(Math.min(1.6, 0.9 + 0.06 * level) * size ** 1.55);
    const solution = drawSquare(random, size);
    const holes = new Set(random.sample(range(size * size), blanks));
    const square: Square = { size, cells: solution.map((number, place) => (holes.has(place) ? 0 : number)) };
    const rows = range(size).map((row) => square.cells.slice(row * size, (row + 1) * size));
    const form = `Answer with only the numbers that go in the ${blanks} blanks, row by row from the top left, separated by commas.`;
    return {
      question:
        `Fill each blank (_) so that every row and every column holds each number from 1 to ${size} once.\n` +
        `${rows.map((row) => row.map((cell) => cell || "_").join(" ")).join("\n")}\n${form}`,
      expected: solution.filter((_, place) => holes.has(place)).join(", "),
      hidden: square,
      key: square.cells,
      guesses: level === 0 ? {} : { first_fit: firstFit(square, true), rows_only: firstFit(square, false) },
    };
  },
});
