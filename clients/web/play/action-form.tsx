import { useLayoutEffect, useRef } from "preact/hooks";
import type { JsonObject } from "../../typescript/browser.js";
import { useKept } from "../kept.js";
import { Form, Segments, Select, TextArea } from "../parts/fields.js";
import type { Explain } from "../parts/form-words.js";
import { type Draft, objectIn, readDraft, SchemaFields } from "../parts/schema-fields.js";
import type { Session } from "../session.js";
import { act, type Line } from "./game.js";
import { asPlayed, isUnfilled, movesOf, toolsOf } from "./moves.js";

/** An untouched form that is sent this soon after a step is the second half of a double press. */
const REPEAT_MS = 700;
const EMPTY = "Nothing is filled in, so no step was taken. To send an empty action, write it as JSON.";

export function ActionForm({ session, line, busy }: { session: Session; line: Line; busy: boolean }) {
  const { story } = line;
  const environment = session.environments.find(
    ({ name, version }) => `${name}-v${version}` === story.spec.env,
  );
  const moves = movesOf(environment, story);
  const tools = toolsOf(environment, story);
  const { move: chosen, tool: toolName, drafts } = useKept(line.form);
  const sentAt = useRef(-Infinity);
  const edit = (changes: Partial<Line["form"]["value"]>): void => {
    sentAt.current = -Infinity;
    line.form.update(changes);
  };

  const move = chosen === "json" ? undefined : (moves.find(({ name }) => name === chosen) ?? moves[0]);
  const tool =
    move?.name === "use_tool" ? (tools.find(({ name }) => name === toolName) ?? tools[0]) : undefined;
  const draftName = `${move?.name ?? "json"} ${tool?.name ?? ""}`;
  const draft = drafts[draftName] ?? {};
  const setDraft = (changed: Draft): void => edit({ drafts: { ...drafts, [draftName]: changed } });

  const read = (): JsonObject => {
    if (!move) {
      if (!draft.json?.trim()) throw new Error(EMPTY);
      return objectIn(draft.json, "The action");
    }
    const fields = readDraft(tool?.parameters ?? move.schema, draft);
    if (isUnfilled(fields)) throw new Error(EMPTY);
    return tool ? { type: "use_tool", tool: tool.name, input: fields } : asPlayed(fields, story);
  };
  const send = async (explain: Explain): Promise<void> => {
    if (busy || performance.now() - sentAt.current < REPEAT_MS) return;
    if (!(await act(line, read, explain))) return;
    const { drafts: now } = line.form.value;
    // What was typed while the step ran is the next action.
    if (now[draftName] !== drafts[draftName]) return;
    sentAt.current = performance.now();
    line.form.update({ drafts: { ...now, [draftName]: {} } });
  };

  // The form is new after a start or a fork, and the button that made it may be gone.
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => heading.current?.focus({ preventScroll: true }), []);
  // Each new step pushes the form down.
  useLayoutEffect(() => {
    if (story.steps.length > 0) heading.current?.parentElement?.scrollIntoView({ block: "nearest" });
  }, [story.steps.length]);

  return (
    <Form class="card action" label="Next action" onSubmit={send}>
      <h3 ref={heading} tabIndex={-1}>
        Step {story.steps.length + 1}
      </h3>
      <Segments
        label="Kind of action"
        value={move?.name ?? "json"}
        choices={[...moves.map(({ name }) => name), ["json", "JSON"]]}
        onChange={(name) => edit({ move: name })}
      />
      {tool && (
        <Select
          label="Tool"
          value={tool.name}
          choices={tools.map(({ name }) => [name, name] as const)}
          hint={tool.description}
          onChange={(name) => edit({ tool: name })}
        />
      )}
      {move ? (
        <SchemaFields schema={tool?.parameters ?? move.schema} draft={draft} onChange={setDraft} />
      ) : (
        <TextArea
          label="Action as JSON"
          value={draft.json ?? ""}
          onChange={(json) => setDraft({ ...draft, json })}
          code
        />
      )}
      <div class="buttons">
        <button type="submit" class="primary" aria-disabled={busy}>
          Take step
        </button>
        <small class="wide">or Ctrl+Enter</small>
      </div>
    </Form>
  );
}
