import { isJsonObject } from "../../../envs/core/json.js";
import type { ModelCall } from "../../agents/index.js";
import type { JsonObject, RecordedStep, Spec } from "../../typescript/browser.js";
import { asText, decimal, signed, titled } from "../format.js";
import { Folded, Labelled, Text } from "../parts/text.js";
import { ActionFields, actionTitle } from "./action.js";

export function StepCard(props: { step: RecordedStep; number: number; spec: Spec; onFork?: () => void }) {
  const { step, number, spec, onFork } = props;
  const { action, observation, metadata, notes } = step;
  const reasoning = reasoningIn(notes, action);
  const verdict = isJsonObject(metadata.verdict) ? metadata.verdict.reason : undefined;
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
      {reasoning && (
        <Labelled label="Reasoning">
          <Text text={reasoning} prose />
        </Labelled>
      )}
      <ActionFields action={action} spec={spec} />
      {observation.tool_output === undefined || observation.tool_output === null ? (
        <Labelled label="Reply">
          <Text text={observation.prompt} prose={!observation.prompt.includes("```")} />
        </Labelled>
      ) : (
        <Labelled label="Output">
          <Text text={asText(observation.tool_output)} />
        </Labelled>
      )}
      {typeof verdict === "string" && !observation.prompt.includes(verdict) && (
        <Labelled label="Grader">
          <Text text={verdict} prose />
        </Labelled>
      )}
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

/** What a reference agent noted, or what its model thought and said beside a tool call. Any caller can write notes. */
function reasoningIn(notes: JsonObject | undefined, action: JsonObject): string {
  if (typeof notes?.reasoning === "string") return notes.reasoning;
  const calls: readonly (Partial<ModelCall> | null)[] = Array.isArray(notes?.calls) ? notes.calls : [];
  return calls
    .map((call) => (Array.isArray(call?.messages) ? call.messages.at(-1) : undefined))
    .filter(isJsonObject)
    .flatMap(({ thinking, content }) => [thinking, content])
    .filter((text) => typeof text === "string" && text.trim() !== "" && text !== action.text)
    .join("\n\n");
}
