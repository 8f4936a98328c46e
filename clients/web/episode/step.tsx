import { isJsonObject } from "../../../envs/core/json.js";
import type { ModelCall } from "../../agents/index.js";
import type { JsonObject, RecordedStep, Spec } from "../../typescript/browser.js";
import { asText, decimal, signed, titled } from "../format.js";
import { Folded, Labelled, Text } from "../parts/text.js";
import { ActionFields, actionTitle } from "./action.js";
import { Thinking } from "./completion.js";
import { Attempts, VerdictView, verdictOf } from "./verdict.js";

export function StepCard(props: { step: RecordedStep; number: number; spec: Spec; onFork?: () => void }) {
  const { step, number, spec, onFork } = props;
  const { action, observation, metadata, notes } = step;
  const calls = callsIn(notes);
  const thinking = thinkingIn(calls, action);
  const verdict = verdictOf(step, spec);
  // The last reply of an episode only repeats its verdict.
  const saidAlready = step.terminated && verdict?.reason && observation.prompt.endsWith(verdict.reason);
  const mishap = mishapOf(calls, action);
  const parts = Object.entries(step.reward_parts).filter(([, value]) => value !== 0);
  return (
    <li class="card step">
      <div class="heading">
        <h3>
          <span class="count">{number}</span> {actionTitle(action)}
        </h3>
        {onFork && (
          <button
            type="button"
            class="quiet"
            onClick={onFork}
            aria-label={`Fork at step ${number}`}
            title="Go back to before this step, and try another action"
          >
            Fork
          </button>
        )}
      </div>
      {mishap && <p class="notice partial">{mishap}</p>}
      {thinking ? (
        <Thinking text={thinking} brief />
      ) : (
        typeof notes?.reasoning === "string" &&
        notes.reasoning && (
          <Labelled label="Reasoning">
            <Text text={notes.reasoning} prose />
          </Labelled>
        )
      )}
      <ActionFields action={action} spec={spec} candidate={verdict?.candidate} />
      {verdict && (
        <Labelled label="Verdict">
          <VerdictView verdict={verdict} />
        </Labelled>
      )}
      {observation.tool_output === undefined || observation.tool_output === null ? (
        !saidAlready && (
          <Labelled label="Reply">
            <Text text={observation.prompt} prose={!observation.prompt.includes("```")} />
          </Labelled>
        )
      ) : (
        <Labelled label="Output">
          <Text text={asText(observation.tool_output)} />
        </Labelled>
      )}
      <Attempts verdicts={metadata.verdicts} />
      <Labelled label="Reward">
        <div class="buttons reward">
          <strong>{signed(step.reward)}</strong>
          {parts.map(([name, value]) => (
            <span key={name} class={`badge ${value > 0 ? "excellent" : "failed"}`}>
              {titled(name)} {signed(value)}
            </span>
          ))}
          <span class="muted">
            score {decimal(step.score)}
            {step.truncated && ", out of steps"}
          </span>
        </div>
      </Labelled>
      <Folded label="Details">
        {() => (
          <Text
            text={asText({ action, observation, reward_parts: step.reward_parts, metadata, notes })}
            language="json"
          />
        )}
      </Folded>
    </li>
  );
}

type Call = Partial<ModelCall>;

const MISTAKES = new Map([
  ["empty", "was empty"],
  ["refusal", "was a refusal"],
  ["repetition", "was stopped for repeating itself"],
  ["malformed_call", "held a tool call that does not parse"],
]);

/** Any caller can write notes, so no field is sure to be there. */
function callsIn(notes: JsonObject | undefined): Call[] {
  return Array.isArray(notes?.calls) ? notes.calls.filter(isJsonObject) : [];
}

/** What a model thought, and what it said beside a tool call. */
function thinkingIn(calls: readonly Call[], action: JsonObject): string {
  const played = [action.text, action.completions]
    .flat()
    .map((own) => asText(isJsonObject(own) ? own.text : own));
  return calls
    .map((call) => (Array.isArray(call.messages) ? call.messages.at(-1) : undefined))
    .filter(isJsonObject)
    .flatMap(({ thinking, content }) => [thinking, content])
    .filter(
      (text) => typeof text === "string" && text.trim() !== "" && !played.some((own) => own.includes(text)),
    )
    .join("\n\n");
}

/** Why a model's reply is not a whole one. */
function mishapOf(calls: readonly Call[], action: JsonObject): string | undefined {
  const words = calls.flatMap(({ cut_off, max_tokens, mistake }) => {
    if (cut_off) return `was cut off at its limit of ${asText(max_tokens)} tokens`;
    return MISTAKES.get(String(mistake)) ?? [];
  });
  if (calls.length > 1 && words.length > 0) {
    return `Of ${calls.length} replies, ${words.length} fell short. The first of them ${words[0]}.`;
  }
  if (words.length > 0) return `The model's reply ${words[0]}.`;
  return action.finish_reason === "length"
    ? "The model's reply was cut off at its limit of tokens."
    : undefined;
}
