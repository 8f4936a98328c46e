import type { ComponentChildren } from "preact";
import { rating } from "../../../envs/core/environment.js";
import { titled } from "../format.js";

export function Rating({ score, finished }: { score: number; finished: boolean }) {
  const word = finished ? rating(score) : "unfinished";
  return <span class={`badge ${word}`}>{titled(word)}</span>;
}

export function Figures({
  items,
}: {
  items: readonly (readonly [name: string, value: ComponentChildren])[];
}) {
  return (
    <dl class="figures">
      {items.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Pager(props: { position: string; onNewer?: () => void; onOlder?: () => void }) {
  // A disabled button would drop the keyboard's focus on the last page.
  return (
    <div class="pager">
      <span class="muted">{props.position}</span>
      <button type="button" aria-disabled={!props.onNewer} onClick={props.onNewer}>
        Newer
      </button>
      <button type="button" aria-disabled={!props.onOlder} onClick={props.onOlder}>
        Older
      </button>
    </div>
  );
}
