import type { PlainValue } from "../../sandbox/literals/literal.js";
import { keyOf } from "./neighbours.js";

/** Reads one part of an output. Any output can be given, and one that lacks the part gives `absent`. */
export type Part = (output: PlainValue | undefined) => string;

/** Bounds the work for a large output. */
const MAX_PARTS = 256;

/** The members of a list, tuple or dict, or the numbers and words of a string that has several. */
function membersOf(value: PlainValue | undefined): readonly PlainValue[] | undefined {
  if (value?.kind === "list" || value?.kind === "tuple") return value.items;
  if (value?.kind === "dict") return value.entries.flat();
  const pieces = value?.kind === "str" ? (value.value.match(/\d+|\p{L}+/gu) ?? []) : [];
  return pieces.length > 1 ? pieces.map((piece) => ({ kind: "str", value: piece })) : undefined;
}

function within(place: number, parts: readonly Part[]): Part[] {
  return parts.map((part) => (output) => part(membersOf(output)?.[place]));
}

/** The parts in which an answer differs from the output. */
export function differences(output: PlainValue, answer: PlainValue): Part[] {
  if (keyOf(output) === keyOf(answer)) return [];
  if (output.kind === "str" && answer.kind === "str") return [differingText(output.value, answer.value)];
  const [own, given] = [membersOf(output), membersOf(answer)];
  if (!own || own.length !== given?.length || output.kind !== answer.kind) return [keyOf];
  return own
    .flatMap((member, place) => within(place, differences(member, given[place] as PlainValue)))
    .slice(0, MAX_PARTS);
}

/** What is left between the two texts' common start and their common end. */
function differingText(own: string, given: string): Part {
  const shorter = Math.min(own.length, given.length);
  let start = 0;
  let end = 0;
  while (start < shorter && own[start] === given[start]) start++;
  while (start + end < shorter && own.at(-1 - end) === given.at(-1 - end)) end++;
  const width = Math.max(own.length, given.length) - start - end;
  // A letter too many or too few is a slip, and no guess at a value.
  const isNumber = /^\d+$/.test((own.length > given.length ? own : given).slice(start, start + width));
  if (own.length !== given.length && !isNumber) return keyOf;
  // Other outputs have other lengths, so the part keeps its distance from the nearer end.
  return (output) => {
    if (output?.kind !== "str") return "absent";
    const from = start <= end ? start : Math.max(0, output.value.length - end - width);
    return output.value.slice(from, from + width);
  };
}

export function joined(parts: readonly Part[]): Part {
  return (output) => JSON.stringify(parts.map((part) => part(output)));
}
