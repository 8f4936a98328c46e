import { MATH_FAMILIES } from "../../envs/selfevo/families/math/index.js";
import { describeFamilies } from "./harness.js";
import { ALGEBRA_SOLVERS } from "./solvers/algebra.js";
import { MATH_SOLVERS } from "./solvers/math.js";

describeFamilies("math", MATH_FAMILIES, { ...MATH_SOLVERS, ...ALGEBRA_SOLVERS });
