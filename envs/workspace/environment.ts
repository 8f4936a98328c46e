import { CUT_OFF, isCutOff } from "../core/cut-off.js";
import type { Environment, Observation, TextAction, Transition } from "../core/environment.js";
import { aboutVersion } from "../core/manifest.js";
import { stripThinking } from "../graders/answers/thinking.js";
import { toolDefinition } from "../tools/definitions.js";
import { CALL_FORMAT, parseCompletion, runTool, taggedAnswer } from "../tools/tool-call.js";
import { FILE_TOOLS, type File, MAX_TOTAL_CHARS } from "./file-tools.js";
import type { Manifest } from "./manifest.js";
import { generateNotes, type Notes } from "./notes.js";
import { HOW_TO_END, NOTES, reviewPrompt, SUMMARY, taskPrompt, UNWRITTEN } from "./prompts.js";
import {
  type Action,
  actionSchema,
  type Interface,
  type Options,
  observationSchema,
  optionsSchema,
} from "./schemas.js";
import { V2 } from "./v2.js";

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

export function createWorkspace(manifest: Manifest = V2): Environment<Options, Action, State> {
  const tools = FILE_TOOLS.map(toolDefinition);
  return {
    name: "workspace",
    ...aboutVersion(manifest),
    schemas: { options: optionsSchema, action: actionSchema, observation: observationSchema },
    catalog: { tools },

    reset(random, options) {
      const notes = generateNotes(random.stream(options.split), options.split);
      const prompt = taskPrompt(manifest, options.interface, notes.text);
      const read = options.interface === "single_turn";
      return {
        state: { options, notes, read, files: [{ path: NOTES, content: notes.text }], steps: 0 },
        observation: options.interface === "native_tools" ? { prompt, tools } : { prompt },
      };
    },

    async step(before, action) {
      const state = { ...before, steps: before.steps + 1 };
      const mode = state.options.interface;
      if (isCutOff(action)) return cutOff(manifest, state);
      const intent = intentOf(action, mode, manifest.endsUnwritten || summaryIn(state) !== "");
      if (intent.type === "unparsed") return goOn(manifest, state, { prompt: intent.reason });
      if (intent.type === "submit") {
        return finish(manifest, state, mode === "single_turn" ? (intent.answer ?? "") : summaryIn(state));
      }
      const desk = { files: state.files };
      const { output } = await runTool(
        mode === "single_turn" ? [] : FILE_TOOLS,
        intent.tool,
        intent.input,
        desk,
      );
      return goOn(
        manifest,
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
function cutOff(manifest: Manifest, state: State): Transition<State> {
  if (state.options.interface !== "single_turn") return goOn(manifest, state, { prompt: CUT_OFF });
  const end = finish(manifest, state, "");
  return { ...end, observation: { ...end.observation, prompt: `${CUT_OFF}\n${end.observation.prompt}` } };
}

function summaryIn({ files }: State): string {
  return files.find(({ path }) => path === SUMMARY)?.content ?? "";
}

/** At the last step the file is judged as it stands, so running out of steps never beats submitting. */
function goOn(manifest: Manifest, state: State, observation: Observation): Transition<State> {
  if (state.steps < state.options.max_steps)
    return { state, observation, rewardParts: {}, score: 0, terminated: false };
  const end = finish(manifest, state, summaryIn(state));
  const prompt = `${observation.prompt}\nNo steps are left. ${end.observation.prompt}`;
  return {
    ...end,
    observation: { ...observation, ...end.observation, prompt },
    terminated: false,
    truncated: true,
  };
}

function finish(manifest: Manifest, state: State, summary: string): Transition<State> {
  const judgement = manifest.judge(summary.slice(0, MAX_TOTAL_CHARS), state.notes, state.read);
  const { lost, rewardParts, score } = judgement;
  const observation = { prompt: reviewPrompt(manifest, judgement), rules_lost: lost };
  return { state, observation, rewardParts, score, terminated: true };
}
