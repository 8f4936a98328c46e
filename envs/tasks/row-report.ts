const MAX_LINES = 20;

/** Counts rows that have something to report, and keeps the first few to show. */
export class RowReport {
  count = 0;
  readonly #adjective: string;
  readonly #joinsAlike: boolean;
  readonly #lines: { readonly where: string; readonly cause: string; alike: number }[] = [];

  /** With `joinsAlike`, rows with one cause share a line. */
  constructor(adjective: string, joinsAlike = false) {
    this.#adjective = adjective;
    this.#joinsAlike = joinsAlike;
  }

  add(where: string, cause: string): void {
    this.count++;
    const earlier = this.#joinsAlike ? this.#lines.find((line) => line.cause === cause) : undefined;
    if (earlier) earlier.alike++;
    else if (this.#lines.length < MAX_LINES) this.#lines.push({ where, cause, alike: 0 });
  }

  toString(): string {
    const rows = this.count === 1 ? `a ${this.#adjective} row` : `${this.count} ${this.#adjective} rows`;
    const lines = this.#lines.map(
      ({ where, cause, alike }) => `${where}${alike ? ` and ${alike} more` : ""}: ${cause}`,
    );
    const rest = this.#lines.reduce((left, { alike }) => left - 1 - alike, this.count);
    return [`${rows}:`, ...lines, ...(rest > 0 ? [`and ${rest} more`] : [])].join("\n  ");
  }
}
