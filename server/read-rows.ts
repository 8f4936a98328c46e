import { setImmediate as nextTurn } from "node:timers/promises";
import type { Environment } from "../envs/core/environment.js";
import { GymError } from "../envs/core/errors.js";
import type { JsonObject } from "../envs/core/json.js";
import type { ReadsRows } from "../envs/tasks/layouts/reader.js";
import type { RequestOf, RowResult } from "../proto/calls.js";
import { checkedSize } from "./episodes/json-size.js";

/** Rows read in one turn of the event loop, so that episodes go on meanwhile. */
const SLICE = 256;

/** Gives the options that play each of a caller's rows. A bad row fails alone. */
export async function readCallerRows(
  environment: Environment & Partial<ReadsRows>,
  { rows, external = false }: RequestOf<"read_rows">,
  maxDepth: number,
): Promise<RowResult[]> {
  const results: RowResult[] = [];
  for (const row of rows) {
    try {
      checkedSize(row, maxDepth, "the row");
      const { options, warning = "" } = environment.readCallerRow?.(row, external) ?? asItIs(row, external);
      results.push({ options, warning });
    } catch (error) {
      if (!(error instanceof GymError)) throw error;
      results.push({ error: error.toBody(), warning: "" });
    }
    if (results.length % SLICE === 0) await nextTurn();
  }
  return results;
}

function asItIs(row: JsonObject, external: boolean): { options: JsonObject; warning?: string } {
  return { options: { task: external ? { ...row, grader: { type: "external" } } : row } };
}
