import { levelled } from "../../levelled.js";
import { numberDraft } from "../../number-draft.js";
import { keyOf, nonZero, range } from "../../numbers.js";

type Matrix = number[][];

const matrixText = (rows: Matrix): string =>
  `\\begin{pmatrix} ${rows.map((row) => row.join(" & ")).join(" \\\\ ")} \\end{pmatrix}`;

export const matrixInverse = levelled({
  name: "matrix_inverse",
  task_type: "math",
  description: "Invert a matrix whose inverse has whole entries. Levels add rows and digits.",
  max_level: 40,
  shortcuts: {
    power: "write the matrix to the power -1",
    transposed: "swap the inverse's rows and columns",
    one_off: "miss one entry by 1",
  },
  generate(random, level) {
    if (level === 0) {
      const number = random.int(2, 99);
      return numberDraft(`What is the reciprocal of ${number}? Give a fraction.`, `1/${number}`, [number]);
    }
    const size = 2 + Math.floor(level / 4);
    const limit = 12 + 5 * level;
    let matrix: Matrix = range(size).map((row) => range(size).map((column) => Number(row === column)));
    let inverse = matrix;
    // Adding to a row of the matrix takes from a column of its inverse, so the answer is built with the question.
    for (let tries = 0; tries < 4 * size * size; tries++) {
      const [to, from] = random.sample(range(size), 2) as [number, number];
      const times = nonZero(random, size === 2 ? 3 : 1);
      const row = (matrix[to] as number[]).map((entry, at) => entry + times * (matrix[from]?.[at] as number));
      const column = inverse.map((other) => (other[from] as number) - times * (other[to] as number));
      if ([...row, ...column].some((entry) => Math.abs(entry) > limit)) continue;
      matrix = matrix.with(to, row);
      inverse = inverse.map((other, at) => other.with(from, column[at] as number));
    }
    const first = inverse[0] as number[];
    return {
      question: `What is the inverse of ${matrixText(matrix)}? Write out its entries in a pmatrix.`,
      expected: matrixText(inverse),
      grader: { type: "math" },
      key: keyOf(matrix.flat().map(Math.abs)),
      guesses: {
        power: `${matrixText(matrix)}^{-1}`,
        transposed: matrixText(range(size).map((column) => inverse.map((row) => row[column] as number))),
        one_off: matrixText(inverse.with(0, first.with(0, (first[0] as number) + 1))),
      },
    };
  },
});
