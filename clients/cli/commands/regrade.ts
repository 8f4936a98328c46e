import { type Command, InvalidArgumentError } from "commander";
import { isJsonObject, type JsonObject } from "../../../envs/core/json.js";
import type { Client } from "../../typescript/index.js";
import { type RegradeFinding, type RegradeSummary, regrade } from "../../typescript/regrade.js";
import { recordsIn } from "../export/reading.js";
import { addOption } from "../options/agent.js";
import { type ConnectionOptions, withClient } from "../options/connection.js";
import { filtered, filterOf } from "../options/record-filter.js";
import { formatTable, print } from "../terminal/output.js";

export function define(command: Command): void {
  filtered(command.argument("[file]", "exported records; the stored ones when absent"))
    .option("--to <name>", "play them in this version (default: their own, or the newest if that is gone)")
    .option("-o, --option <name=value>", "a reset option to change; repeatable", addOption, {})
    .option("--grader <grader>", "a grader's type, or the grader as JSON", readGrader)
    .option("--quiet", "print only the summary")
    .option("--json", "print a line of JSON for each finding, then one for the summary")
    .action((file: string | undefined, options: ConnectionOptions) =>
      withClient(options, (client) => run(client, file, options)),
    );
}

function readGrader(text: string): JsonObject {
  if (/^\w+$/.test(text)) return { type: text };
  try {
    const grader: unknown = JSON.parse(text);
    if (isJsonObject(grader)) return grader;
  } catch {}
  throw new InvalidArgumentError(
    `Write a type such as math, or JSON such as '{"type":"math","form":"any"}'.`,
  );
}

async function run(client: Client, file: string | undefined, options: ConnectionOptions): Promise<void> {
  const filter = filterOf(options);
  if (file !== undefined && Object.values(filter).some(Boolean)) {
    throw new Error("filters pick among stored records; leave out the file, or filter when you export it");
  }
  const records = file === undefined ? client.records(filter) : recordsIn(file, options.encoding);
  let firstReason: string | undefined;
  const summary = await regrade(client, records, {
    env: options.to,
    options: options.option,
    grader: options.grader,
    onFinding(finding) {
      if (finding.kind === "skipped") firstReason ??= finding.reason;
      if (options.quiet) return;
      if (options.json) console.log(JSON.stringify(finding));
      else print(describe(finding));
    },
  });
  if (summary.records === 0) {
    throw new Error(file ? `${file} holds no record with a step` : "no stored record with a step matches");
  }
  if (options.json) console.log(JSON.stringify({ kind: "summary", ...summary }));
  else if (summary.regraded > 0) print(summaryText(summary));
  if (summary.regraded === 0) throw new Error(`no record could be regraded; for the first, ${firstReason}`);
}

const figure = (value: number): string => String(Number(value.toFixed(4)));

function describe(finding: RegradeFinding): string {
  const name = `${finding.episode_id} (${finding.env} seed ${finding.seed})`;
  if (finding.kind === "skipped") return `${name}: skipped: ${finding.reason}`;
  const { kind, before, after, unfinished } = finding;
  const notes = [
    `${figure(before.reward)} -> ${figure(after.reward)}`,
    kind !== "changed" && kind.replace("_", " "),
    after.steps < before.steps && `now ends at step ${after.steps} of ${before.steps}`,
    unfinished && "now unfinished",
  ];
  const reason = isJsonObject(after.verdict) && after.verdict.reason;
  return `${name}: ${notes.filter(Boolean).join(", ")}${reason ? `\n  ${reason}` : ""}`;
}

function summaryText(summary: RegradeSummary): string {
  const rows = [
    ["Regraded", `${summary.regraded} of ${summary.records}`],
    ["Changed", summary.changed],
    ["Wrongly paid", summary.wrongly_paid],
    ["Wrongly refused", summary.wrongly_refused],
    ["Now end earlier", summary.ended_earlier],
    ["Now unfinished", summary.unfinished],
    ["Groups whose advantages change", `${summary.groups_changed} of ${summary.groups}`],
    ["Mean reward", `${figure(summary.mean_reward_before)} -> ${figure(summary.mean_reward_after)}`],
  ];
  return formatTable(
    rows.map((row) => row.map(String)),
    1,
  );
}
