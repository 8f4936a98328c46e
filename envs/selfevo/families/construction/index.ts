import type { BuiltInFamily } from "../levelled.js";
import { graphColouring } from "./graph-colouring.js";
import { latinSquare } from "./latin-square.js";
import { roundTrip } from "./round-trip.js";
import { slidingTiles } from "./sliding-tiles.js";
import { subsetSum } from "./subset-sum.js";

export const CONSTRUCTION_FAMILIES: readonly BuiltInFamily[] = [
  graphColouring,
  subsetSum,
  slidingTiles,
  roundTrip,
  latinSquare,
];
