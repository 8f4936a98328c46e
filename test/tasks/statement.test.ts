import { expect, test } from "vitest";
import { allowsAnyCase, statedSlack } from "../../envs/tasks/settle/statement.js";

test.each([
  ["Your answer is correct if its absolute or relative error doesn't exceed $10^{-6}$.", 1e-6, 1e-6],
  ["The absolute error should not exceed 10^{ - 4}.", 1e-4, 0],
  ["Print it with a relative error of at most 10 - 9.", 0, 1e-9],
  ["Answers within 10^-5 of the actual value will be accepted.", 1e-5, 0],
  ["The output must not contain an error greater than 0.0001.", 1e-4, 0],
  ["Print the area with at least 6 digits after the decimal point.", 1e-6, 0],
  ["Print the price, rounded to 2 decimal places.", 0.5, 1e-14],
  ["Each weight is within 10^{-3} and 10. Print their sum.", 0.5, 1e-14],
])("the slack is the statement's: %s", (statement, tolerance, relative_tolerance) => {
  expect(statedSlack(statement, 0.5)).toEqual({ tolerance, relative_tolerance });
});

test.each([
  ["You can output YES and NO in any case.", true],
  ["The checker is case insensitive.", true],
  ["Print the number of moves in any case.", false],
  ["The comparison of names is case-insensitive. Print the first in lower case.", false],
])("letter case counts unless the statement says that it does not: %s", (statement, allowed) => {
  expect(allowsAnyCase(statement)).toBe(allowed);
});
