import type { Caller, Sandbox } from "../sandbox/sandbox.js";
import type { TaskSets } from "../tasks/task-set.js";
import { Analyst } from "./analysis/analyst.js";
import { Screen } from "./analysis/screen.js";
import type { Buffers } from "./buffers/draws.js";
import { Relatives } from "./buffers/relatives.js";
import { Rounds } from "./buffers/rounds.js";
import type { Reading } from "./completion.js";
import type { Options } from "./schemas.js";
import { Validator } from "./validator.js";

export interface AzrNeeds {
  readonly sandbox: Sandbox;
  readonly taskSets: TaskSets;
  readonly buffers: Buffers;
}

/** What the episodes share. */
export interface Parts extends AzrNeeds {
  readonly validator: Validator;
  readonly screen: Screen;
  readonly analyst: Analyst;
  readonly relatives: Relatives;
  readonly rounds: Rounds;
  /** The same parts and caches, whose runs take turns with other callers' and end when this one is gone. */
  for(caller: Caller | undefined): Parts;
}

export function partsOf({ sandbox, taskSets, buffers }: AzrNeeds): Parts {
  const validator = Validator.of(sandbox);
  const analyst = new Analyst(sandbox);
  const relatives = new Relatives(buffers, analyst, validator);
  const rounds = new Rounds();
  const views = new WeakMap<Sandbox, Parts>();
  const on = (view: Sandbox): Parts => {
    const [running, reading] = [validator.on(view), analyst.on(view)];
    const parts: Parts = {
      sandbox: view,
      taskSets,
      buffers,
      validator: running,
      screen: new Screen(running, reading, view),
      analyst: reading,
      relatives,
      rounds,
      for(caller) {
        const own = sandbox.for(caller);
        return views.get(own) ?? on(own);
      },
    };
    views.set(view, parts);
    return parts;
  };
  return on(sandbox);
}

export function readingOf(options: Options): Reading {
  return { prefilled: options.thinking === "prefilled" };
}
