import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { decimal, interval, signed } from "../../agents/bench/figures.js";
import { groupBy, mean, meanEstimate } from "../../agents/bench/statistics.js";
import type { Comparison } from "../../agents/bench/summary.js";
import type { Evaluation, ImproveEvent, Improvement } from "../../agents/improve/settings.js";
import { indent, print } from "./output.js";

/** The revisions of a round share a diagnosis, which is printed once. */
let lastDiagnosis: string | undefined;

export function printEvent(event: ImproveEvent): void {
  if (event.kind === "planned" || event.kind === "spent") {
    const said = {
      planned: `This run plays at most ${event.episodes} episodes.`,
      spent: `\nAfter ${event.episodes} episodes, --budget has no room for another round.`,
    };
    print(said[event.kind]);
    return;
  }
  if (event.kind === "evaluated") {
    printEvaluation(event);
    return;
  }
  const { current, candidate } = event;
  if (event.kind === "revised") {
    const diff = createTwoFilesPatch(
      current.id,
      candidate.id,
      current.text,
      candidate.text,
      undefined,
      undefined,
      {
        headerOptions: FILE_HEADERS_ONLY,
      },
    );
    if (event.diagnosis !== lastDiagnosis) print(`\nDiagnosis\n${indent(event.diagnosis)}`);
    lastDiagnosis = event.diagnosis;
    print(`\n${diff.trimEnd()}`);
    return;
  }
  const why = event.comparison
    ? describeChange(event.comparison)
    : "it is blank, cut off, unchanged or no better in screening, or has no scored seed";
  print(`\n${event.kept ? "Kept" : "Rolled back"} ${candidate.id}: ${why}`);
}

function printEvaluation({ version, stage, results, losses }: Evaluation): void {
  print(`\n${version.id} on the ${stage} seeds`);
  const means = [...groupBy(results, ({ seed }) => String(seed))].map(([seed, runs]) => {
    const returns = runs.map((result) => result.return);
    print(
      `  seed ${seed}: ${returns.map((value) => decimal(value)).join(" ")}, mean ${decimal(mean(returns))}`,
    );
    return mean(returns);
  });
  for (const loss of losses) print(`  seed ${loss.seed}: a run was lost, and is not scored. ${loss.message}`);
  const estimate = meanEstimate(means);
  print(`  mean return ${decimal(estimate.mean, 3)} (${interval(estimate, (value) => decimal(value, 3))})`);
}

function describeChange({ pairs, return: { before, after, difference } }: Comparison): string {
  const show = (value: number): string => signed(decimal(value, 3));
  const change = `${show(difference.mean)} (95% interval: ${interval(difference, show)})`;
  return `mean return ${decimal(before, 3)} -> ${decimal(after, 3)} on ${pairs} seed${pairs === 1 ? "" : "s"}, change ${change}`;
}

export function printEnding({ first, last, test, episodes }: Improvement, folder: string): void {
  const outcome = test ? describeChange(test) : "no seed was scored for both";
  print(`\nFirst (${first.id}) against last (${last.id}) on untouched test seeds:\n  ${outcome}`);
  if (last === first) print("No revision was kept, so the two are the same.");
  print(
    `Episodes played: ${episodes}. Every version is in ${folder}. Use the last with --instructions ${last.file}`,
  );
}
