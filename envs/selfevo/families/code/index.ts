import type { BuiltInFamily } from "../levelled.js";
import { digitCount } from "./digit-count.js";
import { listFunction } from "./list-function.js";
import { pairCount } from "./pair-count.js";
import { sliceFunction } from "./slice-function.js";
import { stairsFunction } from "./stairs-function.js";
import { stringFunction } from "./string-function.js";

export const CODE_FAMILIES: readonly BuiltInFamily[] = [
  listFunction,
  stringFunction,
  sliceFunction,
  stairsFunction,
  pairCount,
  digitCount,
];
