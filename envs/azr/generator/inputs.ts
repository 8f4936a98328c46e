import type { Random } from "../../core/random.js";
import type { Kind } from "./stage.js";

const WORDS =
  `acorn amber arrow basil bell birch cedar coal coral crane delta dune elm ember fern flint frost grain
harbor heron inlet iris jade kite lake lemon linen maple mist moss nest oak olive onion otter pearl pine
quartz rain reed river salt slate snail stone tiger trail tulip vine walnut wren yarn zinc`.split(/\s+/);

export type InputKind = Exclude<Kind, "number">;
export const INPUT_KINDS: readonly InputKind[] = ["text", "words", "numbers", "table"];

/** A Python literal of this kind, with about `size` parts. */
export function drawInput(random: Random, kind: InputKind, size: number): string {
  const words = (count: number): string[] => random.sample(WORDS, count);
  const number = (): number => random.int(0, 20);
  const count = size + random.int(0, 1);
  switch (kind) {
    case "text":
      return `'${words(Math.max(2, count - 2)).join(" ")}'`;
    case "words":
      return `[${words(count)
        .map((word) => `'${word}'`)
        .join(", ")}]`;
    case "numbers":
      return `[${Array.from({ length: count + 1 }, number).join(", ")}]`;
    case "table":
      return `{${words(count)
        .map((word) => `'${word}': ${number()}`)
        .join(", ")}}`;
  }
}
