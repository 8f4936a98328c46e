import { readFileSync } from "node:fs";

export interface Usage {
  readonly cpuSeconds: number;
  /** Waiting for something other than a core or the disk. */
  readonly asleep: boolean;
}

/** The kernel reports CPU time to user space in hundredths of a second. */
const TICKS_PER_SECOND = 100;

/** What a process has used so far, or `undefined` when it is gone. */
export function usageOf(pid: number): Usage | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const ticks = Number(fields[11]) + Number(fields[12]);
    return { cpuSeconds: ticks / TICKS_PER_SECOND, asleep: fields[0] === "S" };
  } catch {
    return undefined;
  }
}
