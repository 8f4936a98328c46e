/** Joins items as "a, b and c". */
export function listed(items: readonly (string | number)[]): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** The label of the item at `index`, from A. */
export function letter(index: number): string {
  return String.fromCharCode(65 + index);
}

/** A to Z, then AA, AB and so on. */
export function label(index: number): string {
  return index < 26 ? letter(index) : label(Math.floor(index / 26) - 1) + letter(index % 26);
}
