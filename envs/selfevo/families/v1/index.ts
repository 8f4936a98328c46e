import type { Family } from "../../family.js";
import { listFunction } from "./code/list-function.js";
import { sliceFunction } from "./code/slice-function.js";
import { stairsFunction } from "./code/stairs-function.js";
import { stringFunction } from "./code/string-function.js";
import { arithmetic } from "./math/arithmetic.js";
import { assembly } from "./math/assembly.js";
import { linearEquations } from "./math/linear-equations.js";
import { numberTheory } from "./math/number-theory.js";
import { probability } from "./math/probability.js";
import { rates } from "./math/rates.js";
import { unitConversion } from "./math/unit-conversion.js";
import { wordProblem } from "./math/word-problem.js";
import { elapsedTime } from "./reasoning/elapsed-time.js";
import { factChain } from "./reasoning/fact-chain.js";
import { factLookup } from "./reasoning/fact-lookup.js";
import { knapsack } from "./reasoning/knapsack.js";
import { lineup } from "./reasoning/lineup.js";
import { scheduling } from "./reasoning/scheduling.js";
import { sequence } from "./reasoning/sequence.js";
import { shortestPath } from "./reasoning/shortest-path.js";
import { stateTracking } from "./reasoning/state-tracking.js";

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
