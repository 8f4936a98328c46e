import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { JsonObject } from "../../typescript/browser.js";
import { Form, Segments, Select, TextArea } from "../parts/fields.js";
import { type Draft, objectIn, readDraft, SchemaFields } from "../parts/schema-fields.js";
import type { Session } from "../session.js";
import { act, type Line } from "./game.js";
import { type Move, movesOf, toolsOf } from "./moves.js";

const AS_TEXT: Move = {
  name: "text",
  schema: {
    properties: {
      text: { type: "string", description: "A whole completion, in the format that the prompt asks for" },
    },
    required: ["text"],
  },
};

export function ActionForm({ session, line, busy }: { session: Session; line: Line; busy: boolean }) {
  const { story } = line;
  const environment = session.environments.find(
    ({ name, version }) => `${name}-v${version}` === story.spec.env,
  );
  const moves = [...movesOf(environment, story).filter(({ name }) => name !== AS_TEXT.name), AS_TEXT];
  const tools = toolsOf(environment, story);
  const [chosen, setChosen] = useState("use_tool");
  const [toolName, setToolName] = useState("");
  const [draft, setDraft] = useState<Draft>({});

  const move = chosen === "json" ? undefined : (moves.find(({ name }) => name === chosen) ?? moves[0]);
  const tool =
    move?.name === "use_tool" ? (tools.find(({ name }) => name === toolName) ?? tools[0]) : undefined;

  const read = (): JsonObject => {
    if (!move) return objectIn(draft.json ?? "", "The action");
    return tool
      ? { type: "use_tool", tool: tool.name, input: readDraft(tool.parameters, draft) }
      : readDraft(move.schema, draft);
  };
  const send = async (): Promise<void> => {
    if (await act(line, read)) setDraft({});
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
        onChange={setChosen}
      />
      {tool && (
        <Select
          label="Tool"
          value={tool.name}
          choices={tools.map(({ name }) => [name, name] as const)}
          hint={tool.description}
          onChange={setToolName}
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
