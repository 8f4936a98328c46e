import type { Random } from "../../core/random.js";
import { growTask } from "../levels/grow.js";
import type { Parts } from "../parts.js";
import { DIFFICULTIES, type Difficulty, type Options } from "../schemas.js";
import { MODES, type Mode, type Task, type Triplet } from "../task.js";
import type { Source } from "./source.js";

const LEVELS: Readonly<Record<Difficulty, number>> = { easy: 2, medium: 4, hard: 8 };

/** Generated programs are valid by construction, so they are run only for their outputs. */
export function generatedSource({ sandbox }: Parts, random: Random, options: Options): Source {
  const difficulty = options.difficulty ?? random.stream("difficulty").pick(DIFFICULTIES);
  const level = options.level ?? LEVELS[difficulty];
  const settled = options.level === undefined ? { difficulty } : {};
  const generate = (stream: Random, mode: Mode): Promise<Task> =>
    growTask(sandbox, stream, mode, level, options.split);

  return {
    async task(mode = random.stream("mode").pick(MODES)) {
      return { value: await generate(random.stream("program"), mode), settled };
    },
    async references(mode) {
      const tasks = Array.from({ length: options.references }, (_, i) =>
        generate(random.stream(`reference ${i}`), mode),
      );
      return { value: (await Promise.all(tasks)) as Triplet[], settled };
    },
    async program() {
      return { value: (await generate(random.stream("program"), "induction")).program, settled };
    },
  };
}
