import { Random } from "../../core/random.js";
import type { Mode, Task } from "../task.js";

/** What the environment reads of task buffers. An unknown buffer or version is a `NOT_FOUND` error. */
export interface Buffers {
  /** The latest version when none is named. */
  pin(buffer: string, version?: number): Promise<PinnedBuffer>;
  /** Each mode's tasks have positions from 0, in the order added. */
  tasksAt(buffer: string, mode: Mode, positions: readonly number[]): Promise<Task[]>;
  has(buffer: string, version: number, hash: string): Promise<boolean>;
}

export interface PinnedBuffer {
  readonly buffer: string;
  readonly version: number;
  readonly digest: string;
  readonly sizes: Readonly<Record<string, number>>;
  /** The sizes before the newest commit. */
  readonly earlierSizes: Readonly<Record<string, number>>;
}

/** Draws reach back this many tasks of a mode. */
const WINDOW = 16_384;

export function windowOf(pinned: PinnedBuffer, mode: Mode): { first: number; size: number } {
  const size = pinned.sizes[mode] ?? 0;
  return { first: Math.max(0, size - WINDOW), size };
}

/** Half of the draws come from the newest commit, if it added to this mode, and the rest from the window. */
export function solverPosition(random: Random, pinned: PinnedBuffer, mode: Mode): number {
  const { first, size } = windowOf(pinned, mode);
  const earlier = pinned.earlierSizes[mode] ?? 0;
  return random.int(random.chance(0.5) && earlier < size ? earlier : first, size - 1);
}

export function uniformPosition(random: Random, pinned: PinnedBuffer, mode: Mode): number {
  const { first, size } = windowOf(pinned, mode);
  return random.int(first, size - 1);
}

/** Slots from 0 get each task of the newest commit once, then each older one of the window, and start again. */
export function slotPosition(slot: number, pinned: PinnedBuffer, mode: Mode): number {
  const { first, size } = windowOf(pinned, mode);
  const earlier = Math.max(first, pinned.earlierSizes[mode] ?? 0);
  const place = slot % (size - first);
  const random = new Random(`${pinned.digest} ${mode}`);
  const added = size - earlier;
  return place < added
    ? earlier + shuffled(random, place, added)
    : first + shuffled(random, place - added, earlier - first);
}

/** Above WINDOW, so that a stride of any of these meets every place once. */
const PRIMES = [16_411, 20_011, 32_771, 49_157, 65_537, 78_007, 99_991, 104_729];

/** Where `place` goes in a seeded order of `count` places, which is never written out. */
function shuffled(random: Random, place: number, count: number): number {
  return (random.int(0, count - 1) + place * random.pick(PRIMES)) % count;
}

/** Up to `count` different positions in the window, at a cost that depends on `count` alone. */
export function referencePositions(
  random: Random,
  pinned: PinnedBuffer,
  mode: Mode,
  count: number,
): number[] {
  const { first, size } = windowOf(pinned, mode);
  const positions = new Set<number>();
  while (positions.size < Math.min(count, size - first)) positions.add(random.int(first, size - 1));
  return [...positions];
}
