import { expect, test } from "vitest";
import { useGrading } from "./grading.js";

const { run, score } = useGrading();
const asserts = (code) => ({ type: "asserts", entry: "f", code });
const RIGHT = "def f(n): return 3 * n";
const UNITTEST = "import unittest\nclass Cases(unittest.TestCase):\n";

test.each([
  "def testing_five(): assert f(5) == 15",
  "class Checks:\n    def setup_method(self): self.n = 5\n    def test_five(self): assert f(self.n) == 15",
  "class Base:\n    def test_five(self): assert f(self.n) == 15\nclass TestFive(Base):\n    n = 5",
  `${UNITTEST}    def setUp(self): self.n = 5\n    def test_five(self): self.assertEqual(f(self.n), 15)`,
  `${UNITTEST}    def test_five(self):\n        with self.subTest(): self.assertEqual(f(5), 15)`,
  `${UNITTEST}    def test_five(self): self.assertEqual(f(5), 15)\nif __name__ == "__main__":\n    unittest.main()`,
])("a test that nothing calls is run: %s", async (more) => {
  const grader = asserts(`assert f(2) == 6\n${more}`);
  expect([await score(grader, RIGHT), await score(grader, "def f(n): return 6")]).toEqual([1, 0]);
});

test.each([
  "async def test_five(): assert f(5) == 15",
  "def test_five():\n    yield\n    assert f(5) == 15",
  "class TestFive:\n    def test_five(self, capsys): assert f(5) == 15",
])("a test that cannot run is the task's fault: %s", async (more) => {
  await expect(run(asserts(`assert f(2) == 6\n${more}`), RIGHT)).rejects.toThrow(/test_five/);
});

test("an object that stands twice in a result or in the arguments stays one", async () => {
  const apart = asserts('m = f(2)\nm[0]["a"].append(1)\nassert m == [{"a": [1]}, {"a": []}]');
  expect(await score(apart, 'def f(n): return [{"a": []} for _ in range(n)]')).toBe(1);
  expect(await score(apart, 'def f(n):\n    x = []\n    return [{"a": x} for _ in range(n)]')).toBe(0);
  expect(
    await score(asserts("x = [1]\nassert f(x, x) and not f(x, [1])"), "def f(a, b): return a is b"),
  ).toBe(1);
});
