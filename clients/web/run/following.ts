import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** Keeps the returned element in sight as steps arrive, until the reader scrolls up. A failure always shows. */
export function useFollowing(
  running: boolean,
  steps: number,
  error?: string,
): RefObject<HTMLDivElement | null> {
  const foot = useRef<HTMLDivElement>(null);
  const reached = useRef(0);
  useLayoutEffect(() => {
    if (steps === 0) reached.current = 0;
    const scrolledUp = scrollY < reached.current - 40;
    if (error === undefined && (!running || steps === 0 || scrolledUp)) return;
    foot.current?.scrollIntoView({ block: "nearest" });
    reached.current = scrollY;
  }, [running, steps, error]);
  return foot;
}
