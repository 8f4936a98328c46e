import type { Environment, Outside, Start } from "../core/environment.js";
import { GymError } from "../core/errors.js";
import type { Random } from "../core/random.js";
import { type ReadsRows, rowReader } from "../tasks/layouts/reader.js";
import { type AzrNeeds, type Parts, partsOf, readingOf } from "./parts.js";
import { type Proposing, propose, type Rating } from "./play/propose.js";
import { rate } from "./play/rate.js";
import { type Solving, solve } from "./play/solve.js";
import { inputsRequest, tripletRequest } from "./prompts.js";
import {
  type Action,
  actionSchema,
  DEFAULT_DRAW,
  DIFFICULTIES,
  MAX_LEVEL,
  type Options,
  observationSchema,
  optionsSchema,
} from "./schemas.js";
import { bufferSource } from "./sources/buffer.js";
import { generatedSource } from "./sources/generated.js";
import { inlineSource } from "./sources/inline.js";
import { recordedSource } from "./sources/recorded.js";
import { invalidTask, type Source } from "./sources/source.js";
import { taskSetSource } from "./sources/task-set.js";
import { MODES } from "./task.js";

export type { AzrNeeds };

type State = Solving | Proposing | Rating;

/** Absolute Zero self-play: a model proposes Python tasks and solves them, and running them is the judge. */
export function createAzr(needs: AzrNeeds): Environment<Options, Action, State> & ReadsRows {
  const parts = partsOf(needs);
  return {
    name: "azr",
    version: 2,
    graderRevision: 2,
    description:
      "Absolute Zero self-play with levels, in which luck, copies and leaks earn a proposer nothing.",
    ...rowReader("azr"),
    schemas: { options: optionsSchema, action: actionSchema, observation: observationSchema },
    catalog: { roles: ["solve", "propose"], modes: MODES, difficulties: DIFFICULTIES, max_level: MAX_LEVEL },

    reset(random, given, outside) {
      const options = withDefaults(given);
      const source = openSource(parts, random, options, outside);
      return options.role === "solve"
        ? startSolving(parts, source, options)
        : startProposing(parts, source, random, options);
    },

    step(state, action, outside) {
      const own = parts.for(outside.caller);
      if (state.phase === "solve") return solve(own, state, action);
      return state.phase === "propose"
        ? propose(own, state, action, outside)
        : rate(own, state, action, outside);
    },

    describe(state) {
      const role = state.phase === "solve" ? "solve" : "propose";
      return { role, mode: state.phase === "propose" ? state.mode : state.task.mode, phase: state.phase };
    },
  };
}

/** Only `max_new` reads `slot`, so a self-play loop can always send it and change no other specification. */
function withDefaults({ slot, ...given }: Options): Options {
  const draw = given.draw ?? (given.buffer === undefined ? undefined : DEFAULT_DRAW);
  return {
    ...given,
    ...(draw && { draw }),
    ...(draw === "max_new" && slot !== undefined && { slot }),
  };
}

function openSource(parts: Parts, random: Random, options: Options, outside: Outside): Source {
  const { task, task_set, buffer } = options;
  const [source, second] = (["task", "task_set", "buffer"] as const).filter(
    (name) => options[name] !== undefined,
  );
  if (second) throw new GymError("INVALID_OPTIONS", "give only one of task, task_set and buffer");
  if (options.buffer_version !== undefined && buffer === undefined) {
    throw new GymError("INVALID_OPTIONS", "buffer_version needs buffer");
  }
  if (options.level !== undefined && source) {
    throw new GymError("INVALID_OPTIONS", `"level" is for generated tasks; leave out "level" or "${source}"`);
  }
  if (options.index !== undefined && task_set === undefined) {
    throw new GymError("INVALID_OPTIONS", "index needs task_set");
  }
  if (options.screen !== undefined && !source) {
    throw new GymError("INVALID_OPTIONS", "screen needs task, task_set or buffer");
  }
  if (outside.task) return recordedSource(parts.validator, outside.task);
  // A published set is played as written, so that scores on it compare with published ones.
  const checks = (options.screen ?? source === "task") ? parts.screen : parts.validator;
  if (task) return inlineSource(checks, random, task);
  if (task_set) return taskSetSource(parts, checks, random, { ...options, task_set });
  if (buffer) return bufferSource(parts, random, { ...options, buffer });
  return generatedSource(parts, random, options);
}

async function startSolving(
  { validator }: Parts,
  source: Source,
  options: Options,
): Promise<Start<State, Options>> {
  const { value: task, settled, digests } = await source.task(options.mode);
  const excess = validator.overLimit(task, options.max_prompt_chars);
  if (excess) throw invalidTask("the task", excess);
  return {
    state: { phase: "solve", task, reward: options.reward, reading: readingOf(options) },
    observation: validator.observe(task),
    options: { ...options, ...settled, mode: task.mode },
    digests,
    task,
  };
}

async function startProposing(
  { sandbox }: Parts,
  source: Source,
  random: Random,
  given: Options,
): Promise<Start<State, Options>> {
  // A task with no single input can only be the program of an induction proposal.
  const fitting = given.task && given.task.input === undefined ? "induction" : undefined;
  const mode = given.mode ?? fitting ?? random.stream("mode").pick(MODES);
  const seed = Number(random.key);
  if (mode === "induction") {
    const { value: program, settled, digests } = await source.program();
    const options = { ...given, ...settled, mode };
    return {
      state: { phase: "propose", options, seed, mode, program },
      observation: inputsRequest(program, options),
      options,
      digests,
      task: { mode, program },
    };
  }
  const { value: references, settled, digests } = await source.references(mode);
  const options = { ...given, ...settled, mode };
  const observation = tripletRequest(mode, references, sandbox.info.allowedImports, options);
  const task = { mode, references: observation.references };
  return { state: { phase: "propose", options, seed, mode }, observation, options, digests, task };
}
