import type { Outside } from "../../core/environment.js";
import { GymError } from "../../core/errors.js";
import type { Json } from "../../core/json.js";
import type { Random } from "../../core/random.js";
import {
  type PinnedBuffer,
  referencePositions,
  slotPosition,
  solverPosition,
  uniformPosition,
} from "../buffers/draws.js";
import type { Parts } from "../parts.js";
import { inputsRequest, proposerRules } from "../prompts.js";
import type { Options } from "../schemas.js";
import { MODES, type Mode, type Task, type Triplet } from "../task.js";
import { overLimit, type Refused } from "../validator.js";
import { DRAWS, type Drawn, invalidTask, type Source } from "./source.js";

/** One version of a buffer. Its tasks were run when they were committed. */
export function bufferSource(
  { checks, buffers, manifest }: Parts,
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
    position: (tried: number) => number,
    fits: (task: Task) => boolean,
  ): Promise<Task> {
    let refused: Refused | undefined;
    for (let i = 0; i < DRAWS; i++) {
      const [task] = await buffers.tasksAt(buffer, mode, [position(i)]);
      const checked = task && (await checks.stored(task));
      if (checked?.kind === "refused") refused = checked;
      else if (checked && fits(checked.task)) return checked.task;
    }
    if (refused) throw invalidTask(`no draw from buffer "${buffer}" gave a task; one of them`, refused);
    throw new GymError(
      "INVALID_OPTIONS",
      `the tasks in buffer "${buffer}" are too long; raise max_prompt_chars`,
    );
  }

  /** A task may import a module that this server no longer allows, which is not the policy's fault. */
  async function runnable(drawn: Drawn<Task>): Promise<Drawn<Task>> {
    if (!/\bimport\b/.test(drawn.value.program)) return drawn;
    const checked = await checks.task(drawn.value);
    if (checked.kind === "valid") return drawn;
    throw invalidTask(`on this server, a task in buffer "${buffer}"`, checked);
  }

  /** The task of a slot may be unfit, and any other then takes its place. */
  function solvers(pinned: PinnedBuffer, mode: Mode, tried: number): number {
    const { draw = "half_new", slot = Number(random.key) } = options;
    if (draw === "max_new" && tried === 0) return slotPosition(slot, pinned, mode);
    return (draw === "half_new" ? solverPosition : uniformPosition)(draws, pinned, mode);
  }

  return {
    task(mode = random.stream("mode").pick(MODES)) {
      const fits = (task: Task): boolean => !overLimit(task, maxChars, checks.observe(task).prompt);
      return draw((pinned) => firstThatFits(mode, (tried) => solvers(pinned, mode, tried), fits)).then(
        runnable,
      );
    },
    references(mode) {
      return draw(async (pinned) => {
        const positions = referencePositions(draws, pinned, mode, options.references);
        const tasks = await buffers.tasksAt(buffer, mode, positions);
        const checked = await Promise.all(tasks.map((task) => checks.stored(task)));
        return checked.flatMap((each) => (each.kind === "valid" ? [each.task as Triplet] : []));
      });
    },
    async program() {
      const mode = draws.pick(["deduction", "abduction"] as const);
      const rules = proposerRules(manifest, "induction");
      const fits = (task: Task): boolean => inputsRequest(task.program, rules).prompt.length <= maxChars;
      const drawn = await draw((pinned) =>
        firstThatFits(mode, () => referencePositions(draws, pinned, mode, 1)[0] as number, fits),
      ).then(runnable);
      return { ...drawn, value: drawn.value.program };
    },
  };
}
