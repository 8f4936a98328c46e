// Python expressions that steps are filled with.

import type { Random } from "../../core/random.js";
import type { StageContext } from "./stage.js";

const COMMON_LETTERS = [..."aeilnorst"];

export function letter(random: Random): string {
  return `'${random.pick(COMMON_LETTERS)}'`;
}

export function mark(random: Random): string {
  return `'${random.pick([..."-_+*/:.!=|~@"])}'`;
}

/** A condition on the number `n`. */
export function numberTest({ random, small }: StageContext): string {
  const [bound, divisor] = [random.int(3, 16), small()];
  const rest = random.int(0, 1);
  return random.pick([
    `n > ${bound}`,
    `n < ${bound}`,
    `n >= ${bound}`,
    `${bound - 2} <= n <= ${bound + 6}`,
    `n % ${divisor} != ${rest}`,
    `n % ${divisor} == ${rest}`,
  ]);
}

/** A number made from the number `n`. */
export function numberChange({ random, small }: StageContext): string {
  const [factor, term] = [small(), random.int(1, 12)];
  return random.pick([
    `n * ${factor} + ${term}`,
    `n * ${factor} - ${term}`,
    `n // ${factor} + ${term}`,
    `n % ${factor} + ${term}`,
    `abs(n - ${term + 3}) * ${factor}`,
  ]);
}

/** A condition on the character `ch`. */
export function charTest({ random }: StageContext): string {
  const set = `'${random.sample(COMMON_LETTERS, 3).sort().join("")}'`;
  const pivot = `'${random.pick([..."fghijklmnopqr"])}'`;
  return random.pick([
    `ch in ${set}`,
    `ch not in ${set}`,
    `ch in ${set} or ch > 's'`,
    `ch > ${pivot}`,
    `ch <= ${pivot}`,
  ]);
}

/** A condition on the string `word`. */
export function wordTest({ random }: StageContext): string {
  const [length, char] = [random.int(3, 5), letter(random)];
  const pivot = `'${random.pick([..."fghijklmnopqr"])}'`;
  return random.pick([
    `len(word) > ${length} or ${char} in word`,
    `len(word) <= ${length} or ${char} in word`,
    `${char} not in word`,
    `word[0] < ${pivot}`,
    `word[-1] >= ${pivot}`,
  ]);
}

/** A non-empty string made from the non-empty string `word`. */
export function wordChange({ random, small }: StageContext): string {
  const [count, sign, char] = [small(), mark(random), letter(random)];
  return random.pick([
    `word[:${count}] + ${sign}`,
    `${sign} + word[-${count}:]`,
    `word[::-1].replace(${char}, ${sign})`,
    `word.replace(${char}, ${sign}).upper()`,
    `word[${count}:] + ${sign} + word[0]`,
  ]);
}

/** A number made from the string `word`. */
export function wordMeasure({ random, small }: StageContext): string {
  const [factor, char, term] = [small(), letter(random), random.int(1, 9)];
  return random.pick([
    `len(word) * ${factor} - ${term}`,
    `len(word) + ${factor} * word.count(${char})`,
    `word.find(${char}) + len(word) + ${term}`,
    `len(set(word)) * ${factor} + ${term}`,
  ]);
}
