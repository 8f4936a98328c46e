import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";

/** Gives a function that saves a file in a folder that lasts as long as the test file. */
export function scratchFiles() {
  const folder = mkdtempSync(join(tmpdir(), "task-files-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  return (name, content) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  };
}

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

export const tasksOf = (set) => Array.from({ length: set.size }, (_, index) => set.read(index).options.task);
