import { GymError } from "../core/errors.js";
import { isJsonObject } from "../core/json.js";
import { toLiteral } from "../sandbox/literals/literal.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import type { Rule, RulesGrader } from "./schema.js";
import { BULLET, countCharacters, countMatches, countWords, sentences } from "./text/sentences.js";
import type { PartVerdict, Verdict } from "./verdict.js";

/** The most that an answer which breaks a rule can score, so that it never counts as solved. */
const MAX_PARTIAL = 0.8;
const SEARCH = "import re\ndef f(pattern, text):\n    return re.search(pattern, text) is not None";

const COUNTERS: Record<Extract<Rule, { type: "length" }>["unit"], (text: string) => number> = {
  characters: countCharacters,
  words: countWords,
  sentences: (text) => sentences(text.replace(/(?<=[\w,])\r?\n(?=[a-z])/g, " ")).length,
  lines: (text) => countMatches(text, /\S.*/g),
  paragraphs: (text) => text.split(/\n[ \t\r]*\n/).filter((block) => block.trim()).length,
  bullets: (text) => countMatches(text, new RegExp(BULLET.source, "gm")),
};

export function rulesFault({ rules }: RulesGrader): string | undefined {
  for (const [index, rule] of rules.entries()) {
    if (rule.type === "length" && rule.min === undefined && rule.max === undefined) {
      return `rules.${index} needs "min" or "max"`;
    }
    if (rule.type === "length" && (rule.min ?? 0) > (rule.max ?? Infinity)) {
      return `rules.${index} has "min" above "max"`;
    }
    if (rule.type === "pattern" && !looksLikePattern(rule.pattern)) {
      return `rules.${index}.pattern is not a regular expression; check its brackets and escapes`;
    }
  }
  return undefined;
}

/** Catches slips early by compiling, never running, the part of the syntax that Python shares with us. */
function looksLikePattern(pattern: string): boolean {
  if (/^\(\?[a-z]*x|\(\?#|\[\^?\]/.test(pattern)) return true;
  const shared = pattern
    .replace(/\\./gs, "\0")
    .replace(/\(\?(?:[a-zL]+|P=\w+)\)/g, "()")
    .replace(/\(\?(?:[a-zL-]+:|P<\w+>|>|\(\w+\))/g, "(")
    .replace(/([*+?}])\+/g, "$1")
    .replace(/\[[^\]]+\]/g, "\0");
  try {
    return Boolean(new RegExp(shared));
  } catch {
    return false;
  }
}

export async function gradeRules({ rules }: RulesGrader, answer: string, sandbox: Sandbox): Promise<Verdict> {
  const text = answer.trim();
  if (!text) return { score: 0, reason: "The answer is empty." };
  const parts: PartVerdict[] = [];
  for (const rule of rules) {
    const broken = await breach(rule, text, sandbox);
    const name = `${rule.type} ${parts.length + 1}`;
    parts.push({ name, score: broken ? 0 : 1, reason: broken ?? "The rule is kept." });
  }
  const lost = parts.filter((part) => part.score === 0);
  if (lost.length === 0) return { score: 1, reason: "Every rule is kept.", parts };
  const score = Math.min(MAX_PARTIAL, (parts.length - lost.length) / parts.length);
  return { score, reason: lost.map((part) => part.reason).join(" "), parts };
}

/** Says how the text breaks a rule. It never quotes a text, pattern or key, which may be the answer. */
async function breach(rule: Rule, text: string, sandbox: Sandbox): Promise<string | undefined> {
  switch (rule.type) {
    case "length": {
      const count = COUNTERS[rule.unit](text);
      if (count < (rule.min ?? 0)) return `Too few ${rule.unit} (${count}).`;
      return count > (rule.max ?? Infinity) ? `Too many ${rule.unit} (${count}).` : undefined;
    }
    case "contains":
      return presence(text.toLowerCase().includes(rule.text.toLowerCase()), rule.absent, "text");
    case "pattern": {
      const found = await search(rule.pattern, text, sandbox);
      if (found === undefined) return "The answer takes too long to check against a pattern.";
      return presence(found, rule.absent, "pattern");
    }
    case "json":
      return jsonBreach(text, rule.keys);
  }
}

function presence(found: boolean, absent: boolean | undefined, what: string): string | undefined {
  if (absent) return found ? `A forbidden ${what} is present.` : undefined;
  return found ? undefined : `A required ${what} is missing.`;
}

/**
 * Runs in the sandbox, where a search that backtracks meets a limit, and then gives `undefined`. The text decides
 * how long a search takes, so that is the answer's failure.
 */
async function search(pattern: string, text: string, sandbox: Sandbox): Promise<boolean | undefined> {
  const outcome = await sandbox.call({ program: SEARCH, input: `${toLiteral(pattern)}, ${toLiteral(text)}` });
  if (outcome.kind === "value") return outcome.literal === "True";
  if (outcome.kind === "timeout" || outcome.kind === "memory") return undefined;
  const fix = "Patterns use Python's re syntax";
  throw new GymError("GRADER_FAILED", `A pattern rule failed (${outcome.kind}): ${outcome.message}. ${fix}.`);
}

function jsonBreach(text: string, keys: readonly string[] | undefined): string | undefined {
  let value: unknown;
  try {
    value = JSON.parse(text.replace(/^```(?:json)?|```$/gi, ""));
  } catch {
    return "The answer is not valid JSON.";
  }
  const complete = (keys ?? []).every((key) => isJsonObject(value) && Object.hasOwn(value, key));
  return complete ? undefined : "The JSON lacks a required key.";
}
