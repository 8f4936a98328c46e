import type { Row } from "./row.js";

const ROUNDED = /^-?\d[.,]\d{5}E\+\d\d$/;
const DECIMAL_COMMA = /^-?\d+,(?:\d{1,2}|\d{4,})$/;
const THOUSANDS_OR_DECIMAL = /^-?[1-9]\d{0,2}[.,]\d{3}$/;

/** Takes a table's answers in order, and finds the numbers that a spreadsheet has spoiled or left in doubt. */
export class AnswerNumbers {
  readonly #delimiter: string;
  #hasDecimalComma = false;
  /** The first answer that passed because no decimal comma had come. */
  #passed: Row | undefined;

  constructor(delimiter: string) {
    this.#delimiter = delimiter;
  }

  /** The fault of an earlier row that this answer makes ambiguous. That row is taken, so it cannot be skipped. */
  putInDoubt(answer: string): Row[] {
    if (this.#hasDecimalComma || !DECIMAL_COMMA.test(answer)) return [];
    this.#hasDecimalComma = true;
    return this.#passed ? [this.#passed] : [];
  }

  faultOf(answer: string, line: number): string | undefined {
    if (ROUNDED.test(answer)) {
      return `a spreadsheet has rounded the answer to ${answer}; format the column as text and enter it again`;
    }
    if (this.#delimiter === "," || !THOUSANDS_OR_DECIMAL.test(answer)) return undefined;
    const cause = `the answer ${answer} is ambiguous among decimal commas; drop the separator, or add a 0 at the end`;
    if (this.#hasDecimalComma) return cause;
    this.#passed ??= { kind: "fault", line, cause, hidesRest: true };
    return undefined;
  }
}
