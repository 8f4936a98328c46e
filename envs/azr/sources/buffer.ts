import type { Outside } from "../../core/environment.js";
import { GymError } from "../../core/errors.js";
import type { Json } from "../../core/json.js";
import type { Random } from "../../core/random.js";
import { type Buffers, type PinnedBuffer, referencePositions, solverPosition } from "../buffers/draws.js";
import { inputsRequest } from "../prompts.js";
import type { Options } from "../schemas.js";
import { MODES, type Mode, type Task, type Triplet } from "../task.js";
import { overLimit, type Validator } from "../validator.js";
import { DRAWS, type Drawn, invalidTask, type Source } from "./source.js";

/** One version of a buffer. Its tasks were run when they were committed. */
export function bufferSource(
  { validator, buffers }: { validator: Validator; buffers: Buffers },
  random: Random,
  options: Options & { buffer: string },
  outside: Outside,
): Source {
  const { buffer, max_prompt_chars: maxChars } = options;
  const draws = random.stream("buffer");

  async function draw<Value extends Json>(
    read: (pinned: PinnedBuffer) => Promise<Value>,
  ): Promise<Drawn<Value>> {
    const { version, digest, value } = await outside.embed("buffer", async () => {
      const pinned = await buffers.pin(buffer, options.buffer_version);
      return { version: pinned.version, digest: pinned.digest, value: await read(pinned) };
    });
    return { value, settled: { buffer_version: version }, digests: { buffer: digest } };
  }

  async function firstThatFits(
    mode: Mode,
    position: () => number,
    fits: (task: Task) => boolean,
  ): Promise<Task> {
    for (let i = 0; i < DRAWS; i++) {
      const [task] = await buffers.tasksAt(buffer, mode, [position()]);
      if (task && fits(task)) return task;
    }
    throw new GymError(
      "INVALID_OPTIONS",
      `the tasks in buffer "${buffer}" are too long; raise max_prompt_chars`,
    );
  }

  /** A task may import a module that this server no longer allows, which is not the policy's fault. */
  async function runnable(drawn: Drawn<Task>): Promise<Drawn<Task>> {
    if (!/\bimport\b/.test(drawn.value.program)) return drawn;
    const checked = await validator.task(drawn.value);
    if (checked.kind === "valid") return drawn;
    throw invalidTask(`on this server, a task in buffer "${buffer}"`, checked);
  }

  return {
    task(mode = random.stream("mode").pick(MODES)) {
      const fits = (task: Task): boolean => !overLimit(task, maxChars);
      return draw((pinned) => firstThatFits(mode, () => solverPosition(draws, pinned, mode), fits)).then(
        runnable,
      );
    },
    references(mode) {
      return draw(async (pinned) => {
        const positions = referencePositions(draws, pinned, mode, options.references);
        return (await buffers.tasksAt(buffer, mode, positions)) as Triplet[];
      });
    },
    async program() {
      const mode = draws.pick(["deduction", "abduction"] as const);
      const fits = (task: Task): boolean => inputsRequest(task.program).prompt.length <= maxChars;
      const drawn = await draw((pinned) =>
        firstThatFits(mode, () => referencePositions(draws, pinned, mode, 1)[0] as number, fits),
      ).then(runnable);
      return { ...drawn, value: drawn.value.program };
    },
  };
}
