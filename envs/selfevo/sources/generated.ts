import { andThen } from "../../core/and-then.js";
import type { Awaitable } from "../../core/environment.js";
import type { Random } from "../../core/random.js";
import type { Grader } from "../../graders/grader.js";
import { LEVELLED_FAMILIES } from "../families/index.js";
import { type AnyFamily, DIFFICULTIES, type Difficulty, hasLevels, type LevelledFamily } from "../family.js";
import type { Manifest } from "../manifest.js";
import type { Options } from "../schemas.js";
import { drawProblem } from "./draw.js";
import { checkedFamily } from "./loaded-family.js";
import { agreed, type Chosen, checkedTask, invalid, taskOf } from "./task.js";

/** The highest level of each difficulty. A family with fewer levels has them in the same proportion. */
const TOP_LEVELS = { easy: 4, medium: 12, hard: 30 };

const BY_CHECKER: Grader = { type: "external" };

/** Finds an episode's task by having a family generate it. */
export class FamilySource {
  readonly #manifest: Manifest;
  readonly #loaded = new Map<string, AnyFamily>();
  readonly #own: ReadonlyMap<string, AnyFamily>;
  /** Any version plays these when it is asked for a level, or for a name that only they have. */
  readonly #levelled: ReadonlyMap<string, AnyFamily> = byName(LEVELLED_FAMILIES);

  constructor(manifest: Manifest, loaded: readonly AnyFamily[], reserved: readonly AnyFamily[]) {
    this.#manifest = manifest;
    this.#own = byName(manifest.families);
    const taken = byName(reserved);
    for (const family of loaded.map(checkedFamily)) {
      if (taken.has(family.name) || this.#loaded.has(family.name)) {
        throw invalid(`there is already a family named ${family.name}; rename yours`);
      }
      this.#loaded.set(family.name, family);
    }
  }

  /** The version's own, and the operator's. */
  get families(): AnyFamily[] {
    return [...new Map([...this.#own, ...this.#loaded]).values()];
  }

  /** The family that resolved options name. */
  of({ family: name, level }: Options): AnyFamily | undefined {
    if (name === undefined) return undefined;
    const [first, second] = level === undefined ? [this.#own, this.#levelled] : [this.#levelled, this.#own];
    return this.#loaded.get(name) ?? first.get(name) ?? second.get(name);
  }

  choose(random: Random, options: Options, canSearch: boolean): Awaitable<Chosen> {
    const family =
      options.family === undefined ? this.#draw(random, options, canSearch) : this.#named(options);
    const fault = misfit(family, options, canSearch);
    if (fault) throw invalid(`family ${family.name} ${fault}`);
    const { difficulty, level } = hasLevels(family)
      ? levelOf(family, random, options)
      : { difficulty: agreed(family.difficulty, options, `family ${family.name}`), level: undefined };
    const { split = "train" } = options;
    return andThen(drawProblem(family, random, split, level), (drawn) => {
      const problem =
        family.check && !family.checks_only_external && !drawn.grader
          ? { ...drawn, grader: BY_CHECKER }
          : drawn;
      const task =
        this.#loaded.get(family.name) === family
          ? checkedTask(this.#manifest, { task_type: family.task_type, ...problem })
          : taskOf(this.#manifest, problem, family.task_type);
      const source =
        level === undefined ? { family: family.name, split } : { family: family.name, split, level };
      const { single_submission, budget, max_steps } = problem;
      return { task, difficulty, source, single_submission, budget, max_steps };
    });
  }

  #named(options: Options): AnyFamily {
    const family = this.of(options);
    if (family) return family;
    if (options.family?.startsWith("rg/") && !this.families.some(({ name }) => name.startsWith("rg/"))) {
      throw invalid(
        'the rg/ families need the extra: pip install ".[reasoning-gym]", and start the server with the zerogym command or launch()',
      );
    }
    const known = this.families.map(({ name }) => name).join(", ");
    throw invalid(`unknown family ${JSON.stringify(options.family?.slice(0, 80))} (known: ${known})`);
  }

  /** Draws again in place of a family that does not fit, so that other seeds keep their task. */
  #draw(random: Random, options: Options, canSearch: boolean): AnyFamily {
    const families = options.level === undefined ? this.#manifest.families : LEVELLED_FAMILIES;
    // A caller that lists its tools may have no way to show others, and an operator's family hides its namesake.
    const fits = (family: AnyFamily): boolean =>
      !misfit(family, options, canSearch) &&
      !(family.tools && options.tools) &&
      !this.#loaded.has(family.name) &&
      (hasLevels(family) || (options.difficulty ?? family.difficulty) === family.difficulty);
    if (!families.some(fits)) {
      const highest = Math.max(0, ...LEVELLED_FAMILIES.map(({ max_level }) => max_level));
      throw invalid(`level ${options.level} is past the highest level of any family, ${highest}`);
    }
    for (;;) {
      const family = random.pick(families);
      if (fits(family)) return family;
    }
  }
}

function byName(families: readonly AnyFamily[]): Map<string, AnyFamily> {
  return new Map(families.map((family) => [family.name, family]));
}

/** Why a family cannot be played with these options. */
function misfit(family: AnyFamily, options: Options, canSearch: boolean): string | undefined {
  if (family.needs_search && !canSearch) {
    return "needs search_tool; offer it in tools, with interface text or native_tools";
  }
  if (family.tools?.length && options.interface === "single_turn") {
    return "has tools of its own; play it with interface text or native_tools";
  }
  if (options.level === undefined) return undefined;
  if (!hasLevels(family)) return "has no levels; leave level out";
  if (options.level <= family.max_level) return undefined;
  return `has no level ${options.level}; its highest level is ${family.max_level}`;
}

/** With both given, the level settles the problem and the difficulty only the budget. */
function levelOf(
  { max_level }: LevelledFamily,
  random: Random,
  { level, difficulty }: Options,
): { readonly level: number; readonly difficulty: Difficulty } {
  const top = (name: Difficulty): number =>
    Math.floor((TOP_LEVELS[name] * Math.min(max_level, TOP_LEVELS.hard)) / TOP_LEVELS.hard);
  if (level !== undefined) {
    return { level, difficulty: difficulty ?? DIFFICULTIES.find((name) => level <= top(name)) ?? "hard" };
  }
  const drawn = difficulty ?? random.stream("difficulty").pick(DIFFICULTIES);
  const below = DIFFICULTIES[DIFFICULTIES.indexOf(drawn) - 1];
  const lowest = Math.min(below ? top(below) + 1 : 0, top(drawn));
  return { level: random.stream("level").int(lowest, top(drawn)), difficulty: drawn };
}
