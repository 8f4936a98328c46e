import { describe, expect, test } from "vitest";
import { javascriptExecutor } from "../../envs/tools/executors/javascript.js";
import { pythonExecutor } from "../../envs/tools/executors/python.js";
import { useSandbox } from "./sandboxes.js";

const sandbox = useSandbox();

describe.each([
  {
    tool: pythonExecutor,
    show: "if __name__ == '__main__':\n    print({1: [2]}, 'é', end='')\n    exit(0)",
    shown: "{1: [2]} é",
    fails: "print(1)\nraise TypeError('no')",
    failure: "1\nTypeError: no (line 2)",
    chance: [
      "import datetime, os, random, time, uuid",
      "print(random.random(), random.Random().random(), os.urandom(8).hex(), uuid.uuid4())",
      "print(time.time(), datetime.datetime.now().isoformat())",
    ].join("\n"),
    change: "import math\nmath.pi = 3",
    check: "import math\nprint(math.pi)",
  },
  {
    tool: javascriptExecutor,
    show: "Promise.resolve().then(() => console.log(new Map([[1, [2n]]]), 'é'))",
    shown: "Map(1) { 1 => [ 2n ] } é",
    fails: "console.log(1); (async () => { throw new TypeError('no') })()",
    failure: "1\nTypeError: no",
    chance: "console.log(Math.random(), Date.now(), new Date())",
    change: "Number.prototype.toString = () => '3'",
    check: "console.log(Math.PI.toString())",
  },
])("$tool.name", ({ tool, ...code }) => {
  const run = (source: string, seed = 0) =>
    tool.run({ code: source }, { sandbox: sandbox(), seed }).then(({ ok, output }) => ({ ok, output }));

  test("gives what the code prints, with or without a fence around it", async () => {
    expect(await run(code.show)).toEqual({ ok: true, output: code.shown });
    expect(await run(`\`\`\`x\n${code.show}\n\`\`\`\n`)).toEqual({ ok: true, output: code.shown });
  });

  test("gives a failure after what was printed before it", async () => {
    expect(await run(code.fails)).toEqual({ ok: false, output: code.failure });
    expect(await run("(")).toEqual({ ok: false, output: expect.stringContaining("SyntaxError") });
  });

  test("takes randomness and the clock from the seed", async () => {
    const [a, b, c] = await Promise.all([5, 5, 6].map((seed) => run(code.chance, seed)));
    expect(a).toEqual({ ok: true, output: b.output });
    const others = c.output.split(/\s/);
    expect(a.output.split(/\s/).filter((word) => others.includes(word))).toEqual([]);
  });

  test("keeps nothing from one episode to the next, and says when nothing was printed", async () => {
    expect((await run(code.change)).output).toMatch(/printed nothing/);
    expect((await run(code.check)).output).toBe("3.141592653589793");
  });
});

test("a printed traceback holds no host path, and the code's own paths stay", async () => {
  const code =
    "import json, traceback\ntry: json.loads('x')\nexcept ValueError: print(traceback.format_exc(), '/usr/a')";
  const { output } = await pythonExecutor.run({ code }, { sandbox: sandbox(), seed: 0 });
  expect(output).toMatch(/File "<python>\/json\/decoder.py".* \/usr\/a$/s);
});
