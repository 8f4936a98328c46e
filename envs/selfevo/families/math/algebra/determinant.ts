/** Bareiss's elimination, in which every division is exact. */
export function determinant(matrix: readonly (readonly bigint[])[]): bigint {
  let rows = matrix;
  let [sign, previous] = [1n, 1n];
  while (rows.length > 0) {
    const place = rows.findIndex((row) => row[0] !== 0n);
    if (place < 0) return 0n;
    const [pivot, ...rest] = rows[place] as [bigint, ...bigint[]];
    rows = rows
      .toSpliced(place, 1)
      .map((row) =>
        rest.map(
          (above, column) => ((row[column + 1] as bigint) * pivot - (row[0] as bigint) * above) / previous,
        ),
      );
    if (place % 2 === 1) sign = -sign;
    previous = pivot;
  }
  return sign * previous;
}
