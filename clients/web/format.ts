import { percent as asPercent } from "../agents/bench/figures.js";
import type { Json } from "../typescript/browser.js";

const MINUS = "−";

/** Up to three decimals, with a true minus sign. */
export function decimal(value: number): string {
  return String(Number(value.toFixed(3)) || 0).replace("-", MINUS);
}

export function signed(value: number): string {
  return value >= 0.0005 ? `+${decimal(value)}` : decimal(value);
}

export function count(value: number): string {
  return value.toLocaleString("en");
}

export function percent(part: number, whole: number): string {
  return whole > 0 ? asPercent(part / whole) : "–";
}

export function mean(sum: number, items: number): string {
  return items > 0 ? decimal(sum / items) : "–";
}

/** The time of day, with the date when it is not today. */
export function moment(ms: number): string {
  const date = new Date(ms);
  const time = date.toLocaleTimeString(undefined, { hourCycle: "h23" });
  if (date.toDateString() === new Date().toDateString()) return time;
  return `${date.toLocaleDateString(undefined, { month: "short", day: "numeric" })} ${time}`;
}

/** `chain_of_thought` as `Chain of thought`. */
export function titled(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

/** A string as it is, and any other value as JSON. */
export function asText(value: Json | undefined, indent = 2): string {
  return typeof value === "string" ? value : (JSON.stringify(value, undefined, indent) ?? "");
}

/** Of a figure that may be missing. */
export function figure(value: number | undefined): string {
  return value === undefined ? "–" : decimal(value);
}

export function share(value: number | undefined): string {
  return value === undefined ? "–" : percent(value, 1);
}
