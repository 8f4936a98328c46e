import { levelled } from "../../levelled.js";
import { COPY, numberDraft } from "../../number-draft.js";
import { keyOf, nonZero, range } from "../../numbers.js";
import { determinant } from "./determinant.js";
import { sumText } from "./polynomials.js";

/** Without e, i, l and o, which read as constants or digits. */
const LETTERS = [..."abcdfghjkmnpqrst"];

export const linearEquations = levelled({
  name: "linear_equations",
  task_type: "math",
  description: "Solve a system with one solution in whole numbers. Levels add unknowns.",
  max_level: 40,
  retries_from: 2,
  shortcuts: {
    one_off: "get all but one unknown right",
    reversed: "give the values in another order",
    ...COPY,
  },
  generate(random, level) {
    if (level < 2) {
      const [x, times, added] = [random.int(1, 25), level === 0 ? 1 : random.int(2, 9), random.int(1, 9)];
      const left = sumText([
        [BigInt(times), "x"],
        [BigInt(added), ""],
      ]);
      return numberDraft(`If ${left} = ${times * x + added}, what is x?`, x, [times, added, x]);
    }
    const size = 2 + Math.floor((level - 2) / 3);
    const unknowns = size <= 3 ? [..."xyz"].slice(0, size) : LETTERS.slice(0, size);
    const values = range(size).map(() => BigInt(nonZero(random, 9 + 2 * level)));
    const rows = range(size).map(() =>
      range(size).map(() => BigInt(nonZero(random, 3 + Math.floor(level / 2)))),
    );
    if (determinant(rows) === 0n) return undefined;
    const totals = rows.map((row) =>
      row.reduce((total, times, at) => total + times * (values[at] as bigint), 0n),
    );
    const equations = rows.map(
      (row, index) =>
        `${sumText(row.map((times, at) => [times, unknowns[at] as string]))} = ${totals[index]}`,
    );
    return {
      question: `Solve these equations.\n${equations.join("\n")}\nGive the values of ${unknowns.join(", ")} in that order, separated by commas.`,
      expected: values.join(", "),
      grader: { type: "math", ordered: true },
      key: keyOf([...rows.flat(), ...totals]),
      guesses: {
        one_off: values.with(0, (values[0] as bigint) + 1n).join(", "),
        reversed: values.toReversed().join(", "),
        copy: totals.join(", "),
      },
    };
  },
});
