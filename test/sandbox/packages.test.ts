import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../envs/core/package-root.js";
import { startSandbox } from "../../envs/sandbox/start.js";
import { body, useSandbox, value } from "./sandboxes.js";

/** Stands for an extension that calls `abort` as it loads. */
const ABORTS_IN_COMPILED_CODE = `
import ctypes, importlib.machinery as machinery, sys
class Loader(machinery.ExtensionFileLoader):
    def create_module(self, spec): ctypes.CDLL(None).abort()
class Finder:
    def find_spec(name, *rest): return machinery.ModuleSpec(name, Loader(name, "")) if name == "compiled" else None
sys.meta_path.insert(0, Finder)
import compiled
`;

test("a virtual environment's packages can be allowed, and a project linked into it stays unreadable", async () => {
  const folder = mkdtempSync(join(tmpdir(), "zerogym-venv-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  execFileSync("python3", ["-m", "venv", "--without-pip", join(folder, "venv")]);
  const python = join(folder, "venv/bin/python");
  const site = execFileSync(python, ["-c", "import site; print(site.getsitepackages()[0])"])
    .toString()
    .trim();
  mkdirSync(join(folder, "project"));
  writeFileSync(join(folder, "project/answers.txt"), "42");
  writeFileSync(join(site, "project.pth"), join(folder, "project"));
  writeFileSync(join(site, "shapes.py"), "import os\nos.write(1, b'noise')\nSIDES = 4");
  writeFileSync(join(site, "other.py"), "");
  writeFileSync(join(folder, "project/linked.py"), "");
  writeFileSync(join(site, "threaded.py"), "import threading\nthreading.Thread().start()");
  writeFileSync(join(site, "leaving.py"), "raise SystemExit(1)");
  writeFileSync(join(site, "aborting.py"), ABORTS_IN_COMPILED_CODE);
  const sandbox = await startSandbox({ python, allowImports: ["shapes"] });
  onTestFinished(() => sandbox.close());
  const call = (line: string) => sandbox.call({ program: body(line), input: "0", pure: true });

  expect(sandbox.info.allowedImports).toContain("shapes");
  expect(await call("import shapes; return shapes.SIDES")).toEqual(value("4"));
  expect((await call("import other")).kind).toBe("forbidden_import");
  expect((await call(`return open("${folder}/project/answers.txt").read()`)).message).toMatch(
    /^(Permission|FileNotFound)Error/,
  );

  const imported = async (name: string) =>
    (await sandbox.script({ language: "python", source: `import ${name}`, seed: 0 })).end;
  expect(await imported("other")).toEqual({ kind: "done" });
  for (const name of ["linked", "threaded", "leaving", "aborting"]) {
    expect((await imported(name)).message, name).toMatch(/^(Import|ModuleNotFound)Error/);
  }
});

const python = packagePath(".venv/bin/python");

describe.skipIf(spawnSync(python, ["-c", "import numpy"]).status !== 0)(
  "with numpy (needs it in .venv)",
  () => {
    const sandbox = useSandbox({ python, allowImports: ["numpy"] });
    const call = (expression: string, input = "[[2, 0], [0, 4]]") =>
      sandbox().call({
        program: `import numpy as np\n${body(`return ${expression}`)}`,
        input,
        pure: true,
        guardInput: true,
      });

    test("it loads late where only another package was allowed", async () => {
      const other = await startSandbox({ python, allowImports: ["mpmath"], workers: 1 });
      onTestFinished(() => other.close());
      const source = "import numpy\nprint((numpy.ones((300, 300)) @ numpy.ones(300)).sum())";
      expect(await other.script({ language: "python", source, seed: 0 })).toEqual({
        stdout: "90000.0\n",
        end: { kind: "done" },
      });
    });

    test("programs compute with it", async () => {
      expect(await call("np.linalg.inv(x).tolist(), np.mean(x), str(np.unique(x))")).toEqual(
        value("([[0.5, 0.0], [0.0, 0.25]], 1.5, '[0 2 4]')"),
      );
      expect(await call("int((x @ x).sum())", "np.ones((300, 300))")).toEqual(value("27000000"));
    });

    test.each(["np.random.rand()", "np.random.default_rng().random()"])(
      "%s is impure",
      async (expression) => {
        expect((await call(expression)).kind).toBe("impure");
      },
    );

    test("its randomness in a script follows the seed", async () => {
      const source = "import numpy as np\nprint(np.random.rand(), np.random.default_rng().random())";
      const [a, b, c] = await Promise.all(
        [1, 1, 2].map((seed) => sandbox().script({ language: "python", source, seed })),
      );
      expect(a).toEqual({ stdout: b.stdout, end: { kind: "done" } });
      expect(a.stdout).not.toBe(c.stdout);
    });
  },
);
