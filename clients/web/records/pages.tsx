// The list of records. Its place outlives the view, so that Back returns to the same row.

import { useLayoutEffect, useRef } from "preact/hooks";
import type { Client, RecordFilter, ResponseOf } from "../../typescript/browser.js";
import { decimal, moment } from "../format.js";
import { Kept, useKept } from "../kept.js";
import { Pager, Rating } from "../parts/figures.js";
import { Loaded } from "../parts/states.js";
import { recordLink, viewLink } from "../route.js";
import { useQuery } from "../use-query.js";
import { taskNames } from "./task-names.js";

type Page = ResponseOf<"list_records">;

interface Place {
  /** The address of the list, which holds its filters. */
  readonly link: string;
  readonly cursors: readonly string[];
  /** The time that the list was sent back to. */
  readonly until?: number;
  /** The page as it was when it was paused. */
  readonly held?: Page;
  /** The episode whose row was opened. */
  readonly opened?: string;
}

const PAGE = 25;

const place = new Kept<Place>({ link: viewLink("episodes"), cursors: [] });

export const listLink = (): string => place.value.link;

/** A summary names a family, a buffer or a generated program. Any other task is named only in its record, and with labels its family may be a task set. */
async function pageOf(client: Client, filter: RecordFilter, cursor: string | undefined): Promise<Page> {
  const page = await client.call("list_records", { filter, cursor, limit: PAGE });
  const named = page.records.every(
    ({ summary }) =>
      (summary.family && !summary.labels) || summary.buffer || (summary.role && summary.difficulty),
  );
  return named ? page : client.call("list_records", { filter, cursor, limit: PAGE, whole: true });
}

/** The newest page is live until it is paused, or one of its rows has the focus. */
export function Pages({ client, filter, link }: { client: Client; filter: RecordFilter; link: string }) {
  const kept = useKept(place);
  const { cursors, until, held, opened }: Place = kept.link === link ? kept : { link, cursors: [] };
  const moveTo = (next: Omit<Place, "link">): void => place.set({ link, ...next });
  // A cursor with no id stands before every record that started at its time.
  const cursor = cursors.at(-1) ?? (until === undefined ? undefined : `${until + 1000}.`);
  const live = !cursor && !held;
  const query = useQuery(async () => held ?? pageOf(client, filter, cursor), cursor ?? "", live);

  const body = useRef<HTMLTableSectionElement>(null);
  const loaded = query.data !== undefined;
  useLayoutEffect(() => {
    const links = [...(body.current?.querySelectorAll("a") ?? [])];
    if (opened !== undefined) links.find(({ hash }) => hash === recordLink(opened))?.focus();
  }, [loaded]);

  return (
    <Loaded query={query} what="the list">
      {(answer) => {
        const page = held ?? answer;
        const names = taskNames(page.records.map(({ record }) => record));
        const hold = (id?: string): void => moveTo({ cursors, until, held: page, opened: id });
        const jump = (text: string): void =>
          moveTo({ cursors: [], until: Date.parse(text) > 0 ? Date.parse(text) : undefined });
        const state =
          until === undefined ? (cursor ? "" : live ? ", live" : ", paused") : ` from ${moment(until)}`;
        return (
          <div class="card flush">
            <div class="list-tools">
              <label>
                <span class="label">Jump to</span>{" "}
                <input type="datetime-local" step={1} onChange={(event) => jump(event.currentTarget.value)} />
              </label>
              <button type="button" onClick={() => (live ? hold() : moveTo({ cursors: [] }))}>
                {live ? "Pause" : "Go live"}
              </button>
            </div>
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
              <tbody ref={body}>
                {page.records.map((entry, index) => (
                  <Row
                    key={`${entry.summary.started_at} ${entry.summary.episode_id}`}
                    {...entry}
                    name={names[index]}
                    onVisit={hold}
                  />
                ))}
              </tbody>
            </table>
            <Pager
              position={
                page.records.length > 0 ? `Page ${cursors.length + 1}${state}` : "No episode is that old"
              }
              onNewer={
                cursor
                  ? () =>
                      moveTo({ cursors: cursors.slice(0, -1), until: cursors.length > 0 ? until : undefined })
                  : undefined
              }
              onOlder={
                page.next_cursor && !query.stale
                  ? () => moveTo({ cursors: [...cursors, page.next_cursor], until })
                  : undefined
              }
            />
          </div>
        );
      }}
    </Loaded>
  );
}

function Row({
  summary,
  record,
  name,
  onVisit,
}: Page["records"][number] & { name?: string; onVisit: (id: string) => void }) {
  const { episode_id: id, family, difficulty, role, mode, buffer, status, score, steps } = summary;
  const words = [name, !record?.spec?.options.task_set && family, role, mode, difficulty, buffer];
  return (
    <tr>
      <td class="time">{moment(summary.started_at)}</td>
      <td class="task">
        <a href={recordLink(id)} onFocus={() => onVisit(id)} onClick={() => onVisit(id)}>
          {summary.env}
        </a>{" "}
        <span class="muted">{words.filter(Boolean).join(" · ")}</span>
      </td>
      <td class="wide number muted">{summary.seed}</td>
      <td class="wide number">{steps}</td>
      <td class="wide number">{decimal(score)}</td>
      <td class="number">{decimal(summary.total_reward)}</td>
      <td>
        <Rating
          score={score}
          finished={status === "terminated" || status === "truncated"}
          role={role}
          steps={steps}
        />
      </td>
    </tr>
  );
}
