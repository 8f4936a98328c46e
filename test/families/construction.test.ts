import { describe, expect, test } from "vitest";
import { Random } from "../../envs/core/random.js";
import { CONSTRUCTION_FAMILIES } from "../../envs/selfevo/families/construction/index.js";
import { drawProblem } from "../../envs/selfevo/sources/draw.js";
import { describeFamilies } from "./harness.js";
import { CONSTRUCTION_SOLVERS } from "./solvers/construction.js";

describeFamilies("construction", CONSTRUCTION_FAMILIES, CONSTRUCTION_SOLVERS);

describe.each(CONSTRUCTION_FAMILIES)("the checker of $name", (family) => {
  const problem = drawProblem(family, new Random(1), "train", 8);
  const items = problem.expected.split(", ");
  const isPaid = (answer) => family.check(answer.join(", "), problem) === true;

  test("refuses an answer with one item dropped, doubled or out of range", () => {
    expect(isPaid(items)).toBe(true);
    const spoiled = items.flatMap((item, place) => [
      items.toSpliced(place, 1),
      items.toSpliced(place, 0, item),
      items.with(place, "0"),
      items.with(place, "999"),
    ]);
    expect(spoiled.filter(isPaid)).toEqual([]);
  });

  test("refuses one item over and over, and two answers side by side", () => {
    expect([items.map(() => items[0]), [...items, ...items]].filter(isPaid)).toEqual([]);
  });

  test("calls an answer with words in it unreadable", () => {
    expect(family.check(`${problem.expected} or ${problem.expected}`, problem)).toMatchObject({
      score: 0,
      unreadable: true,
    });
  });
});
