import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);
const root = dirname(require.resolve("zerogym/package.json"));

/** The version of the npm package. */
export const RELEASE = (require("zerogym/package.json") as { version: string }).version;

/** Finds a file that ships with the package, from the sources and from the build alike. */
export function packagePath(relative: string): string {
  return join(root, relative);
}
