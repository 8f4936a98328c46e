// A process that holds a sandbox and serves it over JSON lines, so that tests can run it as another user,
// on a kernel that seems to lack a feature, or to be killed.
import { createInterface } from "node:readline";
import { startSandbox } from "../../envs/sandbox/start.js";

const starting = startSandbox(JSON.parse(process.argv[2] as string));
starting.catch(() => {});

createInterface(process.stdin).on("line", async (line) => {
  const { id, method, job } = JSON.parse(line);
  const reply = await starting
    .then((sandbox) => (method === "info" ? sandbox.info : sandbox[method as "call"](job)))
    .then(
      (result) => ({ result }),
      (error) => ({ error: error.message }),
    );
  console.log(JSON.stringify({ id, ...reply }));
});
process.stdin.on("end", () => process.exit(0));
