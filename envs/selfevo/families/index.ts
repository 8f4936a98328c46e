import { CODE_FAMILIES } from "./code/index.js";
import { CONSTRUCTION_FAMILIES } from "./construction/index.js";
import { INQUIRY_FAMILIES } from "./inquiry/index.js";
import type { BuiltInFamily } from "./levelled.js";
import { MATH_FAMILIES } from "./math/index.js";
import { REASONING_FAMILIES } from "./reasoning/index.js";

export { BUILT_IN_FAMILIES } from "./v1/index.js";

/** The families of v2. Seeds draw from this list by position, so a released version's list never changes. */
export const LEVELLED_FAMILIES: readonly BuiltInFamily[] = [
  ...MATH_FAMILIES,
  ...REASONING_FAMILIES,
  ...CODE_FAMILIES,
  ...INQUIRY_FAMILIES,
  ...CONSTRUCTION_FAMILIES,
];
