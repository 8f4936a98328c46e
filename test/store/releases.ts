// What the releases stored. fixtures/README.md describes the files.

import { cpSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { packagePath } from "../../envs/core/package-root.js";
import { scratchFolder } from "../scratch.js";

export const RELEASES = ["4ccec63", "e6a6c17"];

export const fixturePath = (release: string, file = "") =>
  packagePath(`test/store/fixtures/${release}/${file}`);

export function fixtureText(release: string, file: string) {
  const bytes = readFileSync(fixturePath(release, file));
  return String(file.endsWith(".gz") ? gunzipSync(bytes) : bytes);
}

/** The release's own export, newest first. */
export function exportedBy(release: string, file = "records.jsonl") {
  return fixtureText(release, file)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export function dataFolderOf(release: string) {
  const data = scratchFolder();
  cpSync(fixturePath(release), data, { recursive: true });
  return data;
}
