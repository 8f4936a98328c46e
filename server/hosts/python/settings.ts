/** How loaded Python runs. A host is a process that runs it, and holds the objects of its episodes. */
export interface HostSettings {
  /** The interpreter. `ZEROGYM_HOST_PYTHON`, or else `python3` on the PATH, by default. */
  readonly python?: string;
  /** The most hosts at once. One for each core, and at least 4, by default. */
  readonly processes?: number;
  /** How long one call may take. 30 by default. */
  readonly seconds?: number;
}
