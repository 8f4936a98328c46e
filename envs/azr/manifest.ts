import type { VersionManifest } from "../core/manifest.js";
import type { Defaults } from "./schemas.js";

/** All that one version of azr does differently from another. */
export interface Manifest extends VersionManifest {
  readonly defaults: Defaults;
}
