import { readFileSync } from "node:fs";
import { type Usage, usageOf } from "../lanes/usage.js";

const PAGE_BYTES = 4096;
/** What the kernel keeps for a process, with the page tables of a small one. */
const KERNEL_BYTES = 512 << 10;
/** For kernels that count no page faults. */
const LEAST_BYTES = 1 << 20;
/** An exact reading takes about as long as a process needs to touch this many pages. */
const REMEASURE_PAGES = 2048;

/** The memory that a process takes beyond what it shares with its parent. A page fault adds at most a page. */
export class Footprint {
  #measuredBytes: number;
  #measuredAt: Pick<Usage, "faults" | "residentPages">;
  #faults = 0;
  readonly #pid: number;

  /** `inheritedBytes` is the footprint of the process that this one is a copy of. */
  constructor(pid: number, inheritedBytes = 0) {
    this.#pid = pid;
    const isLarge = inheritedBytes > REMEASURE_PAGES * PAGE_BYTES;
    this.#measuredBytes = isLarge ? (proportionalBytes(pid) ?? inheritedBytes) : 0;
    this.#measuredAt = { faults: 0, residentPages: usageOf(pid)?.residentPages ?? 0 };
  }

  get bytes(): number {
    const pageTables = this.#measuredAt.residentPages * 8;
    return KERNEL_BYTES + pageTables + Math.max(LEAST_BYTES, this.#measuredBytes + this.#faults * PAGE_BYTES);
  }

  update(usage: Usage): void {
    this.#faults = usage.faults - this.#measuredAt.faults;
    const change = Math.abs(usage.residentPages - this.#measuredAt.residentPages);
    if (Math.max(this.#faults, change) < REMEASURE_PAGES) return;
    this.#measuredBytes = proportionalBytes(this.#pid) ?? usage.residentPages * PAGE_BYTES;
    this.#measuredAt = usage;
    this.#faults = 0;
  }
}

/** Counts a page that several processes share in equal parts. */
function proportionalBytes(pid: number): number | undefined {
  try {
    const [, kilobytes] = /^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "latin1")) ?? [];
    return kilobytes === undefined ? undefined : Number(kilobytes) * 1024;
  } catch {
    return undefined;
  }
}
