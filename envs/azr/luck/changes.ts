import type { Random } from "../../core/random.js";

/** A string with its prefix, a name, or a number. Names are matched so that their digits are left alone. */
const TOKEN =
  /[a-zA-Z]{0,2}(?:'''[\s\S]*?'''|"""[\s\S]*?"""|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")|[A-Za-z_]\w*|\d[\w.]*|[[\](){}]/g;
const ESCAPE_OR_CHARACTER = /\\(?:x..|u.{4}|U.{8}|N\{.*?\}|\d{1,3}|.)|[\p{L}\d]/gsu;
const ALPHABETS = ["abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"];
/** How often a changed word or list also gets another length. */
const GROWTH = 0.15;

export interface Change {
  /** The chance that each number, truth value and string changes. */
  readonly rate: number;
  /** Digits that a whole number gains. With none, a small modulus in the input stays small. */
  readonly extraDigits: number;
}

/** An argument list of the same build as `input`, with other values of about the same size. */
export function changedInput(random: Random, input: string, change: Change): string {
  const open: string[] = [];
  return input.replace(TOKEN, (token: string, at: number) => {
    if ("[({".includes(token)) open.push(token);
    else if ("])}".includes(token)) open.pop();
    // A small number on its own is often a setting, such as a modulus, that a guesser takes as given.
    const isSetting = open.length === 0 && /^\d\d?$/.test(token);
    if (!random.chance(isSetting ? change.rate / 2 : change.rate)) return token;
    const changed = changedToken(random, token, change);
    const isItem =
      open.at(-1) === "[" && /^[,\]]/.test(input.slice(at + token.length, at + token.length + 1));
    const grows = changed !== token && isItem && random.chance(GROWTH * change.rate);
    return grows ? `${changed}, ${changedToken(random, token, change)}` : changed;
  });
}

function changedToken(random: Random, token: string, { rate, extraDigits }: Change): string {
  if (token === "True" || token === "False") return random.pick(["True", "False"]);
  if (/^\d/.test(token)) return changedNumber(random, token, extraDigits);
  const quote = token.search(/['"]/);
  if (quote < 0) return token;
  const text = token.slice(quote);
  const own = text.match(/\p{L}/gu) ?? [];
  const changed = text.replace(ESCAPE_OR_CHARACTER, (character) => {
    if (character.startsWith("\\") || !random.chance(rate * rate)) return character;
    const alphabet = ALPHABETS.find((each) => each.includes(character)) ?? (ALPHABETS[0] as string);
    // The text's own letters keep repeats, and the letters that a program looks for, likely.
    const draw = (): string => random.pick(/\D/.test(character) && random.chance(0.5) ? own : [...alphabet]);
    return random.chance(GROWTH * rate) ? draw() + draw() : draw();
  });
  return token.slice(0, quote) + changed;
}

function changedNumber(random: Random, token: string, extraDigits: number): string {
  if (/^0[xob]/i.test(token)) return String(random.int(0, 2 * Math.min(Number(token) || 1, 2 ** 31)));
  const [, whole = "", fraction = "", rest = ""] = /^([\d_]+)(\.\d*)?(.*)$/.exec(token) ?? [];
  const length = whole.replaceAll("_", "").length + extraDigits;
  const digits = Array.from({ length }, (_, i) => random.int(i === 0 && length > 1 ? 1 : 0, 9));
  return digits.join("") + fraction.replace(/\d/g, () => String(random.int(0, 9))) + rest;
}
