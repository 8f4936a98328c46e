import type { Sandbox } from "../sandbox/sandbox.js";
import type { TaskSets } from "../tasks/task-set.js";
import { Analyst } from "./analysis/analyst.js";
import { Screen } from "./analysis/screen.js";
import type { Buffers } from "./buffers/draws.js";
import { Relatives } from "./buffers/relatives.js";
import { type Checks, checksByRunning } from "./checks.js";
import type { Reading } from "./completion.js";
import type { Manifest } from "./manifest.js";
import type { Options } from "./schemas.js";
import { Validator } from "./validator.js";

export interface AzrNeeds {
  readonly sandbox: Sandbox;
  readonly taskSets: TaskSets;
  readonly buffers: Buffers;
}

/** What the episodes of one version share. */
export interface Parts extends AzrNeeds {
  readonly manifest: Manifest;
  readonly checks: Checks;
  readonly analyst: Analyst;
  readonly relatives: Relatives;
}

export function partsOf({ sandbox, taskSets, buffers }: AzrNeeds, manifest: Manifest): Parts {
  const validator = Validator.of(sandbox);
  const analyst = new Analyst(sandbox);
  const checks = manifest.screens ? new Screen(validator, analyst, sandbox) : checksByRunning(validator);
  const relatives = new Relatives(buffers, analyst, validator);
  return { sandbox, taskSets, buffers, manifest, checks, analyst, relatives };
}

export function readingOf({ manifest }: Parts, options: Options): Reading {
  return { prefilled: options.thinking === "prefilled", open: manifest.forgivesOpenAnswer };
}
