import { createRequire } from "node:module";
import { dirname } from "node:path";
import { packagePath } from "../../core/package-root.js";

/** How a JavaScript worker starts, and the files that it may read besides Node itself. */
export function nodeCommand(memoryBytes: number): { command: string[]; paths: string[] } {
  const vm2 = createRequire(import.meta.url).resolve("vm2");
  const parsers = ["acorn", "acorn-walk"].map((name) => createRequire(vm2).resolve(`${name}/package.json`));
  const script = packagePath("envs/sandbox/worker/javascript.cjs");
  // Node reads the package.json nearest to a script, and some releases stop when that is denied.
  const manifest = packagePath("package.json");
  const folders = [vm2, ...parsers].map((file) => dirname(file));
  const flags = [
    "--openssl-config=/dev/null",
    "--single-threaded",
    "--v8-pool-size=1",
    "--no-warnings",
    `--max-old-space-size=${Math.max(32, Math.floor(memoryBytes / 2 ** 20))}`,
  ];
  return {
    command: [process.execPath, ...flags, script, vm2],
    // Distributions keep Node's own built-in modules in /usr/share/nodejs.
    paths: [script, manifest, "/dev/null", "/usr/share/nodejs", ...folders],
  };
}
