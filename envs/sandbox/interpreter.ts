import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { GymError, messageOf } from "../core/errors.js";

export interface Interpreter {
  /** The real executable, past any shim, so that it starts with an empty environment. */
  readonly path: string;
  /** The minor version, such as `3.11`. */
  readonly version: string;
}

const PROBE = "import sys; sys.stdout.write('%d %d %s' % (sys.version_info[:2] + (sys.executable,)))";
const FIX = "Install Python 3.10 or later, or name an interpreter with --python.";

export async function findInterpreter(
  command = process.env.ZEROGYM_HOST_PYTHON || "python3",
): Promise<Interpreter> {
  const { stdout } = await promisify(execFile)(command, ["-E", "-S", "-c", PROBE]).catch((error) => {
    const cause = error.code === "ENOENT" ? "there is no such program" : messageOf(error.stderr || error);
    throw new GymError("INVALID_OPTIONS", `Cannot run ${command}: ${cause.trim()}. ${FIX}`);
  });
  const [, major, minor, path] = /^(\d+) (\d+) (.+)$/.exec(stdout) ?? [];
  if (path === undefined) throw new GymError("INVALID_OPTIONS", `${command} is not Python. ${FIX}`);
  if (major !== "3" || Number(minor) < 10) {
    throw new GymError("INVALID_OPTIONS", `${command} is Python ${major}.${minor}. ${FIX}`);
  }
  return { path, version: `${major}.${minor}` };
}
