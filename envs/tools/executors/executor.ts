import { z } from "zod";
import type { ScriptJob, ScriptOutcome, ScriptRunner } from "../../core/scripts.js";
import type { Tool } from "../tool.js";

export interface ExecutorContext {
  readonly sandbox: ScriptRunner;
  /** The same for every call in an episode. */
  readonly seed: number;
}

export type Executor = Tool<{ code: string }, ExecutorContext>;

interface Language {
  readonly language: ScriptJob["language"];
  readonly description: string;
  /** How code in this language prints. */
  readonly print: string;
}

/** A Markdown fence around the whole code, which models often add and neither language accepts. */
const FENCED = /^```[\w+-]*[ \t]*\r?\n(.*)```$/s;

/** Makes the tool that runs one language's code in the sandbox. */
export function executorFor({ language, description, print }: Language): Executor {
  return {
    name: `${language}_code_executor`,
    description,
    cost: 1.5,
    input: z.strictObject({ code: z.string().describe(`A whole program. Show results with ${print}.`) }),
    async run({ code }, { sandbox, seed }) {
      const source = FENCED.exec(code.trim())?.[1] ?? code;
      const outcome = await sandbox.script({ language, source, seed });
      return { ok: outcome.end.kind === "done", output: show(outcome, print) };
    },
  };
}

function show({ stdout, end }: ScriptOutcome, print: string): string {
  const printed = stdout.trimEnd();
  if (end.kind === "done") return printed || `The code printed nothing. Show results with ${print}.`;
  return printed ? `${printed}\n${end.message}` : end.message;
}
