import { CUT_OFF, isCutOff } from "../core/cut-off.js";
import type { Environment, Observation, TextAction, Transition } from "../core/environment.js";
import { validate } from "../core/validate.js";
import { stripThinking } from "../graders/answers/thinking.js";
import { toolDefinition } from "../tools/definitions.js";
import { CALL_FORMAT, parseCompletion, runTool, taggedAnswer } from "../tools/tool-call.js";
import { FILE_TOOLS, type File } from "./file-tools.js";
import { judge } from "./judge.js";
import { generateNotes, type Notes } from "./notes.js";
import { HOW_TO_END, NOTES, reviewPrompt, SUMMARY, taskPrompt, UNWRITTEN } from "./prompts.js";
import {
  type Action,
  actionSchema,
  type Interface,
  type Options,
  observationSchema,
  optionsSchema,
  taskSchema,
} from "./schemas.js";

type State = {
  readonly options: Options;
  /** Kept apart from the files, so that rewriting the notes changes nothing. */
  readonly notes: Notes;
  /** Whether the model has been shown the notes. */
  readonly read: boolean;
  readonly files: readonly File[];
  readonly steps: number;
};

type Intent = Action | { readonly type: "unparsed"; readonly reason: string };

export function createWorkspace(): Environment<Options, Action, State> {
  const tools = FILE_TOOLS.map(toolDefinition);
  return {
    name: "workspace",
    version: 2,
    graderRevision: 2,
    description: "Read notes with file tools and write a short summary in which every figure is true.",
    schemas: { options: optionsSchema, action: actionSchema, observation: observationSchema },
    catalog: { tools },

    reset(random, options, outside) {
      const notes = outside.task
        ? validate(taskSchema, outside.task, "INVALID_OPTIONS", "the record's task")
        : generateNotes(random.stream(options.split), options.split);
      const prompt = taskPrompt(options.interface, notes.text);
      const read = options.interface === "single_turn";
      return {
        state: { options, notes, read, files: [{ path: NOTES, content: notes.text }], steps: 0 },
        observation: options.interface === "native_tools" ? { prompt, tools } : { prompt },
        task: notes,
      };
    },

    async step(before, action) {
      const state = { ...before, steps: before.steps + 1 };
      const mode = state.options.interface;
      if (isCutOff(action)) return cutOff(state);
      const intent = intentOf(action, mode, summaryIn(state) !== "");
      if (intent.type === "unparsed") return goOn(state, { prompt: intent.reason });
      if (intent.type === "submit") {
        return finish(state, mode === "single_turn" ? (intent.answer ?? "") : summaryIn(state));
      }
      const desk = { files: state.files };
      const { output } = await runTool(
        mode === "single_turn" ? [] : FILE_TOOLS,
        intent.tool,
        intent.input,
        desk,
      );
      return goOn(
        { ...state, files: desk.files, read: state.read || output === state.notes.text },
        { prompt: output || "The file is empty.", tool_output: output },
      );
    },

    describe: ({ files }) => ({ files: files.map(({ path }) => path).sort() }),
  };
}

/** With native tools a reply that holds no call submits, if it `mayEnd` the episode. */
function intentOf(action: Action | TextAction, mode: Interface, mayEnd: boolean): Intent {
  if ("type" in action)
    return action.type === "use_tool" && action.tool === "submit" ? { type: "submit" } : action;
  if (mode === "single_turn") {
    const text = stripThinking(action.text);
    return { type: "submit", answer: taggedAnswer(text) ?? text };
  }
  const completion = parseCompletion(action.text);
  switch (completion.kind) {
    case "call":
      return intentOf({ type: "use_tool", tool: completion.name, input: completion.input }, mode, mayEnd);
    case "answer":
      return { type: "submit" };
    case "malformed":
      return {
        type: "unparsed",
        reason: mode === "text" ? completion.reason : "The tool call is not valid JSON.",
      };
    case "plain":
      if (mode === "native_tools")
        return mayEnd ? { type: "submit" } : { type: "unparsed", reason: UNWRITTEN };
      return {
        type: "unparsed",
        reason: `The reply has no call of the form ${CALL_FORMAT}. ${HOW_TO_END.text}`,
      };
  }
}

/** In a single turn the reply was to be the summary, so there is none. */
function cutOff(state: State): Transition<State> {
  if (state.options.interface !== "single_turn") return goOn(state, { prompt: CUT_OFF });
  const end = finish(state, "");
  return { ...end, observation: { ...end.observation, prompt: `${CUT_OFF}\n${end.observation.prompt}` } };
}

function summaryIn({ files }: State): string {
  return files.find(({ path }) => path === SUMMARY)?.content ?? "";
}

/** At the last step the file is judged as it stands, so running out of steps never beats submitting. */
function goOn(state: State, observation: Observation): Transition<State> {
  if (state.steps < state.options.max_steps)
    return { state, observation, rewardParts: {}, score: 0, terminated: false };
  const end = finish(state, summaryIn(state));
  const prompt = `${observation.prompt}\nNo steps are left. ${end.observation.prompt}`;
  return {
    ...end,
    observation: { ...observation, ...end.observation, prompt },
    terminated: false,
    truncated: true,
  };
}

function finish(state: State, summary: string): Transition<State> {
  const judgement = judge(summary, state.notes, state.read);
  const { lost, rewardParts, score } = judgement;
  const observation = { prompt: reviewPrompt(judgement), rules_lost: lost };
  return { state, observation, rewardParts, score, terminated: true };
}
