import type { BuiltInFamily } from "../levelled.js";
import { arithmetic } from "./arithmetic.js";

export const MATH_FAMILIES: readonly BuiltInFamily[] = [arithmetic];
