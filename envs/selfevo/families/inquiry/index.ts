import type { BuiltInFamily } from "../levelled.js";
import { codeBreaking } from "./code-breaking.js";
import { firstBadCommit } from "./first-bad-commit.js";
import { groupTesting } from "./group-testing.js";
import { hiddenNetworks } from "./hidden-networks.js";
import { hiddenPolynomial } from "./hidden-polynomial.js";
import { oddCoin } from "./odd-coin.js";
import { ranking } from "./ranking.js";
import { sortedGrid } from "./sorted-grid.js";
import { wiring } from "./wiring.js";

export const INQUIRY_FAMILIES: readonly BuiltInFamily[] = [
  oddCoin,
  groupTesting,
  hiddenPolynomial,
  hiddenNetworks,
  ranking,
  codeBreaking,
  firstBadCommit,
  sortedGrid,
  wiring,
];
