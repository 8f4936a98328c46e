import { z } from "zod";
import { CUT_OFF, isCutOff } from "../../../envs/core/cut-off.js";
import type { Environment, Outside, TextAction, Transition } from "../../../envs/core/environment.js";
import type { JsonObject } from "../../../envs/core/json.js";
import { withoutThinking } from "../../../envs/graders/answers/thinking.js";
import { type ListedCall, listCalls, MAX_CALLS, typedArguments } from "../../../envs/tools/call-list.js";
import { definitionOf, type RegisteredTool, type ToolContext } from "../../../envs/tools/registry.js";
import { checkCall, describeCalls } from "../../../envs/tools/tool-call.js";
import type { SizesStates } from "../../episodes/memory/state-size.js";
import type { Runner } from "./pool.js";
import { type Snapshot, snapshotSize, snapshotText, spooledIfLarge } from "./snapshots.js";
import { type AboutTool, pythonTool, type ToolReply } from "./tool.js";

export interface AboutEnvironment {
  readonly of: number;
  readonly name: string;
  readonly version: number;
  readonly description: string;
  /** A JSON Schema. */
  readonly options: JsonObject;
  readonly max_steps: number | null;
  readonly takes_cut_off: boolean;
  readonly tools: readonly AboutTool[];
}

type State = {
  readonly snapshot: Snapshot;
  readonly offersTools: boolean;
  readonly steps: number;
  /** Replies in a row that have not reached the author's `step`. */
  readonly unseen: number;
  readonly best: number;
};

type Stepped = {
  readonly prompt: string;
  readonly snapshot: string;
  readonly rewards: Readonly<Record<string, number>>;
  readonly score: number;
  readonly done: boolean;
  readonly truncated: boolean;
  readonly metadata: JsonObject | null;
};

/** The author's `step` cannot end an episode that never reaches it. */
const MAX_UNSEEN = 32;

const interfaceSchema = z.enum(["text", "native_tools", "single_turn"]).default("text");
const actionSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("reply"), text: z.string() }).describe("Gives the environment a reply."),
  z.strictObject({ type: z.literal("use_tool"), tool: z.string(), input: z.unknown().optional() }),
]);
const observationSchema = z.strictObject({
  prompt: z.string(),
  tools: z
    .array(z.record(z.string(), z.json()))
    .optional()
    .describe("Function definitions, for native_tools"),
  tool_output: z.string().optional().describe("After a tool call"),
});

type Action = z.output<typeof actionSchema>;

export function pythonEnvironment(
  about: AboutEnvironment,
  runner: Runner,
): Environment<JsonObject, Action, State> & SizesStates {
  const { of, name, version, description } = about;
  // Only selfevo has a budget, so no price is shown.
  const tools = about.tools.map((tool) => pythonTool({ ...tool, cost: 0 }, runner));
  const methods = new Set(about.tools.filter(({ subject }) => subject).map((tool) => tool.name));
  const own = z.fromJSONSchema(about.options as never) as z.ZodObject;
  const addsInterface = tools.length > 0 && !("interface" in own.shape);
  const definitions = tools.map(definitionOf);

  const transition = (
    before: State,
    after: Omit<Stepped, "snapshot"> & Pick<State, "snapshot">,
    unseen: number,
    more?: JsonObject,
  ): Transition<State> => {
    const { snapshot, done } = after;
    const [steps, best] = [before.steps + 1, Math.max(before.best, after.score)];
    const outOfSteps = about.max_steps === null ? unseen >= MAX_UNSEEN : steps >= about.max_steps;
    return {
      // No step follows the last.
      state: { snapshot: done ? "" : snapshot, offersTools: before.offersTools, steps, unseen, best },
      observation: { prompt: after.prompt, ...more },
      rewardParts: after.rewards,
      score: best,
      terminated: done,
      truncated: !done && (after.truncated || outOfSteps),
      metadata: after.metadata ?? undefined,
    };
  };

  const unpaid = (state: State, prompt: string, snapshot: Snapshot, more?: JsonObject): Transition<State> => {
    const after = { prompt, snapshot, rewards: {}, score: 0, done: false, truncated: false, metadata: null };
    return transition(state, after, state.unseen + 1, more);
  };

  async function useTools(state: State, calls: ListedCall[], outside: Outside): Promise<Transition<State>> {
    const offered = state.offersTools ? tools : [];
    const outputs: string[] = [];
    let { snapshot } = state;
    for (const [place, listed] of calls.slice(0, MAX_CALLS).entries()) {
      const call = checked(listed, offered);
      if (call.kind !== "ready") {
        outputs.push(call.reason);
        continue;
      }
      const run = () =>
        call.tool.run(call.input, { hidden: snapshotText(snapshot), caller: outside.caller } as ToolContext);
      if (methods.has(call.tool.name)) {
        // A method changes the object, so a replay runs it again: no snapshot is ever read from a record.
        const reply: ToolReply = await run();
        snapshot = reply.snapshot ?? snapshot;
        outputs.push(reply.output);
      } else outputs.push(await outside.embed(`tool/${place}`, async () => (await run()).output));
    }
    const output = outputs.join("\n\n").toWellFormed();
    return unpaid(state, output, snapshot, { tool_output: output });
  }

  return {
    name,
    version,
    description,
    schemas: {
      options: (addsInterface ? own.extend({ interface: interfaceSchema }) : own) as z.ZodType<JsonObject>,
      action: actionSchema,
      observation: observationSchema,
    },
    catalog: { tools: definitions },

    async reset(random, given) {
      const mode = addsInterface ? given.interface : "text";
      const options = addsInterface ? { ...given, interface: undefined } : given;
      const request = { method: "reset", of, seed: random.key, options };
      const { prompt, snapshot } = await runner.call<Stepped>(`${name}.reset`, request);
      const offersTools = tools.length > 0 && mode !== "single_turn";
      const state = { snapshot, offersTools, steps: 0, unseen: 0, best: 0 };
      if (mode === "native_tools") return { state, observation: { prompt, tools: definitions } };
      return {
        state,
        observation: { prompt: offersTools ? `${prompt}\n\n${describeCalls(tools)}` : prompt },
      };
    },

    async step(state, action, outside) {
      if ("tool" in action) {
        return useTools(state, [{ kind: "call", name: action.tool, input: action.input as never }], outside);
      }
      const cutOff = isCutOff(action);
      if (cutOff && !about.takes_cut_off) return unpaid(state, CUT_OFF, state.snapshot);
      if (state.offersTools && !cutOff && !("type" in action)) {
        const { calls } = listCalls(withoutThinking(action.text).text);
        if (calls.length > 0) return useTools(state, calls, outside);
      }
      const { text, finish_reason } = action as TextAction;
      const request = { method: "step", of, snapshot: snapshotText(state.snapshot), text, finish_reason };
      return transition(state, await runner.call<Stepped>(`${name}.step`, request, outside.caller), 0);
    },

    sizeOf: (state) => snapshotSize((state as State).snapshot),
    spooled: (state, spool) => ({
      ...(state as State),
      snapshot: spooledIfLarge((state as State).snapshot, spool),
    }),
  };
}

function checked(call: ListedCall, tools: readonly RegisteredTool[]) {
  if (call.kind === "malformed") return call;
  const schema = tools.find(({ name }) => name === call.name)?.input;
  return checkCall(tools, call.name, call.spelled ? typedArguments(call.input, schema) : call.input);
}
