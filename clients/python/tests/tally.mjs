// An environment for the client's tests: each step adds a number, and takes as long as it is told to.
// What it shows depends on TALLY_STEP_NOISE too, so that a server can fail to rebuild its episodes.
import { setTimeout as sleep } from "node:timers/promises";

// A step that names a meeting waits for a second one that names it.
const meetings = new Map();
function meet(name) {
  meetings.get(name)?.();
  if (!meetings.delete(name)) return new Promise((resolve) => meetings.set(name, resolve));
}

export default ({ z }) => ({
  name: "tally",
  version: 1,
  schemas: {
    options: z.strictObject({}),
    action: z.strictObject({
      add: z.number(),
      wait_ms: z.number().default(0),
      meeting: z.string().optional(),
    }),
    observation: z.object({ prompt: z.string() }),
  },
  reset: () => ({ state: 0, observation: { prompt: "total 0" } }),
  async step(total, { add = 0, wait_ms, meeting }) {
    if (meeting) await meet(meeting);
    if (wait_ms) await sleep(wait_ms);
    return {
      state: total + add,
      observation: { prompt: `total ${total + add}${process.env.TALLY_STEP_NOISE ?? ""}` },
      rewardParts: { sum: add },
      score: 0,
      terminated: false,
    };
  },
});
