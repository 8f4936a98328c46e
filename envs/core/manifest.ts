import type { Environment } from "./environment.js";

/**
 * What every version of an environment states about itself. An environment's own manifest adds the defaults,
 * prompts and prices in which its versions differ, and one implementation plays them all.
 */
export type VersionManifest = Required<Pick<Environment, "version" | "graderRevision" | "description">>;

export function aboutVersion({ version, graderRevision, description }: VersionManifest): VersionManifest {
  return { version, graderRevision, description };
}
