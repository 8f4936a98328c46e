import type { Random } from "../../core/random.js";
import type { StageContext } from "./stage.js";

/** A Python expression, and the same in words. */
export type Phrase = readonly [code: string, says: string];

const COMMON_LETTERS = [..."aeilnorst"];

export function letter(random: Random): string {
  return `'${random.pick(COMMON_LETTERS)}'`;
}

export function mark(random: Random): string {
  return `'${random.pick([..."-_+*/:.!=|~@"])}'`;
}

/** A condition on the number `n`. */
export function numberTest({ random, small }: StageContext): Phrase {
  const [bound, divisor] = [random.int(3, 16), small()];
  const rest = random.int(0, 1);
  return random.pick<Phrase>([
    [`n > ${bound}`, `above ${bound}`],
    [`n < ${bound}`, `below ${bound}`],
    [`n >= ${bound}`, `at least ${bound}`],
    [`${bound - 2} <= n <= ${bound + 6}`, `from ${bound - 2} to ${bound + 6}`],
    [`n % ${divisor} != ${rest}`, `not ${rest} modulo ${divisor}`],
    [`n % ${divisor} == ${rest}`, `${rest} modulo ${divisor}`],
  ]);
}

/** A number made from the number `n`. */
export function numberChange({ random, small }: StageContext): Phrase {
  const [factor, term] = [small(), random.int(1, 12)];
  return random.pick<Phrase>([
    [`n * ${factor} + ${term}`, `itself times ${factor} plus ${term}`],
    [`n * ${factor} - ${term}`, `itself times ${factor} minus ${term}`],
    [`n // ${factor} + ${term}`, `its floor quotient by ${factor}, plus ${term}`],
    [`n % ${factor} + ${term}`, `its remainder modulo ${factor}, plus ${term}`],
    [`abs(n - ${term + 3}) * ${factor}`, `${factor} times its distance from ${term + 3}`],
  ]);
}

/** A condition on the character `ch`. */
export function charTest({ random }: StageContext): Phrase {
  const set = `'${random.sample(COMMON_LETTERS, 3).sort().join("")}'`;
  const pivot = `'${random.pick([..."fghijklmnopqr"])}'`;
  return random.pick<Phrase>([
    [`ch in ${set}`, `in ${set}`],
    [`ch not in ${set}`, `not in ${set}`],
    [`ch in ${set} or ch > 's'`, `in ${set} or after 's' in ASCII`],
    [`ch > ${pivot}`, `after ${pivot} in ASCII`],
    [`ch <= ${pivot}`, `not after ${pivot} in ASCII`],
  ]);
}

/** A condition on the string `word`. */
export function wordTest({ random }: StageContext): Phrase {
  const [length, char] = [random.int(3, 5), letter(random)];
  const pivot = `'${random.pick([..."fghijklmnopqr"])}'`;
  return random.pick<Phrase>([
    [`len(word) > ${length} or ${char} in word`, `longer than ${length} or holding ${char}`],
    [`len(word) <= ${length} or ${char} in word`, `no longer than ${length} or holding ${char}`],
    [`${char} not in word`, `free of ${char}`],
    [`word[0] < ${pivot}`, `begun by a character before ${pivot} in ASCII`],
    [`word[-1] >= ${pivot}`, `ended by a character not before ${pivot} in ASCII`],
  ]);
}

/** A non-empty string made from the non-empty string `word`. */
export function wordChange({ random, small }: StageContext): Phrase {
  const [count, sign, char] = [small(), mark(random), letter(random)];
  return random.pick<Phrase>([
    [`word[:${count}] + ${sign}`, `its first ${count} characters and then ${sign}`],
    [`${sign} + word[-${count}:]`, `${sign} and then its last ${count} characters`],
    [`word[::-1].replace(${char}, ${sign})`, `its reverse, with ${sign} for each ${char}`],
    [`word.replace(${char}, ${sign}).upper()`, `itself in capitals, with ${sign} for each ${char}`],
    [`word[${count}:] + ${sign} + word[0]`, `itself from index ${count} on, ${sign} and its first character`],
  ]);
}

/** A number made from the string `word`. */
export function wordMeasure({ random, small }: StageContext): Phrase {
  const [factor, char, term] = [small(), letter(random), random.int(1, 9)];
  return random.pick<Phrase>([
    [`len(word) * ${factor} - ${term}`, `its length times ${factor} minus ${term}`],
    [`len(word) + ${factor} * word.count(${char})`, `its length plus ${factor} for each ${char}`],
    [
      `word.find(${char}) + len(word) + ${term}`,
      `its first index of ${char} (or -1) plus its length plus ${term}`,
    ],
    [
      `len(set(word)) * ${factor} + ${term}`,
      `its count of different characters times ${factor} plus ${term}`,
    ],
  ]);
}
