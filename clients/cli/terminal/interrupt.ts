const INTERRUPTED = 130;

/**
 * Runs `work` with a signal that the first Ctrl-C or SIGTERM aborts, so that it can stop in good order.
 * A second one ends the process at once.
 */
export async function interruptible(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const controller = new AbortController();
  function interrupt(): void {
    if (controller.signal.aborted) process.exit(INTERRUPTED);
    controller.abort();
  }
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  try {
    await work(controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) throw error;
  } finally {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    if (controller.signal.aborted) process.exitCode = INTERRUPTED;
  }
}
