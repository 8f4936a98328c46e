// The installed packages that code can import with no flag. No other package becomes readable with them.

import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** Each library, with the modules that it cannot do without and those that some of its releases need. */
const LIBRARIES: Readonly<Record<string, { needs: readonly string[]; uses?: readonly string[] }>> = {
  numpy: { needs: [] },
  sympy: { needs: ["mpmath"] },
  scipy: { needs: ["numpy"] },
  mpmath: { needs: [] },
  pandas: { needs: ["numpy", "dateutil"], uses: ["six", "pytz", "tzdata"] },
  networkx: { needs: [] },
};

/** A process that holds more is slower to start and to fork, so a parent loads the least of these that will do. */
const LOADED_TOGETHER: readonly (readonly string[])[] = [
  [],
  ["numpy", "sympy", "mpmath"],
  Object.keys(LIBRARIES),
];

const NAMED = new RegExp(`\\b(?:${Object.keys(LIBRARIES).join("|")})\\b`, "g");

const PROBE = `import sys
del sys.path[0]
import importlib.util
for name in sys.argv[1:]:
    spec = importlib.util.find_spec(name)
    if spec and spec.origin: print("\\nfound", name, spec.origin)`;

/** The file of each top-level module. */
export type Origins = Readonly<Record<string, string>>;

/** Finds where the libraries are installed, and imports none. */
export async function findLibraries(python: string): Promise<Origins> {
  const modules = Object.keys(LIBRARIES).flatMap(modulesOf);
  const { stdout } = await promisify(execFile)(python, [
    "-E",
    "-X",
    "utf8",
    "-c",
    PROBE,
    ...new Set(modules),
  ]);
  return Object.fromEntries(
    [...stdout.matchAll(/^found (\w+) (.+)$/gm)].map(([, name, origin]) => [name, origin]),
  );
}

export function installedLibraries(origins: Origins): string[] {
  return Object.entries(LIBRARIES)
    .filter(([name, { needs }]) => [name, ...needs].every((module) => module in origins))
    .map(([name]) => name);
}

/** The modules that must be readable for these libraries. */
export function originsOf(libraries: readonly string[], origins: Origins): Origins {
  const modules = libraries.flatMap(modulesOf);
  return Object.fromEntries(Object.entries(origins).filter(([name]) => modules.includes(name)));
}

/** Those of `libraries` that some code names. */
export function namedIn(code: string, libraries: readonly string[]): string[] {
  return libraries.length === 0
    ? []
    : [...new Set(code.match(NAMED))].filter((name) => libraries.includes(name));
}

/** Those of `libraries` that a fork parent loads for code that names some. */
export function loadedFor(named: readonly string[], libraries: readonly string[]): string[] {
  const group = LOADED_TOGETHER.find((names) => named.every((name) => names.includes(name))) ?? [];
  return group.filter((name) => libraries.includes(name));
}

function modulesOf(name: string): string[] {
  const { needs = [], uses = [] } = LIBRARIES[name] ?? {};
  return [name, ...needs, ...uses];
}
