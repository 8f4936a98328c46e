import type { BuiltInFamily } from "../levelled.js";

export const REASONING_FAMILIES: readonly BuiltInFamily[] = [];
