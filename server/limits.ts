/** What a server takes on. The limits on one run of code belong to the sandbox. */
export type Limits = {
  readonly frame_bytes: number;
  readonly action_bytes: number;
  readonly json_depth: number;
  readonly open_episodes: number;
  /** Of all open episodes together, estimated from the size of their JSON. */
  readonly episode_bytes: number;
  /** Of the live state of all episodes, such as their interpreters. What does not fit is rebuilt when needed. */
  readonly live_bytes: number;
  readonly lease_seconds: number;
  /** Requests and `Grade` items under way, over all connections. */
  readonly pending_requests: number;
  /** 0 for no cap. */
  readonly record_bytes: number;
};

export const DEFAULT_LIMITS: Limits = {
  frame_bytes: 64 * 2 ** 20,
  action_bytes: 4 * 2 ** 20,
  json_depth: 64,
  open_episodes: 100_000,
  episode_bytes: 2 ** 30,
  live_bytes: 2 * 2 ** 30,
  lease_seconds: 30 * 60,
  pending_requests: 100_000,
  record_bytes: 0,
};
