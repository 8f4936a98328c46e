// Finds the one program in a reply. Its readings are ways to write that program, never other programs.

import type { Program } from "../../sandbox/trial.js";
import { stripThinking } from "../answers/thinking.js";
import { fencesOf } from "./fences.js";
import { dedent, insideAnswerTag, programReadings } from "./readings.js";

const PYTHON = /^(?:python|py|pypy)3?$/;
const MAX_HELPERS = 16;

/** The program that defines `entry`, or continues `starter`. It has no readings if the reply holds no code. */
export function functionIn(reply: string, entry: string, starter?: string): Program {
  const text = answerOf(reply);
  const blocks = fencesOf(text)
    .filter(({ language }) => !language || PYTHON.test(language))
    .map(({ code }) => code);
  const defined = new RegExp(`^[ \\t]*def[ \\t]+${entry}[ \\t]*[(\\[]|^${entry} ?= ?lambda\\b`, "m");
  const assigned = new RegExp(`^(?:${entry} ?=[^=]|from [\\w.]+ import .*\\b${entry}\\b)`, "m");
  const programs = blocks.map(dedent);
  let place = lastDefinition(programs, defined);
  const bodyPlace = starter ? blocks.findLastIndex(isBody) : -1;
  // A reply may quote the starter before it gives the body.
  if (place >= 0 && bodyPlace > place && starter?.includes(programs[place]?.trim() ?? "")) place = -1;
  if (place < 0 && bodyPlace < 0) place = programs.findLastIndex((code) => assigned.test(code));

  // A reply that continues an open fence starts with its code.
  const body = blocks[bodyPlace] ?? text.split(/^```/m, 1)[0];
  // The whole reply is code when its fences stand in a string.
  const whole = defined.test(text) ? [dedent(text)] : [];
  let readings: string[];
  if (place >= 0) readings = [programs[place] ?? "", ...whole];
  else if (starter && body && isBody(body) && !defined.test(body))
    readings = [...whole, ...continuing(starter, entry, body)];
  else readings = [...(assigned.test(text) ? [dedent(text)] : whole), ...programReadings(text, entry)];
  // A usage example may be a transcript of Python's prompt.
  readings = readings.flatMap((code) => [code, code.split(/^>>> /m, 1)[0] ?? code]);

  const chosen = place >= 0 ? place : bodyPlace;
  const helpers = [...programs.slice(0, Math.max(0, chosen)).reverse(), ...programs.slice(chosen + 1)];
  return { readings: [...new Set(readings)], entry, starter, helpers: helpers.slice(0, MAX_HELPERS) };
}

/** The place of the last fence that defines the function, and is no walk-through's quote of its first lines. */
function lastDefinition(programs: readonly string[], defined: RegExp): number {
  const definitions = programs.flatMap((code, place) => {
    const start = code.search(defined);
    return start < 0 ? [] : [{ place, lines: statementsOf(code.slice(start)) }];
  });
  let last = definitions.pop();
  for (const earlier of definitions.reverse()) {
    if (last && (isSignature(last.lines) || isOpeningOf(earlier.lines, last.lines))) last = earlier;
  }
  return last?.place ?? -1;
}

/** The lines, less blank ones, comments, docstrings and the `...` or `pass` that stands for the rest. */
function statementsOf(code: string): string[] {
  return dedent(code)
    .replace(/^[ \t]*r?("""|''').*?\1/gms, "")
    .split("\n")
    .map((line) =>
      line
        .replace(/#[^'"]{0,200}$/, "")
        .trimEnd()
        .replace(/(?<=:) (?:\.\.\.|pass)$/, ""),
    )
    .filter((line) => !/^\s*(?:#|\.\.\.$|pass$|$)/.test(line));
}

function isSignature(lines: readonly string[]): boolean {
  return !givesResult(lines) && lines.findIndex((line) => line.endsWith(":")) === lines.length - 1;
}

function givesResult(lines: readonly string[]): boolean {
  return lines.some((line) => /\b(?:return|yield|lambda)\b/.test(line));
}

/** A `part` that gives a result of its own may be a correction, which has dropped the last lines. */
function isOpeningOf(whole: readonly string[], part: readonly string[]): boolean {
  return givesResult(whole) && !givesResult(part) && part.every((line, at) => line === whole[at]);
}

/** The last Python fence, or with no fence the whole reply. */
export function scriptIn(reply: string): Program {
  const text = answerOf(reply);
  const fences = fencesOf(text);
  const prints = (code: string): boolean => /\b(?:print|write(?:lines)?) ?\(|\bstdout\b/.test(code);
  // A fence with no language is as often a sample of input or output.
  const fence =
    fences.findLast(({ language }) => PYTHON.test(language)) ??
    fences.findLast(({ language, code }) => !language && prints(code));
  if (fence) return { readings: fence.code.trim() ? [dedent(fence.code)] : [] };
  return { readings: prints(text) ? [dedent(text)] : [] };
}

/** Whether a reply that defines nothing useful holds code all the same. */
export function holdsCode(reply: string): boolean {
  const text = stripThinking(reply);
  return /^[ \t]*def \w+ ?\(/m.test(text) || fencesOf(text).some(({ code }) => code.trim());
}

/** A body returns from a line that is in no function of its own, or is indented from its start. */
function isBody(code: string): boolean {
  if (/^\n*[ \t]+\S/.test(code) || /^return\b/m.test(code)) return true;
  if (!/^(?:def|class) /m.test(code)) return /(?:^|:)[ \t]*(?:return|yield)\b/m.test(code);
  // A body that opens with an inner function, and whose first indent was trimmed away.
  return /^def .*\n+(?: {5}|\t\t)/.test(code);
}

/** What stands in answer tags, if that is code. Else the tags say nothing of where the code is. */
function answerOf(reply: string): string {
  const text = stripThinking(reply);
  const tagged = insideAnswerTag(text);
  // Beside a fence, the tags may hold a sentence about it with such words in it.
  const code = text.includes("```")
    ? /```|^[ \t]*(?:def |return\b|print ?\(|\w+ ?= ?lambda\b)/m
    : /\b(?:def |return\b|lambda\b|print ?\()/;
  return code.test(tagged) ? tagged : text;
}

/** A body may be indented, have lost the indent of its first line to trimming, or have no indent at all. */
function continuing(starter: string, entry: string, body: string): string[] {
  const head = starter.trimEnd();
  const outer = new RegExp(`^([ \\t]*)def[ \\t]+${entry}\\b`, "m").exec(head)?.[1] ?? "";
  const last = /^[ \t]*/.exec(head.slice(head.lastIndexOf("\n") + 1))?.[0] ?? "";
  const indents = [`${outer}    `, `${outer}\t`, ...(last.length > outer.length ? [last] : [])];
  const lines = dedent(body).split("\n");
  const flush = !/^\n*[ \t]/.test(body);
  const bodies = indents.flatMap((indent) => [
    flush ? indent + body.trimStart() : body,
    lines.map((line) => indent + line).join("\n"),
  ]);
  return bodies.map((text) => `${head}\n${text}`);
}
