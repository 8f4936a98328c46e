import { expect, test } from "vitest";
import { readNumberRows, readNumbers } from "../../envs/selfevo/families/list-answer.js";

test.each([
  "3, 1, 20",
  "3 1 20.",
  "[3,1,20]",
  "**3, 1 and 20**",
  "$\\left(3,\\ 1,\\, 20\\right)$",
  "\\{3, 1, 20\\}",
  "\\text{3, 1, 20}",
  "3 -> 1 → 20",
  "3 \\to 1 \\rightarrow 20",
  "Order: 3 > 1 > 20",
  "Box 3, box 1, box 20",
  "Boxes 3, 1, 20",
  "```text\n3\n1\n20\n```",
])("markup around a list is form: %s", (answer) => {
  expect(readNumbers(answer, "box")).toEqual([3, 1, 20]);
});

test.each(["", "3 or 1", "not 3", "-3", "3.5", "1-3", "1 + 2", "1e3", "2: 3", "3, ..., 20", "9".repeat(16)])(
  "anything else makes a list unreadable: %s",
  (answer) => expect(readNumbers(answer, "box")).toBeUndefined(),
);

test.each([
  "1, 2; 3",
  "1 2\n3",
  "[[1, 2], [3]]",
  "\\{1,2\\}, \\{3\\}",
  "(1, 2) and (3)",
  "\\begin{array}{cc} 1 & 2 \\\\ 3 \\end{array}",
])("rows end at semicolons, lines and brackets: %s", (answer) =>
  expect(readNumberRows(answer)).toEqual([[1, 2], [3]]),
);

test.each(["\\text{", "] ", "\\", " ", "a", "\\begin{"])(
  "half a million of %j are read to the end",
  (piece) => {
    expect(readNumbers(`x ${piece.repeat(500_000)} 1`)).toBeUndefined();
  },
);
