import type { Command } from "commander";
import type { RecordFilter } from "../../typescript/index.js";
import { addConnectionOptions, type ConnectionOptions } from "./connection.js";
import { labelOption } from "./labels.js";
import { oneOf } from "./settings.js";

/** Adds the flags that choose records by their labels and their task, and those of the connection. */
export function filteredByTask(command: Command): Command {
  return addConnectionOptions(command)
    .addOption(labelOption())
    .option("--env <name>", "only this environment")
    .option("--family <name>", "only this family")
    .option("--buffer <name>", "only episodes on this buffer");
}

/** As `filteredByTask`, and by their outcome too. */
export function filtered(command: Command): Command {
  return filteredByTask(command).option(
    "--outcome <outcome>",
    "only excellent, partial, failed or unfinished",
    oneOf("excellent", "partial", "failed", "unfinished"),
  );
}

export function filterOf({ env, family, buffer, outcome, label }: ConnectionOptions): RecordFilter {
  return { env, family, buffer, outcome, ...(label && { labels: label }) };
}
