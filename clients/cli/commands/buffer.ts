import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { MODES } from "../../../envs/azr/task.js";
import { messageOf } from "../../../envs/core/errors.js";
import type { JsonObject } from "../../../envs/core/json.js";
import { readText } from "../../../envs/tasks/formats/text.js";
import type { BufferVersion, CommitResponse, Refusal, RequestOf } from "../../../proto/calls.js";
import type { Client } from "../../typescript/index.js";
import { formatOf } from "../export/export.js";
import { createWhole } from "../export/whole-file.js";
import { addConnectionOptions, type ConnectionOptions, withClient } from "../options/connection.js";
import { oneOf, whole } from "../options/settings.js";

type Work = (client: Client, args: [string, string], options: ConnectionOptions) => Promise<void>;

const version = whole(0, 2 ** 31 - 1);

export function define(command: Command): void {
  function add(usage: string, description: string, work: Work): Command {
    const sub = addConnectionOptions(command.command(usage).description(description));
    return sub.action(() =>
      withClient(sub.opts(), (client) => work(client, sub.args as [string, string], sub.opts())),
    );
  }

  add("create <name>", "make a buffer; one that exists is left as it is", async (client, [buffer]) => {
    console.log(summary((await client.call("create_buffer", { buffer })).version));
  });
  add("list", "show the latest version of each buffer", async (client) => {
    const { buffers } = await client.call("list_buffers", {});
    console.log(buffers.map(summary).join("\n") || "No buffers.");
  });
  add("stats <name>", "show a buffer's sizes, program shapes and history", stats).option(
    "--at <version>",
    "the latest when absent",
    version,
  );
  add(
    "commit <name> <file>",
    "add tasks, as JSON lines in the form that export writes",
    commit,
  ).requiredOption("--parent <version>", "the version to build on", version);
  add("branch <name> <new-name>", "start a new buffer from a version", branch).option(
    "--at <version>",
    "the latest when absent",
    version,
  );
  add(
    "import <name> <file>",
    "run and add the rows of a task file, such as the paper's or CRUXEval",
    importFile,
  );
  add("export <name> [file]", "write tasks as JSON lines, to a new file or to standard output", exportFile)
    .option("--at <version>", "the latest when absent", version)
    .option("--mode <mode>", `only ${MODES.join(", ")}`, oneOf(...MODES));
}

function summary({ buffer, version, digest, sizes }: BufferVersion): string {
  const counts = MODES.map((mode) => `${sizes[mode] ?? 0} ${mode}`).join(", ");
  return `${buffer} version ${version}: ${counts}; digest ${digest.slice(0, 12)}`;
}

const stats: Work = async (client, [buffer], { at }) => {
  const { version, shapes, history } = await client.call("buffer_stats", { buffer, version: at });
  console.log(`${summary(version)}\nProgram shapes: ${shapes}\n\nversion  added  digest`);
  for (const step of history) {
    console.log(`${String(step.version).padStart(7)}${String(step.added).padStart(7)}  ${step.digest}`);
  }
};

const branch: Work = async (client, [buffer, name], { at }) => {
  const version = at ?? (await client.call("export_buffer", { buffer, limit: 1 })).version.version;
  console.log(summary((await client.call("branch", { buffer, version, name })).version));
};

const commit: Work = async (client, [buffer, file], { parent, encoding }) => {
  const lines = (await readText(file, encoding))
    .split("\n")
    .flatMap((text, i) => (text.trim() ? [{ text, number: i + 1 }] : []));
  const tasks = lines.map(({ text, number }): JsonObject => {
    try {
      return JSON.parse(text.trim());
    } catch (error) {
      throw new Error(`${file}, line ${number} is not JSON (${messageOf(error)}); nothing was committed`);
    }
  });
  const response = await client.call("commit", { buffer, parent_version: parent, tasks });
  report(response, ({ index }) => lines[index]?.number ?? 0);
};

const importFile: Work = async (client, [buffer, file], { encoding }) => {
  const content = await readText(file, encoding);
  // With its parent named, an import that the client sends again is not committed twice.
  const { buffers } = await client.call("list_buffers", {});
  const parent_version = buffers.find((item) => item.buffer === buffer)?.version ?? 0;
  report(await client.call("import_buffer", { buffer, content, parent_version }), ({ index }) => index);
};

function report(
  { version, accepted, duplicates, refused }: CommitResponse,
  lineOf: (refusal: Refusal) => number,
): void {
  const reasons = new Map<string, number>();
  for (const refusal of refused) {
    // A message can hold a program's own text, which must not drive the terminal.
    console.log(`line ${lineOf(refusal)}: ${refusal.reason}: ${refusal.message.replace(/\p{Cc}+/gu, " ")}`);
    reasons.set(refusal.reason, (reasons.get(refusal.reason) ?? 0) + 1);
  }
  const tally = [...reasons].map(([reason, count]) => `${count} ${reason}`).join(", ");
  console.log(
    `Accepted ${accepted} (${duplicates} not new), refused ${refused.length}${tally && ` (${tally})`}.`,
  );
  console.log(summary(version));
  if (accepted === 0 && refused.length > 0) process.exitCode = 1;
}

const exportFile: Work = async (client, [buffer, file], { at, mode }) => {
  formatOf(file, "jsonl");
  const { version, total } = await client.call("export_buffer", { buffer, version: at, mode, limit: 1 });
  const lines = exportedLines(client, { buffer, version: version.version, mode }, total);
  if (file === undefined) return pipeline(lines, process.stdout, { end: false });
  await createWhole(file, (path) => pipeline(lines, createWriteStream(path, { flags: "r+" })));
  console.log(`Wrote ${total} tasks of version ${version.version} to ${file}`);
};

async function* exportedLines(
  client: Client,
  request: RequestOf<"export_buffer">,
  total: number,
): AsyncGenerator<string> {
  for (let offset = 0; offset < total; ) {
    const { tasks } = await client.call("export_buffer", { ...request, offset });
    yield tasks.map((task) => `${JSON.stringify(task)}\n`).join("");
    offset += tasks.length;
  }
}
