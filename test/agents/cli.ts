import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { onTestFinished } from "vitest";

const MAIN = resolve("dist/clients/cli/main.js");

/** An empty folder that goes when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "zerogym-agents-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Starts the built command line in `cwd`, with none of this shell's addresses and keys. */
export function startCli(cwd: string, words: string) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(ZEROGYM|OLLAMA|OPENAI|ANTHROPIC)_/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), XDG_DATA_HOME: cwd };
  const child = spawn(process.execPath, [MAIN, ...words.split(" ")], { cwd, env });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of Object.keys(output)) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  return { child, ended: once(child, "close").then(([code]) => ({ ...output, code })) };
}

export const cli = (cwd: string, words: string) => startCli(cwd, words).ended;

export const readLines = (file: string) =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
