import { readFile } from "node:fs/promises";
import { messageOf } from "../../envs/core/errors.js";
import type { Sandbox } from "../../envs/sandbox/sandbox.js";
import type { TaskSets } from "../../envs/tasks/task-set.js";
import { type LoadedCode, loadedCode, moduleDigests } from "./code-digest.js";
import { type Loaded, loadModules } from "./javascript.js";
import { type AboutFamily, pythonFamily } from "./python/family.js";
import { type Description, isPython, loadedFrom, readSources } from "./python/load.js";
import { HostPool, type Source } from "./python/pool.js";
import { servicesOf } from "./python/services.js";
import type { HostSettings } from "./python/settings.js";

/** The operator's own code, in JavaScript and in Python, and the processes that run the latter. */
export class Hosts {
  readonly #settings: HostSettings;
  readonly #taskSets: () => Promise<TaskSets>;
  readonly #pools: HostPool[] = [];

  constructor(settings: HostSettings | undefined, taskSets: () => Promise<TaskSets>) {
    this.#taskSets = taskSets;
    this.#settings = settings ?? {};
  }

  async load(paths: readonly string[], sandbox: Sandbox): Promise<Loaded & { code?: LoadedCode }> {
    const modules = paths.filter((path) => !isPython(path));
    const [installed, ...parts] = await Promise.all([
      this.#installed(sandbox),
      loadModules(modules, sandbox),
      this.#python(paths.filter(isPython), sandbox),
    ]);
    const own = {
      environments: parts.flatMap((part) => part?.environments ?? []),
      families: parts.flatMap((part) => part?.families ?? []),
      tools: parts.flatMap((part) => part?.tools ?? []),
    };
    const digests = [...(await moduleDigests(modules)), ...(parts[1] ? [parts[1].digest] : [])];
    return {
      environments: firstOfEach([own, ...installed].map((part) => part.environments)),
      families: [
        ...firstOfEach([own, ...installed].map((part) => part.families)),
        ...(await this.#reasoningGym(sandbox)),
      ],
      tools: firstOfEach([own, ...installed].map((part) => part.tools)),
      code: paths.length > 0 ? loadedCode(own, digests) : undefined,
    };
  }

  async close(): Promise<void> {
    await Promise.all(this.#pools.map((pool) => pool.close()));
  }

  async #python(
    paths: readonly string[],
    sandbox: Sandbox,
  ): Promise<(Loaded & { digest: string }) | undefined> {
    if (paths.length === 0) return undefined;
    const pool = this.#pool(await readSources(paths), sandbox);
    const description = await pool.start<Description>();
    return { ...loadedFrom(description, pool, this.#taskSets), digest: description.digest };
  }

  /** The Python package names what other packages offer by an entry point. One that is broken stops no server. */
  async #installed(sandbox: Sandbox): Promise<Loaded[]> {
    const names = process.env.ZEROGYM_INSTALLED?.split(",") ?? [];
    const loading = names.map((name) =>
      this.#python([name], sandbox).catch((error) => {
        process.stderr.write(`An installed package is left out: ${messageOf(error)}\n`);
        return undefined;
      }),
    );
    return (await Promise.all(loading)).filter((part) => part !== undefined);
  }

  /** The Python package names a list of the families when the library is installed. No host starts until one is played. */
  async #reasoningGym(sandbox: Sandbox): Promise<Loaded["families"]> {
    const path = process.env.ZEROGYM_REASONING_GYM;
    if (!path) return [];
    const listed: Omit<AboutFamily, "of">[] = JSON.parse(await readFile(path, "utf8"));
    const pool = this.#pool([{ path: "zerogym.reasoning_gym.families:FAMILIES" }], sandbox);
    return listed.map((about, of) => pythonFamily({ ...about, of }, pool));
  }

  #pool(sources: readonly Source[], sandbox: Sandbox): HostPool {
    const pool = new HostPool(sources, this.#settings, servicesOf(sandbox));
    this.#pools.push(pool);
    return pool;
  }
}

/** Leaves out what an earlier list has a name of, so that a working copy stands in for its installed package. */
function firstOfEach<T extends { readonly name: string }>(lists: readonly T[][]): T[] {
  const kept: T[] = [];
  for (const list of lists) kept.push(...list.filter(({ name }) => !kept.some((each) => each.name === name)));
  return kept;
}
