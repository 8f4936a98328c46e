import { digest } from "../../core/digest.js";
import type { Analyst, Form } from "../analysis/analyst.js";
import { SharedResults } from "../shared-results.js";
import { inputsOf, type Mode, type Task } from "../task.js";
import type { Validator } from "../validator.js";
import { type Buffers, windowOf } from "./draws.js";

/** `form` is the same for duplicates, and `family` for tasks that differ only in constants and inputs. */
export type Keys = { readonly form: string; readonly family: string };

/** What a buffer holds of a task's kind. `relatives` counts different forms. */
export type Kin = { readonly duplicate: boolean; readonly relatives: number };

/** Tasks that are analysed in one run, and remembered together. */
const PAGE = 16;
/** Pages in the sandbox at once. A large buffer must leave room in its queue for episodes. */
const WIDTH = 16;
const CACHE_CHARACTERS = 64 << 20;

/**
 * Compares tasks by canonical form. Forms are worked out from the stored tasks and kept in memory only, so
 * they are found in every buffer, whatever wrote it.
 */
export class Relatives {
  /** A position of a buffer never gets another task, so an entry stays true. */
  readonly #pages = new SharedResults<Keys[]>(CACHE_CHARACTERS);

  constructor(
    private readonly buffers: Buffers,
    private readonly analyst: Analyst,
    private readonly validator: Validator,
  ) {}

  async keysOf(tasks: readonly Task[]): Promise<Keys[]> {
    const found = await this.analyst.ask(
      "forms",
      tasks.map((task) => [task.program, inputsOf(task)] as const),
    );
    if (found.kind === "found") return Promise.all(tasks.map((task, i) => this.#keys(task, found.value[i])));
    // One task that is too large to analyse must not hide the others.
    const alone = (task: Task): Promise<Keys[] | Keys> =>
      tasks.length > 1 ? this.keysOf([task]) : this.#keys(task);
    return (await Promise.all(tasks.map(alone))).flat();
  }

  /** Looks among the tasks of the mode that draws can reach. */
  async kinOf(keys: Keys, mode: Mode, buffer: string, version: number): Promise<Kin> {
    const { first, size } = windowOf(await this.buffers.pin(buffer, version), mode);
    const family = new Set<string>();
    for (let start = first - (first % PAGE); start < size; start += PAGE * WIDTH) {
      const count = Math.min(WIDTH, Math.ceil((size - start) / PAGE));
      const pages = Array.from({ length: count }, (_, i) => this.#page(buffer, mode, start + i * PAGE, size));
      for (const page of await Promise.all(pages)) {
        for (const other of page) if (other.family === keys.family) family.add(other.form);
      }
    }
    return { duplicate: family.delete(keys.form), relatives: family.size };
  }

  #page(buffer: string, mode: Mode, start: number, size: number): Keys[] | Promise<Keys[]> {
    const length = Math.min(PAGE, size - start);
    return this.#pages.get(`${mode} ${start} ${length} ${buffer}`, async () => {
      const positions = Array.from({ length }, (_, i) => start + i);
      return this.keysOf(await this.buffers.tasksAt(buffer, mode, positions));
    });
  }

  /** An induction proposer does not choose its program, so only the same program makes a relative. */
  async #keys(task: Task, form?: Form): Promise<Keys> {
    const { exact, outline, inputs } = form ?? {
      exact: task.program,
      outline: task.program,
      inputs: inputsOf(task),
    };
    const values = await Promise.all(inputs.map((input) => this.validator.spelling(input)));
    return {
      form: digest([task.mode, exact, values.sort()]).slice(0, 32),
      family: digest(task.mode === "induction" ? exact : outline).slice(0, 32),
    };
  }
}
