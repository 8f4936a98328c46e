import type { BufferVersion, RecordFilter, RecordTotals } from "../../typescript/browser.js";
import { count, mean, percent, titled } from "../format.js";
import { Command, commandLine } from "../parts/command.js";
import { Select } from "../parts/fields.js";
import { Figures } from "../parts/figures.js";
import { Plot } from "../parts/plot.js";
import { Empty, Loaded } from "../parts/states.js";
import { addUp } from "../records/trends.js";
import { go, viewLink } from "../route.js";
import type { Session } from "../session.js";
import { useQuery } from "../use-query.js";
import { BufferTasks, MODES } from "./tasks.js";

export function SelfPlayView({ session, query }: { session: Session; query: Record<string, string> }) {
  const listed = useQuery(() => session.client.call("list_buffers", {}), "buffers", true);
  const names = listed.data?.buffers.map(({ buffer }) => buffer) ?? [];
  const name = query.buffer ?? names[0] ?? "";
  return (
    <div class="stack">
      <div class="heading">
        <h1>Self-play</h1>
        {names.length > 0 && (
          <div class="filters">
            <Select
              label="Buffer"
              value={name}
              choices={names.map((buffer) => [buffer, buffer] as const)}
              onChange={(buffer) => go(viewLink("selfplay", { buffer }))}
            />
          </div>
        )}
      </div>
      <Loaded query={listed} what="the buffers">
        {({ buffers }) => {
          const latest = buffers.find(({ buffer }) => buffer === name);
          if (latest) return <BufferView key={name} session={session} latest={latest} />;
          return (
            <Empty title={name ? `There is no buffer named ${name}` : "No buffers yet"}>
              <p>
                Self-play fills a buffer with the tasks that a model proposes. This starts a short run with no
                model:
              </p>
              <Command text={`${commandLine("selfplay")} --iterations 3 --tasks 2`} />
            </Empty>
          );
        }}
      </Loaded>
    </div>
  );
}

function BufferView({ session, latest }: { session: Session; latest: BufferVersion }) {
  const { buffer, version } = latest;
  const stats = useQuery(() => session.client.call("buffer_stats", { buffer, version }), version);
  const groupsOf = async (filter: RecordFilter) =>
    (await session.client.call("summarize_records", { filter, points: 1 })).groups;
  const totals = useQuery(
    () => Promise.all([groupsOf({ buffer }), groupsOf({ buffer, labels: { purpose: "seed" } })]),
    buffer,
    true,
  );
  return (
    <Loaded query={stats} what="the buffer">
      {({ shapes, history }) => (
        <>
          <div class="card">
            <Figures
              items={[
                ["Version", count(version)],
                ["Tasks", count(Object.values(latest.sizes).reduce((sum, size) => sum + size, 0))],
                ["Program shapes", count(shapes)],
                [
                  "Digest",
                  <span key="digest" class="mono" title={latest.digest}>
                    {latest.digest.slice(0, 8)}
                  </span>,
                ],
              ]}
            />
          </div>
          <div class="pair">
            <Plot
              title="Growth over versions"
              across="Version"
              ticks={history.map((step) => String(step.version))}
              series={MODES.map((mode) => ({
                name: titled(mode),
                values: history.map(({ sizes }) => sizes[mode] ?? 0),
              }))}
              format={count}
              scale="count"
            />
            <section class="card">
              <h2>By mode, from the records kept</h2>
              <Loaded query={totals} what="the records">
                {([groups, seeding]) => <ModeTable groups={groups} seeding={seeding} />}
              </Loaded>
              <a href={viewLink("episodes", { buffer })}>This buffer's episodes</a>
            </section>
          </div>
          <BufferTasks session={session} latest={latest} />
        </>
      )}
    </Loaded>
  );
}

/** `seeding` is the part of `groups` that filled the buffer before the first iteration. */
function ModeTable({ groups, seeding }: Record<"groups" | "seeding", readonly RecordTotals[]>) {
  if (groups.length === 0) return <p class="muted">No episode on this buffer has been recorded.</p>;
  const totalsOf = (role: string, mode: string, among = groups) =>
    addUp(among.filter((group) => group.role === role && group.mode === mode));
  return (
    <table class="modes">
      <thead>
        <tr>
          <th>Mode</th>
          <th class="number">Valid share</th>
          <th class="number">Solve rate</th>
          <th class="number wide">Proposer's return</th>
        </tr>
      </thead>
      <tbody>
        {MODES.map((mode) => {
          const [proposed, solved] = [totalsOf("propose", mode), totalsOf("solve", mode)];
          const seeds = totalsOf("propose", mode, seeding);
          const played = (
            name: "episodes" | "unplayed" | "ended_at_once" | "finished" | "total_reward",
          ): number => proposed[name] - seeds[name];
          const made = played("episodes") - played("unplayed");
          // An invalid proposal ends its episode at once. A valid one goes on, or is closed without a rating.
          return (
            <tr key={mode}>
              <th scope="row">{titled(mode)}</th>
              <Share part={made - played("ended_at_once")} whole={made} />
              <Share part={solved.solved} whole={solved.finished} />
              <td class="number wide">{mean(played("total_reward"), played("finished"))}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

function Share({ part, whole }: { part: number; whole: number }) {
  return (
    <td class="number">
      {percent(part, whole)} {whole > 0 && <small>of {count(whole)}</small>}
    </td>
  );
}
