import type { Command } from "commander";
import type { Client } from "../../typescript/index.js";
import { addExportOptions, exportRecords } from "../export/export.js";
import { type ConnectionOptions, withClient } from "../options/connection.js";
import { filtered, filterOf } from "../options/record-filter.js";
import { whole } from "../options/settings.js";
import { formatTable, print, warnOfDropped } from "../terminal/output.js";

export function define(command: Command): void {
  filtered(command.command("list").description("list the newest records"))
    .option("--limit <number>", "how many", whole(1, 1000), 20)
    .action((options: ConnectionOptions) => withClient(options, (client) => list(client, options)));
  addExportOptions(filtered(command.command("export").description("write records to a file, newest first")))
    .argument("[file]", "a new file; standard output when absent")
    .action((file: string | undefined, options: ConnectionOptions) =>
      withClient(options, (client) => exportRecords(client, file, filterOf(options), options)),
    );
}

async function list(client: Client, options: ConnectionOptions): Promise<void> {
  const { records, dropped } = await client.call("list_records", {
    filter: filterOf(options),
    limit: options.limit,
  });
  warnOfDropped(dropped);
  if (records.length === 0) return console.log("No records.");
  const rows = [
    ["episode", "started", "environment", "task", "seed", "status", "steps", "score", "return"],
    ...records.map(({ summary: one }) => [
      one.episode_id,
      new Date(Math.min(one.started_at, 8.64e15)).toISOString().replace(/\.\d+/, ""),
      one.env,
      [one.family, one.role, one.mode].filter(Boolean).join(" "),
      String(one.seed),
      one.status,
      String(one.steps),
      one.score.toFixed(2),
      one.total_reward.toFixed(3),
    ]),
  ];
  print(formatTable(rows, 6));
}
