import { digest } from "../../envs/core/digest.js";
import { GymError } from "../../envs/core/errors.js";
import type { TaskSets } from "../../envs/tasks/task-set.js";
import type { Document } from "../../envs/tools/search/documents.js";
import type { Pins } from "../../proto/pins.js";
import type { Spec } from "../../proto/record.js";

const FIX =
  "serve the files as they were, or take them as they are with a new handle or dataset (in JavaScript, a new client)";

export function pinsOf(taskSets: TaskSets, documents: readonly Document[], code: string | undefined): Pins {
  return {
    ...Object.fromEntries([...taskSets].map(([name, set]) => [`task_set:${name}`, set.digest])),
    ...(documents.length > 0 && { documents: digest(documents) }),
    ...(code && { code }),
  };
}

/** Comes before the set is read, since an index into other rows may fail in other ways. */
export function checkRows(name: unknown, served: Pins | undefined, pinned?: Pins, spec?: Spec): void {
  if (typeof name !== "string") return;
  const key = `task_set:${name}`;
  check(
    `task set ${name} has other rows`,
    "task_set",
    pinned?.[key] ?? spec?.digests.task_set,
    served?.[key],
  );
}

/** Only what an episode rests on has to match. */
export function checkPins({ digests }: Spec, pinned: Pins): void {
  check("the loaded code is other code", "code", pinned.code, digests.code);
  check("the documents are other documents", "documents", pinned.documents, digests.documents);
}

function check(cause: string, name: string, expected?: string, actual?: string): void {
  if (expected === undefined || actual === undefined || expected === actual) return;
  throw new GymError("SPEC_MISMATCH", `on this server ${cause} than the caller first saw; ${FIX}`, {
    details: { differences: [{ path: `digests.${name}`, expected, actual }] },
  });
}
