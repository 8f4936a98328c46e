import type { VersionManifest } from "../core/manifest.js";
import type { RowVersion } from "../tasks/layouts/rules.js";
import type { Defaults } from "./schemas.js";

/** All that one version of azr does differently from another. */
export interface Manifest extends VersionManifest {
  /** The rules by which rows of task sets and of callers are read. */
  readonly rows: RowVersion;
  readonly defaults: Defaults;
}
