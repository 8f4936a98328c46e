import { CODE_FAMILIES } from "./code/index.js";
import { COMPUTING_FAMILIES } from "./computing/index.js";
import { CONSTRUCTION_FAMILIES } from "./construction/index.js";
import { INQUIRY_FAMILIES } from "./inquiry/index.js";
import type { BuiltInFamily } from "./levelled.js";
import { MATH_FAMILIES } from "./math/index.js";
import { REASONING_FAMILIES } from "./reasoning/index.js";

const WITHOUT_PYTHON = ["calculator", "search_tool"];

/** Where the question holds the whole problem, one fixed program solves every level, so Python is off. */
function withTools(family: BuiltInFamily): BuiltInFamily {
  const runningSolvesIt = family.task_type !== "coding" && !family.needs_search && !family.tools;
  return runningSolvesIt ? { ...family, played_with: WITHOUT_PYTHON } : family;
}

/** Seeds draw from this list by position, so a change to it changes what every seed yields. */
export const DRAWN_FAMILIES: readonly BuiltInFamily[] = [
  ...MATH_FAMILIES,
  ...REASONING_FAMILIES,
  ...CODE_FAMILIES,
  ...INQUIRY_FAMILIES,
  ...CONSTRUCTION_FAMILIES,
].map(withTools);

/** Those that seeds do not draw are played by name. */
export const BUILT_IN_FAMILIES: readonly BuiltInFamily[] = [...DRAWN_FAMILIES, ...COMPUTING_FAMILIES];
