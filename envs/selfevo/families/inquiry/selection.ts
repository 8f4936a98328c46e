// A choice among numbered items, as a tool's argument. It is kept as spans, so its size costs nothing.

import { z } from "zod";
import type { ToolResult } from "../../../tools/tool.js";
import { sum } from "../numbers.js";
import { refusal } from "./inquiry.js";

export const selectionSchema = z.union([z.string().max(10_000), z.array(z.int()).max(2000), z.int()], {
  error: 'expected text such as "1-4, 9" of up to 10,000 characters, or a list of up to 2,000 numbers',
});

export type Selection = z.output<typeof selectionSchema>;

/** Both ends are included. */
type Span = readonly [first: number, last: number];

/** Rising spans within 1 to `count`, or `undefined` when the selection is not that or names an item twice. */
export function spansOf(selection: Selection, count: number): Span[] | undefined {
  const parts = String(selection)
    .replace(/[\s[\]]+/g, " ")
    .replace(/ ?[-–] ?/g, "-")
    .split(/[ ,]/)
    .filter(Boolean);
  if (!parts.every((part) => /^\d+(-\d+)?$/.test(part))) return undefined;
  const spans = parts
    .map((part): Span => [Number.parseInt(part, 10), Number(part.split("-").at(-1))])
    .sort((a, b) => a[0] - b[0]);
  const fits = ([first, last]: Span, index: number): boolean =>
    first > (spans[index - 1]?.[1] ?? 0) && first <= last && last <= count;
  return spans.every(fits) ? spans : undefined;
}

export function holds(spans: readonly Span[], item: number): boolean {
  return spans.some(([first, last]) => first <= item && item <= last);
}

export function sizeOf(spans: readonly Span[]): number {
  return sum(spans.map(([first, last]) => last - first + 1));
}

export function badSelection(count: number): ToolResult {
  return refusal(`Give numbers from 1 to ${count}, each at most once, in a form such as "1-2, 3".`);
}
