import { existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Makes a new file, which appears only when it is whole. `write` gets the path of an empty one. */
export async function createWhole(file: string, write: (path: string) => Promise<void>): Promise<void> {
  const checkFree = (): void => {
    if (existsSync(file)) throw new Error(`${file} exists; remove it, or name another file`);
  };
  checkFree();
  if (!existsSync(dirname(file))) throw new Error(`there is no folder ${dirname(file)}; make it first`);
  const partial = `${file}.${process.pid}.partial`;
  function cleanUp(): void {
    rmSync(partial, { force: true });
    for (const signal of SIGNALS) process.off(signal, stop);
  }
  function stop(signal: NodeJS.Signals): void {
    cleanUp();
    process.kill(process.pid, signal);
  }
  for (const signal of SIGNALS) process.on(signal, stop);
  try {
    writeFileSync(partial, "");
    await write(partial);
    checkFree();
    renameSync(partial, file);
  } finally {
    cleanUp();
  }
}
