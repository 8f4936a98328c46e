import { GymError } from "../../core/errors.js";
import type { Random } from "../../core/random.js";
import {
  type PinnedBuffer,
  referencePositions,
  slotPosition,
  solverPosition,
  uniformPosition,
} from "../buffers/draws.js";
import type { Parts } from "../parts.js";
import { inputsRequest } from "../prompts.js";
import type { Options } from "../schemas.js";
import { MODES, type Mode, type Task, type Triplet } from "../task.js";
import type { Refused } from "../validator.js";
import { DRAWS, type Drawn, invalidTask, type Source } from "./source.js";

/** One version of a buffer. Its tasks were run when they were committed, and are screened when they are drawn. */
export function bufferSource(
  { validator, screen, buffers }: Parts,
  random: Random,
  options: Options & { buffer: string },
): Source {
  const { buffer, max_prompt_chars: maxChars } = options;
  const draws = random.stream("buffer");

  async function draw<Value>(read: (pinned: PinnedBuffer) => Promise<Value>): Promise<Drawn<Value>> {
    const pinned = await buffers.pin(buffer, options.buffer_version);
    const { version, digest } = pinned;
    return { value: await read(pinned), settled: { buffer_version: version }, digests: { buffer: digest } };
  }

  async function taskAt(mode: Mode, position: number): Promise<Task> {
    return (await buffers.tasksAt(buffer, mode, [position]))[0] as Task;
  }

  async function firstThatFits(
    mode: Mode,
    position: (tried: number) => number,
    fits: (task: Task) => boolean,
  ): Promise<Task> {
    let refused: (Refused & { task: Task }) | undefined;
    for (let i = 0; i < DRAWS; i++) {
      const task = await taskAt(mode, position(i));
      const checked = await screen.stored(task);
      if (checked.kind === "refused") refused = { ...checked, task };
      else if (fits(checked.task)) return checked.task;
    }
    // A run that was paid for leaks can leave little that passes the screen. It starts over from the first task.
    if (refused && (await validator.task(refused.task)).kind === "valid") return taskAt(mode, 0);
    if (refused) throw invalidTask(`no draw from buffer "${buffer}" gave a task; one of them`, refused);
    throw new GymError(
      "INVALID_OPTIONS",
      `the tasks in buffer "${buffer}" are too long; raise max_prompt_chars`,
    );
  }

  /** The task of a slot may be unfit, and any other then takes its place. */
  function solvers(pinned: PinnedBuffer, mode: Mode, tried: number): number {
    const { draw, slot = Number(random.key) } = options;
    if (draw === "max_new" && tried === 0) return slotPosition(slot, pinned, mode);
    return (draw === "half_new" ? solverPosition : uniformPosition)(draws, pinned, mode);
  }

  return {
    task(mode = random.stream("mode").pick(MODES)) {
      const fits = (task: Task): boolean => !validator.overLimit(task, maxChars);
      return draw((pinned) => firstThatFits(mode, (tried) => solvers(pinned, mode, tried), fits));
    },
    references(mode) {
      return draw(async (pinned) => {
        const positions = referencePositions(draws, pinned, mode, options.references);
        const tasks = await buffers.tasksAt(buffer, mode, positions);
        const checked = await Promise.all(tasks.map((task) => screen.stored(task)));
        return checked.flatMap((each) => (each.kind === "valid" ? [each.task as Triplet] : []));
      });
    },
    async program() {
      const mode = draws.pick(["deduction", "abduction"] as const);
      const fits = (task: Task): boolean => inputsRequest(task.program, options).prompt.length <= maxChars;
      const drawn = await draw((pinned) =>
        firstThatFits(mode, () => referencePositions(draws, pinned, mode, 1)[0] as number, fits),
      );
      return { ...drawn, value: drawn.value.program };
    },
  };
}
