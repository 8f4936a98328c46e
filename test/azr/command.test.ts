import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { connect } from "../../clients/typescript/index.js";
import { packagePath } from "../../envs/core/package-root.js";
import { testServer } from "../server.js";
import { jsonLines } from "./gym.js";

const MAIN = packagePath("dist/clients/cli/main.js");
const TASK = { program: "def f(x):\n    return x * 3", input: "2" };
const folder = mkdtempSync(join(tmpdir(), "zerogym-command-"));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

async function buffer(...args: string[]) {
  return (await promisify(execFile)(process.execPath, [MAIN, "buffer", ...args], { cwd: folder })).stdout;
}

test("an acknowledged commit survives kill -9", async () => {
  const data = join(folder, "data");
  const flags = ["--port", "0", "--grpc-port", "0", "--data", data, "--json", "--exit-with-stdin"];
  const server = spawn(process.execPath, [MAIN, "serve", ...flags], { stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(server, "exit");
  const [line] = await Promise.race([once(createInterface(server.stdout), "line"), exited]);
  expect(server.exitCode, "the server stopped before it was healthy").toBeNull();
  const client = connect(JSON.parse(line).grpc);
  const { version } = await client
    .call("create_buffer", { buffer: "kept" })
    .then(() => client.call("commit", { buffer: "kept", parent_version: 0, tasks: [TASK] }))
    .finally(() => server.kill("SIGKILL"));
  await Promise.all([exited, client.close()]);
  const stats = await buffer("stats", "kept", "--data", data);
  expect(stats).toContain("kept version 1: 2 deduction, 2 abduction, 1 induction");
  expect(stats).toContain(version.digest);
});

test("the command imports, exports, branches and commits, and overwrites no file", async () => {
  const server = await testServer({ sandbox: { workers: 1 } });
  const run = (...args: string[]) => buffer(...args, "--server", server.url);
  try {
    writeFileSync(join(folder, "in.jsonl"), jsonLines([TASK, { ...TASK, input: "" }]));
    expect(await run("import", "a", "in.jsonl")).toMatch(
      /line 2: exception: .*\nAccepted 1 .*refused 1 \(1 exception\)/,
    );
    await Promise.all([run("export", "a", "out.jsonl"), run("branch", "a", "b", "--at", "0")]);
    await expect(run("export", "a", "in.jsonl")).rejects.toThrow(/exists/);
    await expect(run("export", "a", "out.jsonl.gz")).rejects.toThrow(/writes no \.gz file/);
    expect(readFileSync(join(folder, "out.jsonl"), "utf8").trim().split("\n")).toHaveLength(5);
    await run("commit", "b", "out.jsonl", "--parent", "0");
    const [a, b] = (await run("list")).split("\n");
    expect(b?.slice(1)).toBe(a?.slice(1));
  } finally {
    await server.close();
  }
});
