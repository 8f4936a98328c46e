// Exact arithmetic for the second solvers, on a library that the generators do not use.

import Fraction from "fraction.js";

export const numbersIn = (text) => (text.match(/-?\d+/g) ?? []).map(Number);
export const upTo = (count) => [...Array(count).keys()];
export const total = (values) => values.reduce((a, b) => a + b, 0);

/** Gauss-Jordan on rows that have their right sides after `size` columns. It throws unless one solution exists. */
export function solveRows(given, size) {
  const rows = given.map((row) => row.map((entry) => new Fraction(entry)));
  for (const column of upTo(size)) {
    const place = rows.findIndex((row, index) => index >= column && !row[column].equals(0));
    if (place < 0) throw new Error("the question does not settle its answer");
    const pivot = rows[place].map((entry) => entry.div(rows[place][column]));
    rows[place] = rows[column];
    for (const [index, row] of rows.entries()) {
      rows[index] = index === column ? pivot : row.map((entry, at) => entry.sub(pivot[at].mul(row[column])));
    }
  }
  return rows.slice(0, size).map((row) => row.slice(size));
}

/** The text of the fact whose title is `name`. */
export async function lookUp(call, name) {
  return new RegExp(`^\\d\\. ${name}: (.*)`, "m").exec(await call("search_tool", name))[1];
}
