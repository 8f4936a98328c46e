import type { Sandbox } from "../../sandbox/sandbox.js";
import type { SearchIndex } from "../../tools/search/search.js";
import type { Prompts } from "../prompts.js";
import type { FamilySource } from "../sources/generated.js";
import type { Toolbox } from "../toolbox.js";

/** What all episodes share. A state is plain data, so none of this is in it. */
export interface Services {
  readonly prompts: Prompts;
  readonly toolbox: Toolbox;
  readonly families: FamilySource;
  readonly sandbox: Sandbox;
  readonly library: SearchIndex | undefined;
}
