import type { JsonObject } from "../../envs/core/json.js";
import { type Azr, answer } from "./gym.js";

/** Proposes a task, in induction for the given program, and gives the episode with its first outcome. */
export async function proposing(azr: Azr, mode: string, fields: JsonObject, options: JsonObject = {}) {
  const { program, ...pairs } = fields;
  const given = mode === "induction" ? { task: { program } } : { references: 0 };
  const episode = await azr.reset({ role: "propose", mode, ...given, ...options } as JsonObject);
  const first = await episode.step({ type: "propose", ...(mode === "induction" ? pairs : fields) });
  const task = first.metadata.task as { program: string; output: string };
  const label = ({ deduction: "output", abduction: "input", induction: "python" } as const)[mode] ?? "output";
  const rate = (answers: readonly string[]) =>
    episode.step({ type: "attempts", completions: answers.map((text) => answer([label, text])) });
  return { ...first, task, rate };
}

export const times = (count: number, text: string): string[] => Array(count).fill(text);
