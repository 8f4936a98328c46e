import type { VersionManifest } from "../core/manifest.js";
import type { Fact } from "./notes.js";
import type { Review } from "./summary-rules.js";

/** All that one version of workspace does differently from another. */
export interface Manifest extends VersionManifest {
  /** Says which rules a summary keeps. */
  review(summary: string, facts: readonly Fact[]): Review;
}
