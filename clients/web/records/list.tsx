import { useState } from "preact/hooks";
import { bareName } from "../../../envs/core/names.js";
import type { RecordFilter, RecordSummary, RecordTotals } from "../../typescript/browser.js";
import { count, decimal, mean, moment, percent } from "../format.js";
import { Select } from "../parts/fields.js";
import { Figures, Pager, Rating } from "../parts/figures.js";
import { Empty, Loaded } from "../parts/states.js";
import { go, recordLink, viewLink } from "../route.js";
import type { Session } from "../session.js";
import { useQuery } from "../use-query.js";
import { addUp, Trends } from "./trends.js";

const PAGE = 25;
const OUTCOMES = ["excellent", "partial", "failed", "unfinished"] as const;
const ALL = ["", "All"] as const;

export function RecordList({ session, query }: { session: Session; query: Record<string, string> }) {
  const { client, environments } = session;
  const { env, family, buffer } = query;
  const filter: RecordFilter = {
    env,
    family,
    buffer,
    outcome: OUTCOMES.find((name) => name === query.outcome),
  };
  const filtered = Object.values(filter).some(Boolean);
  const totals = useQuery(() => client.call("summarize_records", { filter }), filter, true);
  // The choices are the families that have records, whatever the other filters leave.
  const known = useQuery(() => client.call("summarize_records", { filter: { env }, points: 1 }), filter);
  const groups = [...(known.data?.groups ?? []), ...(totals.data?.groups ?? [])];
  const choices = (names: string[]) => [
    ALL,
    ...[...new Set(names)]
      .filter(Boolean)
      .sort()
      .map((name) => [name, name] as const),
  ];
  const change = (changes: Record<string, string>): void =>
    go(viewLink("episodes", { ...filter, ...changes }));

  return (
    <div class="stack">
      <div class="heading">
        <h1>Episodes</h1>
        <div class="filters">
          <Select
            label="Environment"
            value={env ?? ""}
            choices={choices([
              ...environments.map(({ name }) => name),
              ...groups.map((group) => bareName(group.env)),
            ])}
            onChange={(value) => change({ env: value, family: "", buffer: "" })}
          />
          <Select
            label="Family"
            value={family ?? ""}
            choices={choices(groups.map((group) => group.family))}
            onChange={(value) => change({ family: value })}
          />
          <Select
            label="Outcome"
            value={filter.outcome ?? ""}
            choices={[ALL, ...OUTCOMES]}
            onChange={(outcome) => change({ outcome })}
          />
          {buffer && (
            <Select
              label="Buffer"
              value={buffer}
              choices={[ALL]}
              onChange={(value) => change({ buffer: value })}
            />
          )}
        </div>
      </div>
      <Loaded query={totals} what="the records">
        {({ groups, timeline }) =>
          groups.length === 0 ? (
            <NoRecords filtered={filtered} />
          ) : (
            <>
              <Totals totals={addUp(groups)} />
              <Trends timeline={timeline} />
              <Pages key={JSON.stringify(filter)} session={session} filter={filter} />
            </>
          )
        }
      </Loaded>
    </div>
  );
}

function NoRecords({ filtered }: { filtered: boolean }) {
  return filtered ? (
    <Empty title="No episode matches">
      <a href={viewLink("episodes")}>Clear the filters</a>
    </Empty>
  ) : (
    <Empty title="No episodes yet">
      Each episode that ends on this server appears here. <a href={viewLink("run")}>Run one</a> to begin.
    </Empty>
  );
}

function Totals({ totals }: { totals: RecordTotals }) {
  const { episodes, finished, solved, total_reward } = totals;
  return (
    <div class="card">
      <Figures
        items={[
          ["Episodes", count(episodes)],
          ["Finished", count(finished)],
          ["Solve rate", percent(solved, finished)],
          ["Mean return", mean(total_reward, finished)],
        ]}
      />
    </div>
  );
}

/** The newest page is live. Older ones hold still. */
function Pages({ session, filter }: { session: Session; filter: RecordFilter }) {
  const [cursors, setCursors] = useState<string[]>([]);
  const cursor = cursors.at(-1);
  const page = useQuery(
    () => session.client.call("list_records", { filter, cursor, limit: PAGE }),
    cursor,
    !cursor,
  );
  return (
    <Loaded query={page} what="the list">
      {({ records, next_cursor }) => (
        <div class="card flush">
          <table class="records">
            <thead>
              <tr>
                <th>Started</th>
                <th>Task</th>
                <th class="wide number">Seed</th>
                <th class="wide number">Steps</th>
                <th class="wide number">Score</th>
                <th class="number">Return</th>
                <th>Outcome</th>
              </tr>
            </thead>
            <tbody>
              {records.map(({ summary }) => (
                <Row key={`${summary.started_at} ${summary.episode_id}`} summary={summary} />
              ))}
            </tbody>
          </table>
          <Pager
            position={cursor ? `Page ${cursors.length + 1}` : "Page 1, live"}
            onNewer={cursor ? () => setCursors(cursors.slice(0, -1)) : undefined}
            onOlder={next_cursor && !page.stale ? () => setCursors([...cursors, next_cursor]) : undefined}
          />
        </div>
      )}
    </Loaded>
  );
}

function Row({ summary }: { summary: RecordSummary }) {
  const { family, difficulty, role, mode, buffer, status } = summary;
  return (
    <tr>
      <td class="time">{moment(summary.started_at)}</td>
      <td class="task">
        <a href={recordLink(summary.episode_id)}>{summary.env}</a>{" "}
        <span class="muted">{[family, role, mode, difficulty, buffer].filter(Boolean).join(" · ")}</span>
      </td>
      <td class="wide number muted">{summary.seed}</td>
      <td class="wide number">{summary.steps}</td>
      <td class="wide number">{decimal(summary.score)}</td>
      <td class="number">{decimal(summary.total_reward)}</td>
      <td>
        <Rating score={summary.score} finished={status === "terminated" || status === "truncated"} />
      </td>
    </tr>
  );
}
