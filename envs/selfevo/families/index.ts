import type { Family } from "../family.js";
import { arithmetic } from "./arithmetic.js";

export const BUILT_IN_FAMILIES: readonly Family[] = [arithmetic];
