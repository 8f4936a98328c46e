import type { Family } from "../family.js";
import { arithmetic } from "./arithmetic.js";
import { assembly } from "./assembly.js";
import { elapsedTime } from "./elapsed-time.js";
import { factChain } from "./fact-chain.js";
import { factLookup } from "./fact-lookup.js";
import { knapsack } from "./knapsack.js";
import { linearEquations } from "./linear-equations.js";
import { lineup } from "./lineup.js";
import { listFunction } from "./list-function.js";
import { numberTheory } from "./number-theory.js";
import { probability } from "./probability.js";
import { rates } from "./rates.js";
import { scheduling } from "./scheduling.js";
import { sequence } from "./sequence.js";
import { shortestPath } from "./shortest-path.js";
import { sliceFunction } from "./slice-function.js";
import { stairsFunction } from "./stairs-function.js";
import { stateTracking } from "./state-tracking.js";
import { stringFunction } from "./string-function.js";
import { unitConversion } from "./unit-conversion.js";
import { wordProblem } from "./word-problem.js";

/** Seeds draw from this list by position, so any change to it makes a new version of the environment. */
export const BUILT_IN_FAMILIES: readonly Family[] = [
  arithmetic,
  unitConversion,
  sequence,
  elapsedTime,
  lineup,
  factLookup,
  listFunction,
  wordProblem,
  linearEquations,
  rates,
  probability,
  stateTracking,
  factChain,
  stringFunction,
  numberTheory,
  shortestPath,
  knapsack,
  scheduling,
  assembly,
  sliceFunction,
  stairsFunction,
];
