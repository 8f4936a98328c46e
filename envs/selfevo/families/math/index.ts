import type { BuiltInFamily } from "../levelled.js";
import { derivative } from "./algebra/derivative.js";
import { inequality } from "./algebra/inequality.js";
import { linearEquations } from "./algebra/linear-equations.js";
import { matrixInverse } from "./algebra/matrix-inverse.js";
import { polynomialRemainder } from "./algebra/polynomial-remainder.js";
import { radicals } from "./algebra/radicals.js";
import { arithmetic } from "./arithmetic.js";
import { assembly } from "./assembly.js";
import { counting } from "./counting.js";
import { geometry } from "./geometry.js";
import { numberTheory } from "./number-theory.js";
import { powerTower } from "./power-tower.js";
import { probability } from "./probability.js";
import { rates } from "./rates.js";
import { unitConversion } from "./unit-conversion.js";
import { wordProblem } from "./word-problem.js";

export const MATH_FAMILIES: readonly BuiltInFamily[] = [
  arithmetic,
  unitConversion,
  wordProblem,
  rates,
  assembly,
  probability,
  counting,
  numberTheory,
  powerTower,
  geometry,
  linearEquations,
  polynomialRemainder,
  derivative,
  radicals,
  matrixInverse,
  inequality,
];
