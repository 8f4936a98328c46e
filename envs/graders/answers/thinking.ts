/** What opens a model's private reasoning, and what closes it. */
export type ThinkingMarks = readonly [opener: string, closer: string];

/** The marks of today's models. They are read in any letter case. */
export const THINKING_MARKS: readonly ThinkingMarks[] = [
  ["<think>", "</think>"], // DeepSeek, Qwen, GLM and most others
  ["<thinking>", "</thinking>"],
  ["<thought>", "</thought>"], // EXAONE Deep
  ["[THINK]", "[/THINK]"], // Magistral
  ["<|channel|>analysis<|message|>", "<|channel|>final<|message|>"], // gpt-oss
  ["<|channel>thought", "<channel|>"], // Gemma 4
  ["<seed:think>", "</seed:think>"], // Seed
  ["◁think▷", "◁/think▷"], // Kimi
  ["<|begin_of_thought|>", "<|end_of_thought|>"], // OpenThinker, Sky-T1
  ["<|START_THINKING|>", "<|END_THINKING|>"], // Command
  ["<longcat_think>", "</longcat_think>"], // LongCat
  ["<mm:think>", "</mm:think>"], // MiniMax
  ["<think:opensource>", "</think:opensource>"], // Hy3
  ["<|inner_prefix|>", "<|inner_suffix|>"], // Apertus
  ["<|content_thinking|>", "<|content_text|>"], // Inkling
];

/** A completion without its private reasoning. `open` says that the reasoning never ends. */
export type Visible = { readonly text: string; readonly open: boolean };

type Tag = { readonly start: number; readonly end: number; readonly closes: boolean };
/** `pattern` is tried where one of `firsts` stands. Its first group is a closer. */
type Scanner = { readonly pattern: RegExp; readonly firsts: readonly string[] };

function scannerOf(pairs: readonly ThinkingMarks[]): Scanner {
  const either = (side: 0 | 1): string =>
    pairs.map((pair) => pair[side].replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  const firsts = [...new Set(pairs.flat().map((mark) => mark.charAt(0)))];
  return { pattern: new RegExp(`(${either(1)})|${either(0)}`, "iy"), firsts };
}

const KNOWN = scannerOf(THINKING_MARKS);

/**
 * Removes a model's private reasoning. A block that is never closed runs to the end, and a closing tag with
 * no opener hides all that came before. `prefilled` says that the chat template has opened a block. `own` is
 * read beside the known marks.
 */
export function withoutThinking(text: string, prefilled = false, own?: ThinkingMarks): Visible {
  let kept = "";
  let from = 0;
  let thinking = prefilled;
  for (const { start, end, closes } of tagsIn(text, own)) {
    if (!thinking) kept = closes ? "" : kept + text.slice(from, start) + (start > from ? "\n" : "");
    thinking = !closes;
    from = end;
  }
  return { text: (thinking ? kept : kept + text.slice(from)).trim(), open: thinking };
}

/** The stretch of a completion from where its reasoning first begins to where it last ends. */
export function thinkingIn(text: string, prefilled = false, own?: ThinkingMarks): string {
  const tags = [...tagsIn(text, own)];
  const [first, last] = [tags[0], tags.at(-1)];
  if (!first || !last) return prefilled ? text.trim() : "";
  return text.slice(prefilled || first.closes ? 0 : first.start, last.closes ? last.end : undefined).trim();
}

/** The pair that the option `thinking` names, if it names one. */
export function ownMarks(thinking: unknown): ThinkingMarks | undefined {
  return Array.isArray(thinking) ? [String(thinking[0]), String(thinking[1])] : undefined;
}

/** Searching for a first character is many times as fast as trying the pattern at each place of a long thought. */
function* tagsIn(text: string, own?: ThinkingMarks): Generator<Tag> {
  const { pattern, firsts } = own ? scannerOf([own, ...THINKING_MARKS]) : KNOWN;
  const places = firsts.map((first) => text.indexOf(first));
  for (;;) {
    let start = -1;
    for (const place of places) if (place >= 0 && (start < 0 || place < start)) start = place;
    if (start < 0) return;
    pattern.lastIndex = start;
    const tag = pattern.exec(text);
    const end = start + (tag?.[0].length ?? 1);
    const isIndex = tag?.[0] === "[think]" && /[\w\])]/.test(text.charAt(start - 1));
    if (tag && !isIndex) yield { start, end, closes: tag[1] !== undefined };
    for (let kind = 0; kind < places.length; kind++) {
      const place = places[kind] as number;
      if (place >= 0 && place < end) places[kind] = text.indexOf(firsts[kind] as string, end);
    }
  }
}

export function stripThinking(text: string): string {
  return withoutThinking(text).text;
}
