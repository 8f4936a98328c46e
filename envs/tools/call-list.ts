// Reads every tool call of a completion, in JSON or in Qwen3-Coder's XML.

import { z } from "zod";
import { detached } from "../core/detached.js";
import type { Json } from "../core/json.js";
import type { Tool } from "./tool.js";
import { CALL_FORMAT, readCall, type ToolCall } from "./tool-call.js";

/** `spelled` marks XML, where every argument is text until the tool's schema says what it is. */
export type ListedCall =
  (ToolCall & { readonly spelled?: true }) | { readonly kind: "malformed"; readonly reason: string };

/** Refused calls are free, so without a bound one completion could ask for any amount of work. */
export const MAX_CALLS = 128;

const OPENER = /<tool_call>|<function=/gi;
const FUNCTION = /^\s*<function=["']?([\w.-]{1,100})["']?>/;
const PARAMETER = /<parameter=["']?([\w.-]{1,100})["']?>/;
const MALFORMED: ListedCall = {
  kind: "malformed",
  reason: `The call is not valid JSON of the form ${CALL_FORMAT}.`,
};

/** `start` is where the first call opens. It reads at most one call more than `MAX_CALLS`, in linear time. */
export function listCalls(text: string): { readonly calls: ListedCall[]; readonly start: number } {
  const openers: RegExpExecArray[] = [];
  for (const opener of text.matchAll(OPENER)) if (openers.push(opener) > 2 * MAX_CALLS + 4) break;
  const calls: ListedCall[] = [];
  for (const [place, { 0: opener, index }] of openers.entries()) {
    const piece = text.slice(index, openers[place + 1]?.index);
    const body = piece.slice(opener.length);
    if (opener.endsWith("=")) calls.push(readXml(piece));
    // A wrapper around XML is no call of its own.
    else if (body.trim() || !openers[place + 1]?.[0].endsWith("=")) calls.push(readCall(body) ?? MALFORMED);
  }
  return { calls: calls.slice(0, MAX_CALLS + 1), start: openers[0]?.index ?? -1 };
}

function readXml(piece: string): ListedCall {
  const [opener = "", name] = FUNCTION.exec(piece) ?? [];
  const end = piece.lastIndexOf("</function>");
  if (name === undefined || end < 0) return MALFORMED;
  const [, ...parts] = piece.slice(opener.length, end).split(PARAMETER);
  const entries: [string, string][] = [];
  for (let at = 0; at < parts.length; at += 2) {
    const written = parts[at + 1] ?? "";
    const closer = written.lastIndexOf("</parameter>");
    // The template puts a value on lines of its own, and code keeps its other white space.
    const value = (closer < 0 ? written : written.slice(0, closer)).replace(/^\r?\n|\r?\n$/g, "");
    entries.push([parts[at] as string, detached(value)]);
  }
  return { kind: "call", name, input: Object.fromEntries(entries), spelled: true };
}

/** Reads XML's arguments as JSON, except those that the tool takes as the text that they are. */
export function typedArguments(input: Json, schema: Tool["input"] | undefined): Json {
  const shape = schema instanceof z.ZodObject ? schema.shape : {};
  const entries = Object.entries(input as Record<string, string>).map(([name, text]) => {
    const takesText = Object.hasOwn(shape, name) && shape[name].safeParse(text).success;
    return [name, takesText ? text : jsonOf(text)];
  });
  return Object.fromEntries(entries);
}

const PYTHON_WORDS = new Map<string, Json>([
  ["True", true],
  ["False", false],
  ["None", null],
]);

function jsonOf(text: string): Json {
  if (PYTHON_WORDS.has(text.trim())) return PYTHON_WORDS.get(text.trim()) as Json;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
