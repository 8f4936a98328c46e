#!/usr/bin/env node
import { Command } from "commander";
import { messageOf } from "../../envs/core/errors.js";
import { RELEASE } from "../../envs/core/package-root.js";

type Load = () => Promise<{ define(command: Command): void }>;

/** Only the command that is asked for is loaded, which keeps the start quick. */
const COMMANDS: readonly (readonly [name: string, summary: string, load: Load])[] = [
  ["serve", "serve the environments and the web page", () => import("./commands/serve.js")],
  ["run", "play one episode and print each step", () => import("./commands/run.js")],
  ["replay", "play records again and check them", () => import("./commands/replay.js")],
  ["regrade", "play stored completions under other rules", () => import("./commands/regrade.js")],
  ["records", "list and export records", () => import("./commands/records.js")],
  ["runs", "list, show and compare training runs", () => import("./commands/runs.js")],
  ["bench", "benchmark a model or the baselines", () => import("./commands/bench.js")],
  ["selfplay", "run Absolute Zero self-play", () => import("./commands/selfplay.js")],
  ["improve", "let an agent improve its own instructions", () => import("./commands/improve.js")],
  ["buffer", "manage the task buffers of self-play", () => import("./commands/buffer.js")],
  ["new", "write a Python environment and its test", () => import("./commands/new.js")],
  ["check", "test Python environments and families for determinism", () => import("./commands/check.js")],
  ["audit", "check a task set before training on it", () => import("./commands/audit.js")],
  ["doctor", "try the sandbox, the server and the model", () => import("./commands/doctor.js")],
];

// A reader such as `head` may leave early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

try {
  const program = new Command("zerogym")
    .description("A Gym-style environment server for language-model agents")
    .version(RELEASE)
    .enablePositionalOptions();
  const [first, second] = process.argv.slice(2);
  for (const [name, summary, load] of COMMANDS) {
    const command = program.command(name).description(summary);
    if (name === (first === "help" ? second : first)) (await load()).define(command);
  }
  await program.parseAsync();
} catch (error) {
  process.stderr.write(`zerogym: ${messageOf(error)}\n`);
  process.exitCode = 1;
}
