// What a task's own size adds to the limits, so that no right program meets one for that reason.

/** The least that any result may take, in bytes. */
const MIN_ROOM = 1 << 20;
/** A right result may be this many times as long as the expected text: other spacing, digits and encoding. */
const ROOM_PER_CHAR = 8;
/** A JavaScript string holds about twice this. */
const MAX_ROOM = 256 << 20;
/** Reading, writing or comparing a million characters of the slowest data takes about half of this. */
const SECONDS_PER_CHAR = 4e-6;
/** For work that is the task's or ours: compiling, comparing, and the tests' own code between two calls. */
const JUDGE_SECONDS = 10;

/** A power of two, since the program can learn it and must not learn the length of an expected output. */
export function roomFor(chars: number): number {
  return Math.min(MAX_ROOM, 2 ** Math.ceil(Math.log2(Math.max(MIN_ROOM, ROOM_PER_CHAR * chars))));
}

/** `chars` is the size of what the task passes in and expects back. */
export function playerSeconds(cpuSeconds: number, chars: number): number {
  return cpuSeconds + chars * SECONDS_PER_CHAR;
}

export function judgeSeconds(cpuSeconds: number, chars: number): number {
  return playerSeconds(Math.max(cpuSeconds, JUDGE_SECONDS), chars);
}
