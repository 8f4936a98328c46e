import { describe, expect, test } from "vitest";
import { body, SHORT_LIMITS, useSandbox, value } from "./sandboxes.js";

const short = useSandbox({ limits: SHORT_LIMITS });
// Filling memory takes time, so these have the usual time and less memory.
const small = useSandbox({ limits: { ...SHORT_LIMITS, cpu_seconds: 10, memory_bytes: 48 << 20 } });

describe.concurrent("a call", () => {
  test.each([
    ["an endless loop", body("while True: pass")],
    [
      "a loop that catches everything",
      body("while True:", "  try:", "    while True: pass", "  except: pass"),
    ],
    ["10**10**10", body("return 10**10**10")],
    ["a pattern that backtracks", `import re\n${body("return re.match('(a+)+$', 'a' * 99 + 'b')")}`],
    ["a wait that never ends", `import queue\n${body("queue.Queue().get()")}`],
    ["an exception whose text loops", "class E(Exception):\n  def __str__(s):\n    while 1: pass\nraise E"],
  ])("times out on %s", async (_, program) => {
    expect(await short().call({ program, input: "1" })).toEqual({
      kind: "timeout",
      message: "The code did not end within its limit of 0.2 s.",
    });
  });

  test.each([
    ["memory", body("return len('a' * 10**10)")],
    ["memory", body("kept = []", "while True: kept.append(bytearray(10**6))")],
    ["exception", body("return f(x)")],
    ["too_large", body("return 'a' * 70_000")],
    ["too_large", body("return 'é' * 40_000")],
    ["too_large", body("for _ in range(90): x = [x, x]", "return x")],
    ["too_large", body("x = []", "x.append(x)", "return x")],
    ["too_large", body("return 1 << 10**7")],
    ["crash", `import os\n${body("os._exit(0)")}`],
    ["crash", `import ctypes\n${body("ctypes.string_at(0)")}`],
    ["crash", `import os\n${body("while True: os.write(3, b'x' * 65536)")}`],
    ["crash", `import os\n${body('os.write(3, b\'["done", ""]\\n\')')}`],
    ["crash", `import os\n${body("os.close(3)", "while True: pass")}`],
    ["syntax", `x = ${"(".repeat(5000)}${")".repeat(5000)}`],
    ["syntax", "x = '\0'"],
    ["syntax", "x = '\ud800'"],
  ])("ends as %s (%#)", async (kind, program) => {
    expect((await small().call({ program, input: "1" })).kind).toBe(kind);
  });

  test("that outlasts its slice in the reused worker still gets its answer", async () => {
    const program = body("return sum(i for i in range(x))");
    expect(await small().call({ program, input: "3_000_000" })).toEqual(value("4499998500000"));
  });
});

describe.concurrent.each([
  {
    language: "python",
    loop: "print('before')\nwhile True: pass",
    block: "import queue\nqueue.Queue().get()",
    sleep: "import time\nt = time.time()\ntime.sleep(10**6)\nprint(int(time.time() - t))",
    bomb: "x = []\nwhile True: x.append(bytearray(10**6))",
    recursion: "def g(): g()\ng()",
    flood: "while True: print('é' * 999)",
  },
  {
    language: "javascript",
    loop: "console.log('before'); for (;;);",
    block: "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)",
    sleep: "const t = Date.now(); setTimeout(() => console.log(Math.floor((Date.now() - t) / 1000)), 1e9)",
    bomb: "const x = []; for (;;) x.push(new Array(1e6).fill(1.5))",
    recursion: "(function g() { g() })()",
    flood: "for (;;) console.log('é'.repeat(999))",
  },
] as const)("a $language script", ({ language, ...sources }) => {
  const run = (source: string, sandbox = small()) => sandbox.script({ language, source, seed: 0 });

  test("that loops times out, and keeps what it printed", async () => {
    expect(await run(sources.loop, short())).toMatchObject({ stdout: "before\n", end: { kind: "timeout" } });
  });

  test("that blocks times out", async () => {
    expect((await run(sources.block, short())).end.kind).toBe("timeout");
  });

  test("that sleeps goes on at once, with the clock moved", async () => {
    expect(await run(sources.sleep)).toEqual({ stdout: "1000000\n", end: { kind: "done" } });
  });

  test("that fills memory is stopped", async () => {
    expect((await run(sources.bomb)).end.kind).toBe("memory");
  });

  test("that recurses for ever gets an exception", async () => {
    expect((await run(sources.recursion)).end).toMatchObject({ message: expect.stringMatching(/maximum/i) });
  });

  test("that floods its output is cut at the limit, between characters", async () => {
    const { stdout, end } = await run(sources.flood);
    expect(end.kind).toBe("too_large");
    expect(stdout).toMatch(/^[é\n]+$/);
    expect(SHORT_LIMITS.output_bytes - Buffer.byteLength(stdout)).toBeOneOf([0, 1]);
  });
});

test("JavaScript cannot fill memory outside its heap", async () => {
  const source = "const x = []; for (;;) x.push(new Uint8Array(1e7).fill(1))";
  expect((await small().script({ language: "javascript", source, seed: 0 })).end.kind).toBe("memory");
});
