import { type AzrNeeds, createAzr } from "./azr/environment.js";
import { V2 as AZR_V2 } from "./azr/v2.js";
import type { Environment } from "./core/environment.js";
import { createSelfEvo, type SelfEvoParts } from "./selfevo/environment.js";
import { V2 as SELFEVO_V2 } from "./selfevo/v2.js";
import { createWorkspace } from "./workspace/environment.js";
import { V2 as WORKSPACE_V2 } from "./workspace/v2.js";

/** Every version of every built-in environment, in the order of their release. */
export function builtInEnvironments(parts: SelfEvoParts & AzrNeeds): Environment[] {
  return [
    createSelfEvo(parts),
    createAzr(parts),
    createWorkspace(),
    createSelfEvo(parts, SELFEVO_V2),
    createWorkspace(WORKSPACE_V2),
    createAzr(parts, AZR_V2),
  ];
}
