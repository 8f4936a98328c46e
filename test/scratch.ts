import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** An empty folder that goes when the running test ends. A concurrent test passes its own hook. */
export function scratchFolder(onFinished = onTestFinished): string {
  const folder = mkdtempSync(join(tmpdir(), "zerogym-test-"));
  onFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
