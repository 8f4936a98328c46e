import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

const OLLAMA = resolve(".cache/ollama/bin/ollama");
const WEIGHTS = resolve(".cache/weights/SmolLM2-135M-Instruct");

/** Starts the Ollama that install.sh fetched on a free port, with the models `plain` and `tools`. */
export async function startOllama() {
  const home = await mkdtemp(join(tmpdir(), "zerogym-ollama-"));
  const env = { PATH: process.env.PATH, HOME: home, OLLAMA_NO_CLOUD: "1", OLLAMA_HOST: "127.0.0.1:0" };
  const child = spawn(OLLAMA, ["serve"], { env, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  async function close() {
    child.kill();
    await exited;
    await rm(home, { recursive: true, force: true });
  }

  try {
    const host = await new Promise<string>((found, fail) => {
      createInterface(child.stderr).on("line", (line) => {
        const address = /Listening on (127\.0\.0\.1:\d+)/.exec(line)?.[1];
        if (address) found(address);
      });
      exited.then(() => fail(new Error("Ollama stopped before it listened")), fail);
    });
    for (const [name, from] of [
      // Ollama imports only from a real path, and .cache may be a link.
      ["plain", await realpath(WEIGHTS)],
      ["tools", "plain"],
    ]) {
      const body = await readFile(`test/agents/ollama/${name}.Modelfile`, "utf8");
      const file = join(home, "Modelfile");
      await writeFile(file, `FROM ${from}\n${body}`);
      await promisify(execFile)(OLLAMA, ["create", name, "-f", file], { env: { ...env, OLLAMA_HOST: host } });
    }
    return { url: `http://${host}`, close };
  } catch (error) {
    await close();
    throw error;
  }
}
