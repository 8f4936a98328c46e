// The solver's attempts that rate an azr proposal.

import { isJsonObject } from "../../../envs/core/json.js";
import { bareName } from "../../../envs/core/names.js";
import type { RecordedStep, Spec } from "../../typescript/browser.js";
import { asText } from "../format.js";
import { Folded, Labelled } from "../parts/text.js";
import { solverVerdict } from "./azr-verdict.js";
import { Completion, Thinking } from "./completion.js";
import { callsIn, unplayed } from "./replies.js";
import type { Verdict } from "./shown-verdict.js";
import { VerdictView } from "./verdict.js";

type Attempt = { readonly text: string; readonly thinking: string; readonly verdict: Verdict };

export function attemptsOf({ action, metadata, notes }: RecordedStep, spec: Spec): Attempt[] | undefined {
  const [{ completions }, { verdicts }] = [action, metadata];
  if (bareName(spec.env) !== "azr" || !Array.isArray(completions) || !Array.isArray(verdicts))
    return undefined;
  return verdicts.filter(isJsonObject).map((judgement, index) => {
    const completion = completions[index];
    const given = isJsonObject(completion) ? completion : { text: completion };
    const text = asText(given.text);
    const thinking = unplayed("thinking", callsIn(notes).slice(index, index + 1), text);
    return { text, thinking, verdict: solverVerdict(given, judgement, spec) };
  });
}

export function Attempts({ attempts, spec }: { attempts: readonly Attempt[]; spec: Spec }) {
  return attempts.map(({ text, thinking, verdict }, index) => (
    <div key={index} class="attempt">
      <Labelled label={`Attempt ${index + 1}`}>
        <VerdictView verdict={verdict} />
        {thinking && <Thinking text={thinking} />}
        <Folded label="Completion">{() => <Completion text={text} verdict={verdict} spec={spec} />}</Folded>
      </Labelled>
    </div>
  ));
}
