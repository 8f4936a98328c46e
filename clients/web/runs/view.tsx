// A run is the episodes that share the label `run`. The address says how far into it the reader has gone.

import { useLayoutEffect, useMemo } from "preact/hooks";
import type { RecordFilter } from "../../typescript/browser.js";
import { count, figure, share } from "../format.js";
import { Select } from "../parts/fields.js";
import { Figures } from "../parts/figures.js";
import { Empty, Loaded } from "../parts/states.js";
import { go, route, viewLink } from "../route.js";
import type { Session } from "../session.js";
import { useQuery } from "../use-query.js";
import { Breakdown, Comparison } from "./breakdown.js";
import { Curves } from "./curves.js";
import { Groups } from "./groups.js";
import { Rollouts } from "./rollouts.js";

type Query = Readonly<Record<string, string | undefined>>;

export function RunsView({ session, query }: { session: Session; query: Query }) {
  const { run, against, family, step, group, skip } = query;
  if (!run || !(step || group)) return <Overview session={session} query={query} />;
  const filter: RecordFilter = {
    family: group ? undefined : family,
    labels: { run, ...(step && { step }), ...(group && { group }) },
  };
  const up = group && step ? { run, against, family, step, skip } : { run, against, family };
  return (
    <div class="stack">
      <div>
        <a href={viewLink("runs", up)}>← {up.step ? `Step ${step}` : `Run ${run}`}</a>
        <h1>{[run, step && `step ${step}`, group && `group ${group}`].filter(Boolean).join(" · ")}</h1>
      </div>
      {group ? (
        <Rollouts client={session.client} filter={filter} />
      ) : (
        <Groups
          client={session.client}
          filter={filter}
          offset={Number(/^\d{1,9}$/.exec(skip ?? "") ?? 0)}
          setOffset={(offset) =>
            location.replace(viewLink("runs", { ...query, skip: offset ? String(offset) : "" }))
          }
          linkTo={(name) => viewLink("runs", { ...query, group: name })}
        />
      )}
    </div>
  );
}

function Overview({ session, query }: { session: Session; query: Query }) {
  const listed = useQuery(() => session.client.call("list_runs", {}), "runs", true);
  const names = listed.data?.runs.map((info) => info.run) ?? [];
  const run = query.run ?? names[0];
  if (run !== undefined) return <OneRun session={session} names={names} query={{ ...query, run }} />;
  return (
    <div class="stack">
      <h1>Runs</h1>
      <Loaded query={listed} what="the runs">
        {() => (
          <Empty title="No runs yet">
            Label a trainer's episodes, and its curves appear here. In Python:{" "}
            <code>env.with_labels(run="first", step=7)</code>
          </Empty>
        )}
      </Loaded>
    </div>
  );
}

function OneRun(props: { session: Session; names: readonly string[]; query: Query & { run: string } }) {
  const { client } = props.session;
  const { run, against, family } = props.query;
  const change = (changes: Query): void => go(viewLink("runs", { ...props.query, ...changes }));
  // The address is pinned, so that a newer run does not take this one's place.
  useLayoutEffect(() => {
    if (!route.value.query.run) location.replace(viewLink("runs", props.query));
  });
  const filterOf = (name: string): RecordFilter => ({ family, labels: { run: name } });
  const summaries = useQuery(
    () =>
      Promise.all(
        (against ? [run, against] : [run]).map(async (name, place) => ({
          name,
          ...(await client.call("summarize_run", { filter: filterOf(name), families_by_step: place === 0 })),
        })),
      ),
    [run, against, family],
    true,
  );
  const [first] = summaries.data ?? [];
  // Once a family is chosen the summary names no other.
  const families = useMemo(() => new Set<string>(), [run]);
  if (first?.name === run) for (const row of first.families) families.add(row.family);
  const named = (names: readonly string[]) =>
    [...new Set(names)].filter(Boolean).map((name) => [name, name] as const);

  return (
    <div class="stack">
      <div class="heading">
        <h1>Runs</h1>
        <div class="filters">
          <Select
            label="Run"
            value={run}
            choices={named(props.names)}
            onChange={(name) => change({ run: name, against: name === against ? "" : against })}
          />
          <Select
            label="Compare with"
            value={against ?? ""}
            choices={[["", "None"], ...named(props.names.filter((name) => name !== run))]}
            onChange={(name) => change({ against: name })}
          />
          <Select
            label="Family"
            value={family ?? ""}
            choices={[["", "All"], ...named([...families].sort())]}
            onChange={(name) => change({ family: name })}
          />
          <Select
            label="Groups of step"
            value=""
            choices={[["", "Choose"], ...named(first?.steps.map((row) => row.step).reverse() ?? [])]}
            onChange={(step) => change({ step })}
          />
        </div>
      </div>
      <Loaded query={summaries} what="the run">
        {(runs) =>
          !first?.total.episodes ? (
            <Empty title="No episode matches">
              <a href={viewLink("runs")}>Show the latest run</a>
            </Empty>
          ) : (
            <>
              <div class="card">
                <Figures
                  items={[
                    ["Episodes", count(first.total.episodes)],
                    ["Training steps", count(first.steps.filter(({ step }) => step).length)],
                    ["Mean reward", figure(first.total.mean_reward)],
                    ["Solve rate", share(first.total.solve_rate)],
                  ]}
                />
              </div>
              <Curves
                runs={runs}
                onPick={(step, name) => change(name === run ? { step } : { step, run: name, against: run })}
              />
              <Breakdown summary={first} />
              {against && <Comparison client={client} names={[run, against]} filterOf={filterOf} />}
            </>
          )
        }
      </Loaded>
    </div>
  );
}
