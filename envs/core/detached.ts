/** A copy of plain data for keeping. A piece of a string holds the whole of it, such as a completion, in memory. */
export function detached<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}
