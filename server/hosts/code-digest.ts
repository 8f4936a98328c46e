import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import type { Environment } from "../../envs/core/environment.js";
import type { JsonObject } from "../../envs/core/json.js";
import type { Loaded } from "./javascript.js";

const RELATIVE_IMPORT = /\b(?:from|import|require)[\s(]*["'](\.\.?\/[^"']+)["']/g;

/** The operator's loaded code. Its digest is the same wherever the files lie. */
export interface LoadedCode {
  readonly digest: string;
  /** Whether an episode with these resolved options runs any of it. */
  isUsedBy(environment: Environment, options: JsonObject): boolean;
}

export function loadedCode(
  { environments, families, tools }: Loaded,
  digests: readonly string[],
): LoadedCode {
  const [familyNames, toolNames] = [families, tools].map(
    (all) => new Set<unknown>(all.map(({ name }) => name)),
  );
  return {
    digest: hash("sha256", digests.toSorted().join()),
    isUsedBy: (environment, { family, tools: offered }) =>
      environments.includes(environment) ||
      Boolean(familyNames?.has(family)) ||
      (Array.isArray(offered) && offered.some((tool) => toolNames?.has(tool))),
  };
}

/** Of each JavaScript module, and of those that it names by a relative path. */
export async function moduleDigests(paths: readonly string[]): Promise<string[]> {
  const files = new Set(paths.map((path) => resolve(path)));
  const digests: string[] = [];
  for (const file of files) {
    const text = await readFile(file, "utf8");
    digests.push(hash("sha256", text.replaceAll("\r\n", "\n")));
    for (const [, named = ""] of text.matchAll(RELATIVE_IMPORT)) {
      try {
        files.add(createRequire(file).resolve(named));
      } catch {
        // The words may stand in a comment.
      }
    }
  }
  return digests;
}
