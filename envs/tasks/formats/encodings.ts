import { resolve, sep } from "node:path";
import { TextDecoder } from "node:util";
import { GymError } from "../../core/errors.js";

/**
 * The encoding that the user named for a file, if any. Each choice is `NAME`, for every file, or `PATH=NAME`,
 * for one file or folder. The longest path that holds the file wins.
 */
export function encodingFor(file: string, choices: string | readonly string[] = []): string | undefined {
  const inside = (path: string): string => resolve(path) + sep;
  return [choices]
    .flat()
    .map((choice) => {
      const at = choice.lastIndexOf("=");
      return { scope: at < 0 ? "" : inside(choice.slice(0, at)), name: knownEncoding(choice.slice(at + 1)) };
    })
    .filter(({ scope }) => inside(file).startsWith(scope))
    .sort((a, b) => a.scope.length - b.scope.length)
    .at(-1)?.name;
}

/** The standard name of an encoding, or an error that lists some. */
export function knownEncoding(label: string): string {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    const examples = "utf-8, utf-16le, windows-1252, windows-1251, gbk, big5, shift_jis or euc-kr";
    throw new GymError("INVALID_OPTIONS", `"${label}" is not a known encoding; use one such as ${examples}`);
  }
}
