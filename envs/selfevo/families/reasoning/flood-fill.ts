import { levelled } from "../levelled.js";
import { numberDraft } from "../number-draft.js";
import { range } from "../numbers.js";

/** Near the share at which open cells stop joining up, where regions are most winding. */
const WALLS = 0.38;

/** How many other cells `start` reaches. `cells` is the grid's text, whose line ends stop a step off its side. */
function reach(cells: string, start: number, steps: readonly number[]): number {
  const seen = new Set([start]);
  for (const cell of seen) for (const step of steps) if (cells[cell + step] === ".") seen.add(cell + step);
  return seen.size - 1;
}

export const floodFill = levelled({
  name: "flood_fill",
  task_type: "reasoning",
  description: "Count the cells of a map that can be reached from a start. Levels enlarge the map.",
  max_level: 40,
  retries_from: 13,
  shortcuts: { all_open: "count every open cell", diagonal: "slip between walls that touch at a corner" },
  generate(random, level) {
    if (level === 0) {
      const [open, beyond] = [random.int(1, 20), random.int(0, 9)];
      const row = [..."S", ...".".repeat(open), "#", ...".".repeat(beyond)].join(" ");
      return numberDraft(`How many dots lie between S and # in this row?\n${row}`, open, [row]);
    }
    const [height, width] = [3 + level, random.int(5, 9) + level];
    const drawn = range(height)
      .map(() =>
        range(width)
          .map(() => (random.chance(WALLS) ? "#" : "."))
          .join(""),
      )
      .join("\n");
    const line = width + 1;
    const start = random.int(0, height - 1) * line + random.int(0, width - 1);
    const cells = `${drawn.slice(0, start)}S${drawn.slice(start + 1)}`;
    const straight = [1, -1, line, -line];
    const answer = reach(cells, start, straight);
    if (answer < (height * width) / 6) return undefined;
    // Spaces make each cell a token of its own.
    const map = cells.replace(/(?<=.)(?=.)/g, " ");
    const question = `On this map, # is a wall and a dot is an open cell.\n${map}\nYou start at S, and step up, down, left or right onto open cells. How many dots can you reach?`;
    return numberDraft(question, answer, [cells], {
      all_open: cells.split(".").length - 1,
      diagonal: reach(cells, start, [...straight, line + 1, line - 1, 1 - line, -1 - line]),
    });
  },
});
