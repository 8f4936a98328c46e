import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { onTestFinished } from "vitest";

function start(args, env) {
  const child = spawn(process.execPath, [resolve("dist/clients/cli/main.js"), ...args], {
    env: { ...process.env, ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].on("data", (text) => {
      output[name] += text;
    });
  }
  onTestFinished(() => void child.kill("SIGKILL"));
  return { child, ended: once(child, "close").then(([code]) => ({ code, ...output })) };
}

/** Runs the built command line to its end. */
export function zerogym(args, env = {}) {
  return start(args, env).ended;
}

/** Starts `zerogym serve` on free ports and waits until it is healthy. */
export async function serve(args, env = {}) {
  const { child, ended } = start(["serve", "--port", "0", "--grpc-port", "0", "--json", ...args], env);
  const [line] = await Promise.race([
    once(child.stdout, "data"),
    ended.then(({ stderr }) => Promise.reject(new Error(stderr))),
  ]);
  return { ...JSON.parse(line), child, ended };
}
