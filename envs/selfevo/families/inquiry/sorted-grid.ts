import { z } from "zod";
import { levelled } from "../levelled.js";
import { range } from "../numbers.js";
import { allowance, checkNumbers, FULL_SIZE_FROM, queryTool, refusal } from "./inquiry.js";

/** `wet` is the number of flooded cells in each row. */
type Field = { columns: number; wet: number[] };

const inspect = queryTool<{ row: number; column: number }, Field>({
  name: "inspect",
  description: "Says whether the cell in this row and column, both counted from 1, is wet or dry.",
  input: z.object({ row: z.int(), column: z.int() }),
  answer({ row, column }, { columns, wet }) {
    const reach = wet[row - 1];
    if (reach === undefined || column < 1 || column > columns) {
      return refusal(`Give a row from 1 to ${wet.length} and a column from 1 to ${columns}.`);
    }
    return `Row ${row}, column ${column} is ${column <= reach ? "wet" : "dry"}.`;
  },
});

/**
 * The shore is a merge of the rows with the columns, so this is the worst case of Hwang and Lin's merging:
 * stride along the long side, and search within a stride. For a square it is the walk along the shore.
 */
function looksNeeded(rows: number, columns: number): number {
  let power = 0;
  while (rows * 2 ** (power + 1) <= columns) power++;
  return rows * (1 + power) + Math.floor(columns / 2 ** power) - 1;
}

export const sortedGrid = levelled({
  name: "sorted_grid",
  task_type: "reasoning",
  description: "Trace the border between the two parts of a sorted grid, looking at few of its cells.",
  max_level: 30,
  tools: [inspect],
  shortcuts: {
    cell_by_cell: "read each row from its start, then guess",
    row_by_row: "search each row by itself, then guess",
  },
  check: checkNumbers("in order", "cell"),
  generate(random, level) {
    const rows = Math.min(Math.max(1 + level, 2 * level - 2), 7 + level);
    // From level 8 the field widens, until a walk along the shore costs too much.
    const stretch = level < FULL_SIZE_FROM ? Math.max(1, level - 6) : Math.floor(level / 2);
    const columns = level === 0 ? random.int(2, 7) : rows * stretch + random.int(0, 3);
    const places = random.sample(range(rows + columns), rows).sort((a, b) => a - b);
    const wet = places.map((place, index) => place - index).reverse();
    const question =
      level === 0
        ? `A field has 1 row of ${columns} cells, each wet or dry. Every cell to the left of a wet cell is wet. ` +
          "Use the inspect tool to find how many cells are wet. Answer with that number."
        : `A field has ${rows} rows of ${columns} cells, each wet or dry. Row 1 is at the top and column 1 at ` +
          "the left. Every cell above a wet cell or to the left of it is wet. Use the inspect tool to find how " +
          "many cells of each row are wet. Answer with these numbers from the top row down, separated by commas.";
    return {
      question,
      expected: wet.join(", "),
      hidden: { columns, wet },
      key: [columns, wet],
      ...allowance(looksNeeded(rows, columns)),
    };
  },
});
