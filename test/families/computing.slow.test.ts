import { describe, expect, test } from "vitest";
import { DEFAULT_RUN_LIMITS } from "../../envs/sandbox/sandbox.js";
import { COMPUTING_FAMILIES } from "../../envs/selfevo/families/computing/index.js";
import { isPrime } from "../../envs/selfevo/families/computing/modular.js";
import { selfevo, submit, useTool } from "../selfevo/play.js";
import { describeFamilies } from "./harness.js";
import { COMPUTING_SOLVERS, METHODS, programFor } from "./solvers/computing.js";

describeFamilies("computing", COMPUTING_FAMILIES, COMPUTING_SOLVERS);

describe("with a small CPU limit", () => {
  const { reset } = selfevo({}, { limits: { ...DEFAULT_RUN_LIMITS, cpu_seconds: 0.3 } });

  async function played(family, level, method) {
    const episode = await reset({ family, level });
    const program = programFor(METHODS[family][method], episode.observation.question);
    const { tool_output } = await episode.step(useTool("python_code_executor", program));
    await episode.step(submit(tool_output));
    return episode.score === 1 ? "paid" : tool_output;
  }

  test.each([
    ["square_parts", 12, "loop", "sieve"],
    ["square_parts", 22, "sieve", "a count for each root"],
    ["remainder_sum", 9, "loop", "one period"],
    ["remainder_sum", 19, "one period", "Euclid's algorithm"],
    ["coin_ways", 5, "listing", "table"],
    ["coin_ways", 12, "table", "halving"],
    ["lattice_paths", 17, "table", "exact binomials"],
    ["lattice_paths", 26, "exact binomials", "modular factorials"],
    ["step_count", 7, "stepping", "giant steps"],
    ["step_count", 12, "stepping", "stepping by factor"],
    ["step_count", 20, "giant steps", "giant steps by factor"],
    ["step_count", 22, "stepping by factor", "giant steps by factor"],
    ["subset_count", 14, "every set", "table"],
    ["subset_count", 22, "table", "two halves"],
  ])("in %s at level %d, '%s' runs out of time and '%s' is paid", async (family, level, plain, better) => {
    expect(await played(family, 0, plain)).toBe("paid");
    expect(await played(family, level, plain)).toContain("did not end within its limit");
    expect(await played(family, level, better)).toBe("paid");
  });
});

describe("with the default options", () => {
  const { reset } = selfevo();

  test.each(COMPUTING_FAMILIES)("in $name, an answer that is off by one is not paid", async ({ name }) => {
    for (const level of [1, 15, 30]) {
      const episode = await reset({ family: name, level });
      await episode.step(submit(String(BigInt(episode.task.expected) + 1n)));
      expect(episode.score).toBe(0);
    }
  });

  test("a sum that is written out, and not worked out, is not paid", async () => {
    const episode = await reset({ family: "remainder_sum", level: 0 });
    const [a, b, m, , n] = episode.observation.question.match(/\d+/g);
    await episode.step(submit(`\\sum_{k=1}^{${n}} ((${a}k + ${b}) \\bmod ${m})`));
    expect(episode.score).toBe(0);
  });

  test("a seed draws none of these families unless it is named", async () => {
    const names = COMPUTING_FAMILIES.map(({ name }) => name);
    for (let seed = 0; seed < 60; seed++)
      expect(names).not.toContain((await reset({ level: 0 }, seed)).task.family);
  });
});

test("primes are told from numbers that pass the test for many witnesses", () => {
  const primes = [2n, 41n, 43n, 9_999_991n, 2n ** 61n - 1n];
  const composites = [561n, 1849n, 3_215_031_751n, 318_665_857_834_031_151_167_461n];
  expect([...primes, ...composites].filter(isPrime)).toEqual(primes);
});
