import type { BuiltInFamily } from "../levelled.js";
import { elapsedTime } from "./elapsed-time.js";
import { factChain } from "./fact-chain.js";
import { factLookup } from "./fact-lookup.js";
import { floodFill } from "./flood-fill.js";
import { knapsack } from "./knapsack.js";
import { knightsAndKnaves } from "./knights-and-knaves.js";
import { lineup } from "./lineup.js";
import { scheduling } from "./scheduling.js";
import { sequence } from "./sequence.js";
import { shortestPath } from "./shortest-path.js";
import { stateTracking } from "./state-tracking.js";
import { takeAwayGame } from "./take-away-game.js";

export const REASONING_FAMILIES: readonly BuiltInFamily[] = [
  sequence,
  elapsedTime,
  stateTracking,
  floodFill,
  lineup,
  knightsAndKnaves,
  takeAwayGame,
  shortestPath,
  knapsack,
  scheduling,
  factLookup,
  factChain,
];
