import { readFileSync } from "node:fs";

function read(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

export function childrenOf(pid: number): number[] {
  return read(`/proc/${pid}/task/${pid}/children`).split(" ").filter(Boolean).map(Number);
}

export function isRunning(pid: number): boolean {
  return /\) [^ZX] /.test(read(`/proc/${pid}/stat`));
}

/** Whether the scheduler's policy for a process is SCHED_IDLE. */
export function runsWhenIdle(pid: number): boolean {
  return read(`/proc/${pid}/stat`).split(") ")[1]?.split(" ")[38] === "5";
}

export function nicenessOf(pid: number): number {
  return Number(read(`/proc/${pid}/stat`).split(") ")[1]?.split(" ")[16]);
}
