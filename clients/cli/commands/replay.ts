import { createReadStream, existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import type { Command } from "commander";
import { messageOf } from "../../../envs/core/errors.js";
import { encodingFor } from "../../../envs/tasks/formats/encodings.js";
import { decodeStream } from "../../../envs/tasks/formats/text.js";
import { type Client, type Difference, type EpisodeRecord, GymError } from "../../typescript/index.js";
import { addConnectionOptions, type ConnectionOptions, withClient } from "../options/connection.js";
import { print } from "../terminal/output.js";

const AT_ONCE = 64;
const SHOWN_CHARACTERS = 160;

type Entry = { readonly place: string; readonly text: string };
type Report = { readonly confirmed: boolean; readonly lines: readonly string[] };

export function define(command: Command): void {
  addConnectionOptions(command.argument("<source>", "a file of records, one a line, or an episode id"))
    .option("--quiet", "print only the records that are not confirmed")
    .action((source: string, options: ConnectionOptions) =>
      withClient(options, (client) => replayAll(client, source, options)),
    );
}

async function replayAll(
  client: Client,
  source: string,
  { quiet, encoding }: ConnectionOptions,
): Promise<void> {
  const underWay: Promise<Report>[] = [];
  let [total, confirmed] = [0, 0];
  const printNext = async (): Promise<void> => {
    const report = await (underWay.shift() as Promise<Report>);
    total++;
    if (report.confirmed) confirmed++;
    if (!report.confirmed || !quiet) print(report.lines.join("\n"));
  };
  for await (const entry of existsSync(source)
    ? entriesOf(source, encoding)
    : [await stored(client, source)]) {
    if (underWay.push(check(client, entry)) >= AT_ONCE) await printNext();
  }
  while (underWay.length > 0) await printNext();
  if (total === 0) throw new Error(`${source} holds no record`);
  console.log(`${confirmed} of ${total} records confirmed`);
  if (confirmed < total) process.exitCode = 1;
}

async function stored(client: Client, id: string): Promise<Entry> {
  try {
    return { place: "", text: JSON.stringify((await client.call("get_record", { episode_id: id })).record) };
  } catch (error) {
    if (!(error instanceof GymError) || !["NOT_FOUND", "INVALID_REQUEST"].includes(error.code)) throw error;
    throw new Error(`${id} is neither a file nor the id of a stored episode; see "zerogym records list"`);
  }
}

/** Reads a record a line, or one record or a list of them that an editor has indented. */
export async function* entriesOf(path: string, encodings?: readonly string[]): AsyncGenerator<Entry> {
  const source = { name: path, encoding: encodingFor(path, encodings) };
  const input = Readable.from(decodeStream(createReadStream(path), source));
  let number = 0;
  let first = true;
  let document: string[] | undefined;
  for await (const line of createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY })) {
    number++;
    const text = line.trim();
    if (text === "") continue;
    if (first && (text === "{" || text.startsWith("["))) document = [];
    first = false;
    if (document) document.push(text);
    else yield { place: `line ${number}: `, text };
  }
  if (document) yield* documentOf(path, document.join("\n"));
}

function documentOf(path: string, text: string): Entry[] {
  try {
    const records: unknown[] = [JSON.parse(text)].flat();
    return records.map((record, index) => ({ place: `record ${index + 1}: `, text: JSON.stringify(record) }));
  } catch (error) {
    throw new Error(`${path} is not a file of records: ${messageOf(error)}`);
  }
}

async function check(client: Client, { place, text }: Entry): Promise<Report> {
  try {
    const record: EpisodeRecord = JSON.parse(text);
    const found = await client.replay(record);
    const { confirmed, step, differences, spec_differences, wording_differences = [] } = found;
    const name = `${place}${record.spec.env} seed ${record.spec.seed}`;
    const external = record.steps.some((one) => one.external_verdict)
      ? ", external verdicts taken as recorded"
      : "";
    const head = confirmed
      ? `${name}: confirmed, ${record.steps.length} steps, return ${Number(record.return.toFixed(6))}${external}`
      : `${name}: differs at ${step === 0 ? "the reset (step 0)" : `step ${step}`}`;
    const notes = spec_differences.map((one) => ({ ...one, path: `specification: ${one.path}` }));
    const reworded = wording_differences.map(({ path }) => path).join(", ");
    const lines = [head, ...[...differences, ...notes].flatMap(describe)];
    if (reworded)
      lines.push(`  worded otherwise than at revision ${record.spec.grader_revision}: ${reworded}`);
    return { confirmed, lines };
  } catch (error) {
    return { confirmed: false, lines: [`${place}cannot be replayed: ${messageOf(error)}`] };
  }
}

/** Shows both values from a little before the place where they part. */
function describe({ path, expected, actual }: Difference): string[] {
  const [recorded, replayed] = [JSON.stringify(expected), JSON.stringify(actual)];
  let same = 0;
  while (same < recorded.length && recorded[same] === replayed[same]) same++;
  const from = Math.max(0, same - SHOWN_CHARACTERS / 4);
  const to = from + SHOWN_CHARACTERS;
  const excerpt = (text: string): string =>
    `${from > 0 ? "…" : ""}${text.slice(from, to)}${text.length > to ? "…" : ""}`;
  return [`  ${path}`, `    recorded  ${excerpt(recorded)}`, `    replayed  ${excerpt(replayed)}`];
}
