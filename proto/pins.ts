/**
 * Digests of what a server has loaded: `code`, `documents`, and `task_set:NAME` for each set. A caller that sends
 * back those that it first saw gets the same rows and code, or `SPEC_MISMATCH`.
 */
export type Pins = Readonly<Record<string, string>>;
