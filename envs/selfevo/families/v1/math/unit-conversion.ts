import type { Family } from "../../../family.js";
import { numberProblem } from "../../number-problem.js";
import { counted } from "../../wording.js";

type Unit = readonly [one: string, many: string, size: number];

const unit = (one: string, size: number, many = `${one}s`): Unit => [one, many, size];

/** Three units each, largest first, in sizes of the smallest. */
const SCALES: readonly (readonly [Unit, Unit, Unit])[] = [
  [unit("hour", 3600), unit("minute", 60), unit("second", 1)],
  [unit("day", 1440), unit("hour", 60), unit("minute", 1)],
  [unit("week", 168), unit("day", 24), unit("hour", 1)],
  [unit("metre", 1000), unit("centimetre", 10), unit("millimetre", 1)],
  [unit("kilometre", 100_000), unit("metre", 100), unit("centimetre", 1)],
  [unit("yard", 36), unit("foot", 12, "feet"), unit("inch", 1, "inches")],
  [unit("stone", 224), unit("pound", 16), unit("ounce", 1)],
];

const amount = (count: number, [one, many]: Unit): string => counted(count, one, many);

export const unitConversion: Family = {
  name: "unit_conversion",
  difficulty: "easy",
  task_type: "math",
  description: "Add, subtract or split amounts that are given in mixed units of time, length or weight.",
  generate(random) {
    const [large, middle, small] = random.pick(SCALES);
    const [a, b, c] = [random.int(2, 30), random.int(2, 59), random.int(2, 59)];
    const howMany = `How many ${small[1]} are`;
    switch (random.int(0, 3)) {
      case 0:
        return numberProblem(`${howMany} ${amount(b, middle)} plus ${amount(c, small)}?`, b * middle[2] + c, [
          b,
          c,
        ]);
      case 1: {
        const question = `${howMany} ${amount(a, large)} plus ${amount(b, middle)} plus ${amount(c, small)}?`;
        return numberProblem(question, a * large[2] + b * middle[2] + c, [a, b, c]);
      }
      case 2: {
        const rest = a * large[2] - b * middle[2];
        if (rest <= 0) return undefined;
        return numberProblem(`${howMany} ${amount(a, large)} minus ${amount(b, middle)}?`, rest, [a, b]);
      }
      default: {
        const whole = random.int(2, 200);
        const total = whole * middle[2] + random.int(1, middle[2] - 1);
        return numberProblem(`How many whole ${middle[1]} fit in ${amount(total, small)}?`, whole, [total]);
      }
    }
  },
};
