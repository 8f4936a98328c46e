// A buffer's figures by mode, defined as `zerogym selfplay` defines them.

import type { Client, RecordTotals } from "../../typescript/browser.js";
import { count, mean, percent, titled } from "../format.js";
import { Loaded } from "../parts/states.js";
import { addUp, playedIn } from "../records/trends.js";
import { useQuery } from "../use-query.js";
import { groupsOf, totalsOfSeed, unlabelledSeeding } from "./seeding.js";
import { MODES } from "./tasks.js";

type Figure = "episodes" | "unplayed" | "ended_at_once" | "finished" | "total_reward";

/** What an invalid proposal is paid. */
const INVALID = -1;

export function ModeFigures({ client, buffer }: { client: Client; buffer: string }) {
  const totals = useQuery(
    () =>
      Promise.all([groupsOf(client, { buffer }), groupsOf(client, { buffer, labels: { purpose: "seed" } })]),
    buffer,
    true,
  );
  const unlabelled = useQuery(
    () => unlabelledSeeding(client, buffer),
    buffer,
    ({ all }) => !all,
  );
  return (
    <Loaded query={totals} what="the records">
      {([groups, labelled]) => (
        <Loaded query={unlabelled} what="the records">
          {({ seeds }) => {
            // The store may have dropped its oldest records since they were read.
            const oldest = Math.min(...groups.map((group) => group.started_at));
            const kept = seeds.filter((seed) => seed.started_at >= oldest).map(totalsOfSeed);
            return <ModeTable groups={groups} seeding={[...labelled, ...kept]} />;
          }}
        </Loaded>
      )}
    </Loaded>
  );
}

/** `seeding` is the part of `groups` that filled the buffer before the first iteration. */
function ModeTable({ groups, seeding }: Record<"groups" | "seeding", readonly RecordTotals[]>) {
  if (groups.length === 0) return <p class="muted">No episode on this buffer has been recorded.</p>;
  return (
    <table class="modes">
      <thead>
        <tr>
          <th>Mode</th>
          <th class="number">Valid share</th>
          <th class="number">Solve rate</th>
          <th class="number">Learnability</th>
        </tr>
      </thead>
      <tbody>
        {[...MODES, "all"].map((mode) => {
          const totalsOf = (role: string, among = groups) =>
            addUp(among.filter((group) => group.role === role && [group.mode, "all"].includes(mode)));
          const [proposed, seeds, solved] = [
            totalsOf("propose"),
            totalsOf("propose", seeding),
            totalsOf("solve"),
          ];
          const played = (name: Figure): number => proposed[name] - seeds[name];
          const made = played("episodes") - played("unplayed");
          // An invalid proposal ends its episode at once. A valid one goes on, or is closed without a rating.
          const invalid = played("ended_at_once");
          return (
            <tr key={mode}>
              <th scope="row">{titled(mode)}</th>
              <Share part={made - invalid} whole={made} />
              <Share part={solved.solved} whole={playedIn(solved)} />
              <td class="number">
                {mean(played("total_reward") - INVALID * invalid, played("finished") - invalid)}
              </td>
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
