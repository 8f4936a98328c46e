import { LRUCache } from "lru-cache";
import { digest } from "../../core/digest.js";
import type { Json } from "../../core/json.js";
import type { Analyst, Conduct } from "../analysis/analyst.js";
import { SharedResults } from "../shared-results.js";
import { inputsOf, type Mode, outputsOf, type Task } from "../task.js";
import type { Validator } from "../validator.js";
import { type Buffers, windowOf } from "./draws.js";
import { type Keys, type Kin, Kindred } from "./kindred.js";

/** Tasks that are analysed in one run, and remembered together. */
const PAGE = 16;
/** Pages in the sandbox at once. A large buffer must leave room in its queue for episodes. */
const WIDTH = 16;
/** The newest tasks of a mode, which are compared closely. It takes runs, so the rest are compared by form. */
const RECENT = 1024;
const CACHE_CHARACTERS = 64 << 20;
/** Three modes, for each of a few runs. */
const INDEXES = 12;
const KEY_CHARS = 16;

/**
 * Compares tasks by their form and by what they do. Keys are worked out from the stored tasks and kept in memory
 * only, so they are found in every buffer, whatever wrote it.
 */
export class Relatives {
  /** A position of a buffer never gets another task, so an entry stays true. */
  readonly #pages = new SharedResults<Keys[]>(CACHE_CHARACTERS);
  readonly #proposed = new LRUCache<string, Keys>({ max: INDEXES * RECENT });
  readonly #indexes = new LRUCache<string, Promise<Kindred>>({ max: INDEXES });

  constructor(
    private readonly buffers: Buffers,
    private readonly analyst: Analyst,
    private readonly validator: Validator,
  ) {}

  /** Its keys are remembered, so that committing a proposal costs no second analysis. */
  async keysOf(proposal: Task): Promise<Keys> {
    const keys = this.#proposed.get(digest(proposal)) ?? ((await this.#analyse([proposal], true))[0] as Keys);
    this.#proposed.set(digest(proposal), keys);
    return keys;
  }

  /** One program that is too large or slow to analyse must not hide the others. It keeps the keys that can be had. */
  async #analyse(tasks: readonly Task[], closely: boolean): Promise<Keys[]> {
    if (tasks.length === 0) return [];
    const programs = tasks.map((task) => [task.program, inputsOf(task)] as const);
    const found = await this.analyst.ask(closely ? "conducts" : "forms", programs);
    if (found.kind === "found")
      return Promise.all(tasks.map((task, i) => this.#keys(task, closely, found.value[i])));
    if (tasks.length > 1)
      return (await Promise.all(tasks.map((task) => this.#analyse([task], closely)))).flat();
    const form = await this.analyst.ask("forms", programs);
    return [await this.#keys(tasks[0] as Task, closely, form.kind === "found" ? form.value[0] : undefined)];
  }

  /** Looks among the tasks of the mode that draws can reach. */
  async kinOf(keys: Keys, mode: Mode, buffer: string, version: number): Promise<Kin> {
    const name = `${mode} ${version} ${buffer}`;
    const index = this.#indexes.get(name) ?? this.#index(mode, buffer, version);
    this.#indexes.set(name, index);
    try {
      return (await index).kinOf(keys);
    } catch (error) {
      this.#indexes.delete(name);
      throw error;
    }
  }

  async #index(mode: Mode, buffer: string, version: number): Promise<Kindred> {
    const { first, size } = windowOf(await this.buffers.pin(buffer, version), mode);
    const kindred = new Kindred();
    for (let start = first - (first % PAGE); start < size; start += PAGE * WIDTH) {
      const count = Math.min(WIDTH, Math.ceil((size - start) / PAGE));
      const pages = Array.from({ length: count }, (_, i) => this.#page(buffer, mode, start + i * PAGE, size));
      for (const keys of (await Promise.all(pages)).flat()) kindred.add(keys);
    }
    return kindred;
  }

  #page(buffer: string, mode: Mode, start: number, size: number): Keys[] | Promise<Keys[]> {
    const length = Math.min(PAGE, size - start);
    const closely = start + length > size - RECENT;
    return this.#pages.get(`${mode} ${start} ${length} ${closely} ${buffer}`, async () => {
      const positions = Array.from({ length }, (_, i) => start + i);
      const tasks = await this.buffers.tasksAt(buffer, mode, positions);
      const known = tasks.map((task) => (closely ? this.#proposed.get(digest(task)) : undefined));
      const others = await this.#analyse(
        tasks.filter((_, i) => !known[i]),
        closely,
      );
      return known.map((keys) => keys ?? (others.shift() as Keys));
    });
  }

  async #keys(task: Task, closely: boolean, found: Partial<Conduct> = {}): Promise<Keys> {
    const { exact = task.program, outline = task.program, near = [], inputs = inputsOf(task) } = found;
    const { outputs = [], cores = [] } = found;
    const values = (await Promise.all(inputs.map((input) => this.validator.spelling(input)))).sort();
    const results = outputsOf(task)?.toSorted() ?? [];
    const key = (...parts: Json[]): string => digest([task.mode, ...parts]).slice(0, KEY_CHARS);
    return {
      same: [key(exact, values), ...outputs.map((output) => key(output, values, results))],
      similar: [...new Set([outline, ...(closely ? near : []), ...outputs, ...cores])].map((part) =>
        key(part),
      ),
    };
  }
}
