import { VERDICT_KINDS } from "../../../proto/runs.js";
import type { Client, RecordFilter } from "../../typescript/browser.js";
import { count, figure, share, titled } from "../format.js";
import { Pager } from "../parts/figures.js";
import { Empty, Loaded } from "../parts/states.js";
import { Table } from "../parts/table.js";
import { useQuery } from "../use-query.js";
import { kindName } from "./breakdown.js";

const PAGE = 50;

/** The groups of one training step. */
export function Groups(props: {
  client: Client;
  filter: RecordFilter;
  offset: number;
  setOffset: (offset: number) => void;
  linkTo: (group: string) => string;
}) {
  const { client, filter, offset, setOffset, linkTo } = props;
  const query = useQuery(
    () => client.call("list_groups", { filter, offset, limit: PAGE }),
    [filter, offset],
    true,
  );
  return (
    <Loaded query={query} what="the groups">
      {({ groups, total }) =>
        total === 0 ? (
          <Empty title="This step has no groups">
            A group is the episodes that share the label <code>group</code>.
          </Empty>
        ) : (
          <>
            <Table
              title="Groups"
              heads={["Group", "Level", "Rollouts", "Mean reward", "Spread", "Solved", "Verdicts"]}
            >
              {groups.map((row, index) => (
                <tr key={index}>
                  <th scope="row">
                    <a href={linkTo(row.group)}>{kindName(row) || "Mixed"}</a>{" "}
                    <small class="mono wide">{row.group.slice(-24)}</small>
                  </th>
                  <td class="number">{figure(row.mean_level)}</td>
                  <td class="number">{count(row.episodes)}</td>
                  <td class="number">{figure(row.mean_reward)}</td>
                  <td class="number">
                    {row.lowest_reward === row.highest_reward ? (
                      <span class="badge unfinished">None</span>
                    ) : (
                      `${figure(row.lowest_reward)} to ${figure(row.highest_reward)}`
                    )}
                  </td>
                  <td class="number">{share(row.solve_rate)}</td>
                  <td class="number muted">
                    {VERDICT_KINDS.filter((kind) => row.verdicts[kind])
                      .map((kind) => `${row.verdicts[kind]} ${titled(kind).toLowerCase()}`)
                      .join(", ")}
                  </td>
                </tr>
              ))}
            </Table>
            <Pager
              position={`${count(offset + 1)} to ${count(offset + groups.length)} of ${count(total)}, oldest first`}
              onNewer={offset + PAGE < total ? () => setOffset(offset + PAGE) : undefined}
              onOlder={offset > 0 ? () => setOffset(Math.max(0, offset - PAGE)) : undefined}
            />
          </>
        )
      }
    </Loaded>
  );
}
