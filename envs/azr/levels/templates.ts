import { charTest, letter, mark, numberChange, numberTest, wordTest } from "../generator/phrases.js";
import { type Kind, type Stage, type StageContext, stage } from "../generator/stage.js";

/** What each `$NAME` of a template stands for. */
const BLANKS: Readonly<Record<string, (context: StageContext) => string>> = {
  x: ({ x }) => x,
  y: ({ y }) => y,
  SMALL: ({ small }) => small(),
  WIDTH: ({ random }) => String(random.int(5, 9)),
  BOUND: ({ random }) => String(random.int(6, 16)),
  LETTER: ({ random }) => letter(random),
  CAPITAL: ({ random }) => letter(random).toUpperCase(),
  MARK: ({ random }) => mark(random),
  CHAR_TEST: charTest,
  WORD_TEST: wordTest,
  NUMBER_TEST: numberTest,
  NUMBER_CHANGE: numberChange,
};

/** A step's name, the kind that it gives, and its lines. They read `$x`, never change it, and assign `$y`. */
export type Template = readonly [name: string, to: Kind, ...lines: string[]];

/** A blank is drawn once for a step, so `$SMALL` is the same wherever it stands and `$SMALL2` is another. */
export function stagesFrom(from: Kind, templates: readonly Template[]): Stage[] {
  return templates.map(([name, to, ...lines]) =>
    stage(name, from, to, (context) => {
      const drawn = new Map<string, string>();
      const fill = (blank: string, kind: string): string => {
        const text = drawn.get(blank) ?? (BLANKS[kind] as (typeof BLANKS)[string])(context);
        drawn.set(blank, text);
        return text;
      };
      return { code: lines.map((line) => line.replace(/\$([xy]|[A-Z_]+)\d?/g, fill)) };
    }),
  );
}
