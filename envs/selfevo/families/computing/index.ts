import type { BuiltInFamily } from "../levelled.js";
import { coinWays } from "./coin-ways.js";
import { latticePaths } from "./lattice-paths.js";
import { remainderSum } from "./remainder-sum.js";
import { squareParts } from "./square-parts.js";
import { stepCount } from "./step-count.js";
import { subsetCount } from "./subset-count.js";

/** These stay hard with Python: as the level rises, each plainer method runs out of the tool's time. */
export const COMPUTING_FAMILIES: readonly BuiltInFamily[] = [
  squareParts,
  remainderSum,
  coinWays,
  latticePaths,
  stepCount,
  subsetCount,
].map((family) => ({ ...family, played_with: ["calculator", "python_code_executor"] }));
