import { createRequire } from "node:module";
import { dirname } from "node:path";
import { packagePath } from "../../core/package-root.js";

export interface NodeCommand {
  readonly command: string[];
  /** What the worker may read besides Node itself. */
  readonly paths: string[];
  /** Memory that counts against the kernel's limit on data, and that a program cannot use. */
  readonly reservedBytes: number;
}

/** From Node 24, V8 maps its whole range for compiled code as writable at the start. This is x86-64's. */
const CODE_RANGE_BYTES = 512 << 20;

/** How a JavaScript worker starts. */
export function nodeCommand(memoryBytes: number): NodeCommand {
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
    reservedBytes: Number.parseInt(process.versions.node, 10) >= 24 ? CODE_RANGE_BYTES : 0,
  };
}
