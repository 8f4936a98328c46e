import { levelled } from "../levelled.js";
import { COPY, numberDraft } from "../number-draft.js";
import { gcd, range, withDigits } from "../numbers.js";

/** From this level a condition is on a multiple of the number, which takes an inverse to undo. */
const MULTIPLE_LEVEL = 8;

const lcm = (values: readonly bigint[]): bigint => values.reduce((a, b) => (a / gcd(a, b)) * b, 1n);

export const numberTheory = levelled({
  name: "number_theory",
  task_type: "math",
  description: "Find the least number with given remainders. Levels add divisors, which may share factors.",
  max_level: 40,
  retries_from: 4,
  shortcuts: { drop_one: "ignore one of the conditions", not_least: "give a larger solution", ...COPY },
  generate(random, level) {
    if (level === 0) {
      const rest = random.int(1, 20);
      const divisor = rest + random.int(1, 10);
      const number = divisor * random.int(1, 2) + rest;
      return numberDraft(`What is the remainder when ${number} is divided by ${divisor}?`, rest, [
        number,
        divisor,
      ]);
    }
    const divisors: bigint[] = [];
    while (divisors.length < 2 + Math.floor(level / 3)) {
      const divisor = BigInt(random.int(3, 10 + level * level));
      if (lcm(divisors) % divisor !== 0n) divisors.push(divisor);
    }
    const period = lcm(divisors);
    const answer = withDigits(random, `${period}`.length + 3) % period;
    if (answer === 0n) return undefined;
    const conditions = divisors.map((divisor) => {
      const drawn = level < MULTIPLE_LEVEL ? 1n : BigInt(random.int(1, Number(divisor) - 1));
      const times = gcd(drawn, divisor) === 1n ? drawn : 1n;
      return `${times === 1n ? "" : times}n divided by ${divisor} leaves remainder ${(times * answer) % divisor}`;
    });
    const without = range(divisors.length).map((place) => answer % lcm(divisors.toSpliced(place, 1)));
    const question = `What is the least positive whole number n for which all of these hold?\n${conditions.join("\n")}`;
    return numberDraft(question, answer, conditions, {
      drop_one: without.includes(answer) ? answer : without[0],
      not_least: answer + period,
    });
  },
});
