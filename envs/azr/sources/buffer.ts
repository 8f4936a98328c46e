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
import type { Refused, Valid } from "../validator.js";
import { DRAWS, type Drawn, invalidTask, type Source } from "./source.js";

/** How many other tasks are tried for one that the screen refuses. */
const STAND_INS = 512;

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

  function screened(task: Task): Valid | Promise<Valid | Refused> {
    return options.screen === false ? { kind: "valid", task } : screen.stored(task);
  }

  /** A refused task gives way to others in a seeded order, but not to the identity function at position 0. */
  async function firstScreened(pinned: PinnedBuffer, mode: Mode, position: number): Promise<Task> {
    const drawn = await screened(await taskAt(mode, position));
    if (drawn.kind === "valid") return drawn.task;
    for (const other of referencePositions(draws, pinned, mode, STAND_INS)) {
      const checked = other === 0 ? drawn : await screened(await taskAt(mode, other));
      if (checked.kind === "valid") return checked.task;
    }
    throw invalidTask(
      `no ${mode} task drawn from buffer "${buffer}" passes the screen. Commit some that do, or play them as ` +
        "they are with screen: false. The first",
      drawn,
    );
  }

  async function firstThatFits(
    pinned: PinnedBuffer,
    mode: Mode,
    position: (tried: number) => number,
    fits: (task: Task) => boolean,
  ): Promise<Task> {
    for (let i = 0; i < DRAWS; i++) {
      const task = await firstScreened(pinned, mode, position(i));
      if (fits(task)) return task;
    }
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
      return draw((pinned) => firstThatFits(pinned, mode, (tried) => solvers(pinned, mode, tried), fits));
    },
    references(mode) {
      return draw(async (pinned) => {
        const positions = referencePositions(draws, pinned, mode, options.references);
        const tasks = await buffers.tasksAt(buffer, mode, positions);
        const checked = await Promise.all(tasks.map(screened));
        return checked.flatMap((each) => (each.kind === "valid" ? [each.task as Triplet] : []));
      });
    },
    async program() {
      const mode = draws.pick(["deduction", "abduction"] as const);
      const fits = (task: Task): boolean => inputsRequest(task.program, options).prompt.length <= maxChars;
      const drawn = await draw((pinned) =>
        firstThatFits(pinned, mode, () => referencePositions(draws, pinned, mode, 1)[0] as number, fits),
      );
      return { ...drawn, value: drawn.value.program };
    },
  };
}
