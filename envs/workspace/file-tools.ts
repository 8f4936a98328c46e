import { posix } from "node:path";
import { z } from "zod";
import type { Tool, ToolResult } from "../tools/tool.js";

const MAX_FILES = 32;
const MAX_TOTAL_CHARS = 65_536;

export type File = { readonly path: string; readonly content: string };

/** One step's view of the files. A write replaces the list and leaves the old one as it is. */
export type Desk = { files: readonly File[] };

const path = z.string().min(1).max(200).describe("The file's name, such as notes.txt");
const failed = (why: string): ToolResult => ({ ok: false, output: `Error: ${why}` });
const names = (desk: Desk): string[] => desk.files.map((file) => file.path).sort();

/** Paths only name entries in memory, so `./a`, `/a` and `a` are one file. */
function normal(given: string): string {
  return posix.normalize(given.trim()).replace(/^\//, "");
}

const readFile: Tool<{ path: string }, Desk> = {
  name: "read_file",
  description: "Gives the text of a file.",
  cost: 0,
  input: z.strictObject({ path }),
  run(input, desk) {
    const file = desk.files.find((candidate) => candidate.path === normal(input.path));
    if (file) return { ok: true, output: file.content };
    return failed(`there is no file ${JSON.stringify(input.path)}. The files are: ${names(desk).join(", ")}`);
  },
};

const writeFile: Tool<{ path: string; content: string }, Desk> = {
  name: "write_file",
  description: "Creates a file, or replaces all of its text.",
  cost: 0,
  input: z.strictObject({ path, content: z.string().describe("The whole text of the file") }),
  run(input, desk) {
    const file = { path: normal(input.path), content: input.content };
    if (/^\.{0,2}(?:\/|$)|\/$|\p{Cc}/u.test(file.path)) {
      return failed(
        `${JSON.stringify(input.path)} is not a file in the workspace; use a name such as summary.md`,
      );
    }
    // Every state is kept, so a file that is written again unchanged is held once.
    const same = desk.files.find(({ path, content }) => path === file.path && content === file.content);
    const files = [...desk.files.filter((other) => other.path !== file.path), same ?? file];
    const size = files.reduce((total, { content }) => total + content.length, 0);
    if (files.length > MAX_FILES || size > MAX_TOTAL_CHARS) {
      return failed(`the workspace holds up to ${MAX_FILES} files and ${MAX_TOTAL_CHARS} characters`);
    }
    desk.files = files;
    return { ok: true, output: `Wrote ${file.content.length} characters to ${file.path}.` };
  },
};

const listFiles: Tool<unknown, Desk> = {
  name: "list_files",
  description: "Lists the files.",
  cost: 0,
  input: z.object({}),
  run: (_input, desk) => ({ ok: true, output: names(desk).join("\n") }),
};

export const FILE_TOOLS: readonly Tool<unknown, Desk>[] = [readFile, writeFile, listFiles];
