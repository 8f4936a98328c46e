import { useEffect, useLayoutEffect, useRef } from "preact/hooks";

/**
 * Keeps `foot` in sight as an episode grows, unless the reader has scrolled up from it. A failure always shows.
 * `follow` is for growth that is not a step.
 */
export function useFollowing(running: boolean, steps: number, error?: string) {
  const foot = useRef<HTMLDivElement>(null);
  const away = useRef(false);
  const lastY = useRef(0);

  // A page that shrinks scrolls up too, but then the foot stays in sight.
  const look = (): void => {
    const inSight = (foot.current?.getBoundingClientRect().top ?? 0) <= innerHeight + 2;
    if (inSight) away.current = false;
    else if (scrollY < lastY.current) away.current = true;
    lastY.current = scrollY;
  };
  const show = (): void => {
    foot.current?.scrollIntoView({ block: "nearest" });
    lastY.current = scrollY;
  };
  const follow = (): void => {
    look();
    if (!away.current) show();
  };

  useEffect(() => {
    addEventListener("scroll", look);
    return () => removeEventListener("scroll", look);
  }, []);
  useLayoutEffect(() => {
    if (steps === 0) away.current = false;
    if (error !== undefined) show();
    else if (running && steps > 0) follow();
  }, [running, steps, error]);
  return { foot, follow };
}
