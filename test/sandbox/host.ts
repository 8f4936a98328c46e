import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { buildSync } from "esbuild";
import { packagePath } from "../../envs/core/package-root.js";
import type { SandboxSettings } from "../../envs/sandbox/sandbox.js";
import { BASE_SETTINGS } from "./sandboxes.js";

export const SECRET = "host-secret-4f9a";
const WITHOUT = "test/sandbox/without.py";

export interface HostSettings extends SandboxSettings {
  readonly uid?: number;
  readonly without?: "landlock" | "landlock,namespaces" | "seccomp";
}

/** Copies the sandbox to a folder that any user can read. */
export function installHost() {
  const folder = mkdtempSync(join(tmpdir(), "zerogym-host-"));
  const parts = ["vm2", "acorn", "acorn-walk"].map((name) => `node_modules/${name}`);
  for (const part of ["package.json", "envs/sandbox/worker", WITHOUT, ...parts]) {
    cpSync(packagePath(part), join(folder, part), { recursive: true });
  }
  const main = join(folder, "main.js");
  const entryPoints = [packagePath("test/sandbox/host-main.ts")];
  buildSync({ entryPoints, outfile: main, bundle: true, platform: "node", format: "esm" });
  chmodSync(folder, 0o755);
  return {
    folder,
    start: (settings: HostSettings = {}) => startHost(main, settings),
    remove: () => rmSync(folder, { recursive: true }),
  };
}

function startHost(main: string, { uid, without, ...settings }: HostSettings) {
  const node = [process.execPath, main, JSON.stringify({ ...BASE_SETTINGS, ...settings })];
  const [command, ...rest] = without ? ["python3", join(dirname(main), WITHOUT), without, ...node] : node;
  const env = { ...process.env, ZEROGYM_TEST_SECRET: SECRET };
  const child = spawn(command as string, rest, { uid, gid: uid, env, stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const waiting = [];
  createInterface(child.stdout).on("line", (line) => {
    const { id, result, error } = JSON.parse(line);
    if (error) waiting[id].reject(new Error(error));
    else waiting[id].resolve(result);
  });
  const ask = (method: string) => (job?: unknown) =>
    new Promise((resolve, reject) => {
      child.stdin.write(`${JSON.stringify({ id: waiting.push({ resolve, reject }) - 1, method, job })}\n`);
    });
  return {
    pid: child.pid as number,
    info: ask("info"),
    call: ask("call"),
    script: ask("script"),
    async kill() {
      child.kill("SIGKILL");
      await exited;
    },
  };
}
