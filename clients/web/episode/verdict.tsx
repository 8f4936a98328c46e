import { isJsonObject } from "../../../envs/core/json.js";
import { bareName } from "../../../envs/core/names.js";
import type { Json, JsonObject, RecordedStep, Spec } from "../../typescript/browser.js";
import { asText, titled } from "../format.js";
import { Labelled } from "../parts/text.js";

type Verdict = {
  readonly kind?: string;
  readonly name?: string;
  readonly candidate?: string;
  readonly read_as?: string;
  readonly reason?: string;
  readonly parts: readonly Verdict[];
};

const TONES = new Map([
  ["right", "excellent"],
  ["partial", "partial"],
  ["wrong", "failed"],
]);

export function verdictOf({ metadata }: RecordedStep, spec: Spec): Verdict | undefined {
  if (isJsonObject(metadata.verdict)) return checked(metadata.verdict);
  return bareName(spec.env) === "azr" && metadata.verdict ? ofJudgement(metadata) : undefined;
}

/** A user's environment may put anything in its metadata. */
function checked(given: JsonObject): Verdict {
  const texts = Object.entries(given).filter(([, value]) => typeof value === "string");
  const parts = Array.isArray(given.parts) ? given.parts.filter(isJsonObject).map(checked) : [];
  return { ...Object.fromEntries(texts), parts };
}

/** azr names its verdict and its reason with one word each. */
function ofJudgement({ verdict, reason }: JsonObject): Verdict {
  const missing = verdict === "no_answer" ? "Nothing stands between <answer> and </answer>." : undefined;
  return { kind: asText(verdict), reason: reason ? `${titled(asText(reason))}.` : missing, parts: [] };
}

export function VerdictView({ verdict }: { verdict: Verdict }) {
  const { kind, name, candidate, read_as, reason, parts } = verdict;
  return (
    <div class="verdict">
      <p>
        {kind && <span class={`badge ${TONES.get(kind) ?? "unfinished"}`}>{titled(kind)}</span>}{" "}
        {name && <strong>{name}: </strong>}
        {reason}
      </p>
      {candidate !== undefined && (
        <p class="muted">
          Read <code class="candidate">{candidate}</code>
          {read_as && ` as ${read_as}`}
        </p>
      )}
      {parts.map((part, index) => (
        <VerdictView key={index} verdict={part} />
      ))}
    </div>
  );
}

/** The verdict of each attempt that rates a proposal. */
export function Attempts({ verdicts }: { verdicts: Json | undefined }) {
  if (!Array.isArray(verdicts)) return null;
  return verdicts.filter(isJsonObject).map((judgement, index) => (
    <Labelled key={index} label={`Attempt ${index + 1}`}>
      <VerdictView verdict={ofJudgement(judgement)} />
    </Labelled>
  ));
}
