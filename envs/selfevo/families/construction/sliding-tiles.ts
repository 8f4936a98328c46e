import type { Random } from "../../../core/random.js";
import { levelled } from "../levelled.js";
import { readNumbers, unreadable, wrong } from "../list-answer.js";
import { range, sum } from "../numbers.js";
import { counted } from "../wording.js";

/** A board holds its tiles row by row, with 0 for the gap. */
type Puzzle = { width: number; start: number[]; goal: number[]; limit: number };

function distance(a: number, b: number, width: number): number {
  return Math.abs((a % width) - (b % width)) + Math.abs(Math.floor(a / width) - Math.floor(b / width));
}

function movable(board: readonly number[], width: number): number[] {
  const gap = board.indexOf(0);
  return board.filter((_, place) => distance(place, gap, width) === 1);
}

function slid(board: readonly number[], tile: number): number[] {
  return board.with(board.indexOf(0), tile).with(board.indexOf(tile), 0);
}

/** No plan is shorter than the sum of the tiles' distances from their places. */
function displacement(board: readonly number[], goal: readonly number[], width: number): number {
  return sum(board.map((tile, place) => (tile === 0 ? 0 : distance(place, goal.indexOf(tile), width))));
}

/** Makes up to `length` moves, each the one that `choose` picks, and never undoes the last. */
function play(
  from: readonly number[],
  width: number,
  length: number,
  choose: (tiles: number[], board: readonly number[]) => number | undefined,
): { board: number[]; moves: number[] } {
  let board = [...from];
  const moves: number[] = [];
  while (moves.length < length) {
    const tiles = movable(board, width).filter((tile) => tile !== moves.at(-1));
    const tile = choose(tiles, board);
    if (tile === undefined) break;
    board = slid(board, tile);
    moves.push(tile);
  }
  return { board, moves };
}

/** How much further from its place in `goal` a tile is after it slides: 1 or -1. */
function change(tile: number, board: readonly number[], goal: readonly number[], width: number): number {
  const home = goal.indexOf(tile);
  return distance(board.indexOf(0), home, width) - distance(board.indexOf(tile), home, width);
}

/** Most moves lead away from the goal, so that the limit leaves little room for a plan that wanders. */
function scrambled(random: Random, goal: number[], width: number, length: number): ReturnType<typeof play> {
  return play(goal, width, length, (tiles, board) => {
    const away = tiles.filter((tile) => change(tile, board, goal, width) > 0);
    return random.pick(away.length > 0 && random.chance(0.8) ? away : tiles);
  });
}

function greedyPlan({ width, start, goal, limit }: Puzzle): string {
  const { moves } = play(start, width, limit, (tiles, board) =>
    displacement(board, goal, width) === 0
      ? undefined
      : (tiles.find((tile) => change(tile, board, goal, width) < 0) ?? tiles[0]),
  );
  return moves.join(", ");
}

function boardText(board: readonly number[], width: number): string {
  const rows = range(board.length / width).map((row) => board.slice(row * width, (row + 1) * width));
  return rows.map((row) => row.map((tile) => tile || "_").join(" ")).join("\n");
}

export const slidingTiles = levelled({
  name: "sliding_tiles",
  task_type: "reasoning",
  description: "Plan the moves of a sliding puzzle, within a limit on their number.",
  max_level: 30,
  retries_from: 2,
  shortcuts: { greedy: "slide a tile toward its place whenever one can" },
  check(answer, { hidden }) {
    const { width, start, goal, limit } = hidden as Puzzle;
    const moves = readNumbers(answer, "tile");
    if (!moves) return unreadable("the numbers of tiles, separated by commas");
    if (moves.length > limit) return wrong(`The plan has more than ${counted(limit, "move")}.`);
    let board = start;
    for (const [done, tile] of moves.entries()) {
      if (!movable(board, width).includes(tile))
        return wrong(`The tile of move ${done + 1} is not beside the gap.`);
      board = slid(board, tile);
    }
    return displacement(board, goal, width) === 0 || wrong("The plan does not end at the goal.");
  },
  generate(random, level) {
    const width = level === 0 ? 2 : 3 + Math.floor(level / 11);
    const limit = level === 0 ? 2 : 4 + 2 * level + Math.floor(level ** 2 / 30);
    const goal = random.shuffle(range(width * width));
    const { board: start, moves } = scrambled(random, goal, width, limit);
    const puzzle: Puzzle = { width, start, goal, limit };
    const form = `Turn the start into the goal in at most ${limit} moves. Answer with the tiles that you slide, in order, separated by commas.`;
    return {
      question:
        "In a sliding puzzle, a move slides a tile that is beside, above or below the gap (_) into the gap.\n" +
        `Start:\n${boardText(start, width)}\nGoal:\n${boardText(goal, width)}\n${form}`,
      expected: moves.toReversed().join(", "),
      hidden: puzzle,
      // Renaming the tiles makes no new puzzle, but short plans are too few to split without the names.
      key: level < 3 ? [start, goal] : [goal.indexOf(0), start.map((tile) => goal.indexOf(tile))],
      guesses: level === 0 ? {} : { greedy: greedyPlan(puzzle) },
    };
  },
});
