import type { VersionManifest } from "../core/manifest.js";
import type { Notes } from "./notes.js";

/** All that one version of workspace does differently from another. */
export interface Manifest extends VersionManifest {
  /** What each rule asks, in the words of the prompt and of the last observation. */
  readonly rules: Readonly<Record<string, string>>;
  /** The rules that the prompt lists. */
  readonly asked: readonly string[];
  /** Whether, with native tools, a reply with no call ends the episode even before there is a summary. */
  readonly endsUnwritten: boolean;
  /** `read` says whether the model has seen the notes. */
  judge(summary: string, notes: Notes, read: boolean): Judgement;
}

export type Judgement = {
  readonly lost: readonly string[];
  readonly rewardParts: Readonly<Record<string, number>>;
  readonly score: number;
  /** Explains a score that is lower than the rules lost would suggest. */
  readonly remark?: string;
};
