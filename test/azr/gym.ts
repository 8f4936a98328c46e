import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect } from "../../clients/typescript/index.js";
import { fence, type Label } from "../../envs/azr/completion.js";
import type { JsonObject } from "../../envs/core/json.js";
import { DEFAULT_RUN_LIMITS, type SandboxSettings } from "../../envs/sandbox/sandbox.js";
import { openGym } from "../../server/index.js";

export type Azr = Awaited<ReturnType<typeof openAzr>>;

export const jsonLines = (rows: readonly unknown[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

/** A completion in the form that the prompts ask for. */
export const answer = (...blocks: (readonly [Label, string])[]) =>
  `<answer>\n${blocks.map(([label, text]) => fence(label, text)).join("\n")}\n</answer>`;

/** A gym in this process, with a short time limit so that endless loops are cheap to test. */
export async function openAzr(
  settings: { rows?: readonly JsonObject[]; data?: string; sandbox?: SandboxSettings } = {},
) {
  const folder = mkdtempSync(join(tmpdir(), "zerogym-azr-"));
  const file = join(folder, "rows.jsonl");
  if (settings.rows) writeFileSync(file, jsonLines(settings.rows));
  const gym = await openGym({
    data: settings.data ?? folder,
    taskSets: settings.rows ? { rows: file } : {},
    sandbox: { workers: 1, limits: { ...DEFAULT_RUN_LIMITS, cpu_seconds: 0.5 }, ...settings.sandbox },
  });
  const client = connect(gym);
  return {
    client,
    reset: (options: JsonObject, seed = 0) => client.reset("azr", { seed, options }),
    async close() {
      await client.close();
      await gym.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
