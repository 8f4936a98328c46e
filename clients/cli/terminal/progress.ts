const BAR_WIDTH = 24;
/** A log file gets a line this often, in place of a bar that redraws. */
const LOG_INTERVAL_MS = 15_000;

/** A progress bar with the time left, on stderr. A new label starts a new bar. */
export class Progress {
  #start = { label: "", done: 0, at: 0 };
  #loggedAt = performance.now();

  show(label: string, done: number, total: number): void {
    const now = performance.now();
    if (label !== this.#start.label) this.#start = { label, done, at: now };
    const secondsEach = (now - this.#start.at) / 1000 / (done - this.#start.done);
    const left = Number.isFinite(secondsEach) ? `, ${duration(secondsEach * (total - done))} left` : "";
    const bar = "#".repeat(Math.floor((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, "-");
    const line = `[${bar}] ${done}/${total}${left}  ${label}`;
    if (process.stderr.isTTY) {
      process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
    } else if (done === total || now - this.#loggedAt >= LOG_INTERVAL_MS) {
      this.#loggedAt = now;
      process.stderr.write(`${line}\n`);
    }
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
  }
}

function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
