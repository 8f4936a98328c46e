import type { Random } from "../../../core/random.js";
import { levelled } from "../levelled.js";
import { COPY, numberDraft } from "../number-draft.js";
import { withDigits } from "../numbers.js";

type Term = { readonly text: string; readonly value: bigint; readonly isSum: boolean };

const plain = (value: bigint): Term => ({ text: `${value}`, value, isSum: false });
const factor = ({ text, isSum }: Term): string => (isSum ? `(${text})` : text);

/** An expression of `size` numbers, in which each division is exact. */
function expression(random: Random, size: number, digits: number): Term {
  if (size === 1) return plain(withDigits(random, digits) + 1n);
  if (size === 2 && random.chance(0.25)) {
    const [divisor, value] = [withDigits(random, digits) + 1n, withDigits(random, digits) + 1n];
    return { text: `(${divisor * value} / ${divisor})`, value, isSum: false };
  }
  const leftSize = random.int(1, size - 1);
  const [left, right] = [expression(random, leftSize, digits), expression(random, size - leftSize, digits)];
  const sign = random.pick(["+", "-", "*"]);
  if (sign === "*") {
    return { text: `${factor(left)} * ${factor(right)}`, value: left.value * right.value, isSum: false };
  }
  const value = sign === "+" ? left.value + right.value : left.value - right.value;
  return { text: `${left.text} ${sign} ${factor(right)}`, value, isSum: true };
}

function smallSum(random: Random): Term {
  const [a, b] = [random.int(1, 30), random.int(1, 9)];
  return { text: `${a} + ${b}`, value: BigInt(a + b), isSum: true };
}

/** Applies the signs in the order in which they are written, whatever their rank and the brackets. */
function leftToRight(text: string): bigint {
  let value = 0n;
  for (const [, sign, digits] of `+ ${text.replace(/[()]/g, "")}`.matchAll(/(\S) (\d+)/g)) {
    const next = BigInt(digits as string);
    if (sign === "*") value *= next;
    else if (sign === "/") value /= next;
    else value += sign === "+" ? next : -next;
  }
  return value;
}

export const arithmetic = levelled({
  name: "arithmetic",
  task_type: "math",
  description: "Work out a nested expression exactly. Levels add operations and digits.",
  max_level: 40,
  shortcuts: {
    left_to_right: "ignore brackets and the rank of signs",
    ...COPY,
  },
  generate(random, level) {
    const size = 2 + Math.floor((level * 2) / 3);
    const { text, value } =
      level === 0 ? smallSum(random) : expression(random, size, 1 + Math.floor((level + 4) / 5));
    return numberDraft(`What is ${text}?`, value, text.match(/\d+/g) as string[], {
      left_to_right: size > 2 ? leftToRight(text) : undefined,
    });
  },
});
