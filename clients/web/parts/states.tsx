import type { ComponentChildren } from "preact";
import { droppedText } from "../../../proto/store.js";
import type { Query } from "../use-query.js";

export function Loading({ what }: { what: string }) {
  return <Busy>Loading {what}…</Busy>;
}

export function Busy({ children }: { children: ComponentChildren }) {
  return (
    <p class="busy" role="status">
      {children}
    </p>
  );
}

export function Empty({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <div class="muted">{children}</div>
    </div>
  );
}

export function Failure({ message, onRetry }: { message: string; onRetry?: () => void }) {
  return (
    <div class="notice failed" role="alert">
      <p>{message}</p>
      {onRetry && (
        <button type="button" onClick={onRetry}>
          Try again
        </button>
      )}
    </div>
  );
}

/** Shows a query's error, its wait or its data. */
export function Loaded<T>(props: {
  query: Query<T>;
  what: string;
  children: (data: T) => ComponentChildren;
}) {
  const { data, error, stale, retry } = props.query;
  if (error !== undefined)
    return <Failure message={`Could not load ${props.what}: ${error}`} onRetry={retry} />;
  if (data === undefined) return <Loading what={props.what} />;
  return (
    <div class="stack" aria-busy={stale}>
      {props.children(data)}
    </div>
  );
}

/** Says that records are missing, if any are. */
export function Dropped({ count = 0, children }: { count?: number; children?: ComponentChildren }) {
  return count > 0 ? (
    <p class="notice partial" role="status">
      {droppedText(count)} {children}
    </p>
  ) : null;
}
