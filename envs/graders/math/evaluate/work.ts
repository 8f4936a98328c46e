import { Unreadable } from "../tree.js";

/** One unit is about one product of two small whole numbers, with what surrounds it. */
const MAX_WORK = 20_000;

export class TooLarge extends Unreadable {
  constructor() {
    super("The answer takes too much work to check.");
  }
}

/** Counts the work of one verdict, so that its bound is the same on every machine. */
export class Work {
  private spent = 0;

  spend(units: number): void {
    this.spent += units;
    if (this.spent > MAX_WORK) throw new TooLarge();
  }

  /** Charges for `count` products or quotients of numbers of this many bits. */
  multiply(bits: number, count = 1): void {
    this.spend(count * (0.5 + (bits / 700) ** 1.6));
  }
}
