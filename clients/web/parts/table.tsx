import type { ComponentChildren } from "preact";

/** A name in the first column, and numbers in the others. It scrolls sideways on a phone. */
export function Table(props: { title: string; heads: readonly string[]; children: ComponentChildren }) {
  return (
    <section class="card flush table" aria-label={props.title}>
      <h2>{props.title}</h2>
      <div>
        <table>
          <thead>
            <tr>
              {props.heads.map((head, column) => (
                <th key={head} class={column > 0 ? "number" : undefined}>
                  {head}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>{props.children}</tbody>
        </table>
      </div>
    </section>
  );
}
