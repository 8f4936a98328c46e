import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../envs/core/errors.js";

const LIVE_MS = 2000;

export interface Query<T> {
  /** The last answer. After the key changes it stays, marked `stale`, until the next one arrives. */
  readonly data?: T;
  readonly stale: boolean;
  readonly error?: string;
  retry(): void;
}

/** Runs `load` whenever `key` changes. While `live`, it runs again soon after each answer. */
export function useQuery<T>(
  load: () => Promise<T>,
  key: unknown,
  live: boolean | ((data: T) => boolean) = false,
): Query<T> {
  const [attempt, setAttempt] = useState(0);
  const asked = JSON.stringify([key, attempt]);
  const [state, setState] = useState<{ answered?: string; data?: T; error?: string }>({});

  // `asked` stands for all that `load` reads.
  useEffect(() => {
    let current = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const refresh = async (): Promise<void> => {
      const started = performance.now();
      const answer = await load().then(
        (data) => ({ data }),
        (error: unknown) => ({ error: messageOf(error) }),
      );
      if (!current) return;
      setState({ answered: asked, ...answer });
      // A slow answer is asked for less often, so that an open page takes little from a trainer.
      const again = typeof live === "boolean" ? live : "data" in answer && live(answer.data);
      if (again) later(Math.min(Math.max(LIVE_MS, 10 * (performance.now() - started)), 5 * LIVE_MS));
    };
    const later = (ms: number): void => {
      timer = setTimeout(() => (document.hidden ? later(LIVE_MS) : refresh()), ms);
    };
    void refresh();
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [asked, live === false]);

  const stale = state.answered !== asked;
  return {
    data: state.data,
    stale,
    error: stale ? undefined : state.error,
    retry: () => setAttempt(attempt + 1),
  };
}
