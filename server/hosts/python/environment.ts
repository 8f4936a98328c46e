import { z } from "zod";
import { CUT_OFF, isCutOff } from "../../../envs/core/cut-off.js";
import type { Environment, Outside, TextAction, Transition } from "../../../envs/core/environment.js";
import type { JsonObject } from "../../../envs/core/json.js";
import type { LiveLog } from "../../../envs/core/live/kind.js";
import { withoutThinking } from "../../../envs/graders/answers/thinking.js";
import { type ListedCall, listCalls, MAX_CALLS, typedArguments } from "../../../envs/tools/call-list.js";
import { definitionOf, type RegisteredTool } from "../../../envs/tools/registry.js";
import { checkCall, describeCalls } from "../../../envs/tools/tool-call.js";
import { type Entry, EpisodeObjects } from "./episode-object.js";
import type { Runner } from "./pool.js";
import { type AboutTool, pythonTool, type Stepped, type ToolReply } from "./tool.js";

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
  readonly log: LiveLog<Entry>;
  readonly offersTools: boolean;
  readonly steps: number;
  /** Replies in a row that have not reached the author's `step`. */
  readonly unseen: number;
  readonly best: number;
};

/** `earlier` are the messages before the prompt, when `reset` gives a chat. */
type Opened = { readonly prompt: string; readonly earlier?: readonly JsonObject[] };

const UNPAID = { rewards: {}, score: 0, done: false, truncated: false, metadata: null };

/** The author's `step` cannot end an episode that never reaches it. */
const MAX_UNSEEN = 32;

const interfaceSchema = z.enum(["text", "native_tools", "single_turn"]).default("text");
const actionSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("reply"), text: z.string() }).describe("Gives the environment a reply."),
  z.strictObject({ type: z.literal("use_tool"), tool: z.string(), input: z.unknown().optional() }),
]);
const observationSchema = z.strictObject({
  prompt: z.string(),
  messages: z.array(z.record(z.string(), z.json())).optional().describe("The chat that reset gave"),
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
): Environment<JsonObject, Action, State> {
  const { of, name, version, description } = about;
  // Only selfevo has a budget, so no price is shown.
  const tools = about.tools.map((tool) => pythonTool({ ...tool, cost: 0 }, runner));
  const objects = new EpisodeObjects(name, of, runner);
  const own = z.fromJSONSchema(about.options as never) as z.ZodObject;
  const addsInterface = tools.length > 0 && !("interface" in own.shape);
  const definitions = tools.map(definitionOf);

  const transition = (
    before: State,
    log: LiveLog<Entry>,
    after: Stepped,
    unseen: number,
    more?: JsonObject,
  ): Transition<State> => {
    const { done } = after;
    const [steps, best] = [before.steps + 1, Math.max(before.best, after.score)];
    const outOfSteps = about.max_steps === null ? unseen >= MAX_UNSEEN : steps >= about.max_steps;
    return {
      state: { log, offersTools: before.offersTools, steps, unseen, best },
      observation: { prompt: after.prompt, ...more },
      rewardParts: after.rewards,
      score: best,
      terminated: done,
      truncated: !done && (after.truncated || outOfSteps),
      metadata: after.metadata ?? undefined,
    };
  };

  async function useTool(
    log: LiveLog<Entry>,
    tool: number,
    input: JsonObject,
    place: number,
    outside: Outside,
  ): Promise<{ log: LiveLog<Entry>; result: Omit<ToolReply, "ok"> }> {
    const { of, name, subject } = about.tools[tool] as AboutTool;
    // A method changes the object, so a replay runs it again.
    if (subject)
      return objects.call<ToolReply>(
        log,
        `tool ${name}`,
        { method: "use", tool, input },
        outside,
        `recorded/${place}`,
      );
    const kept = await outside.embed(`tool/${place}`, async () => {
      const reply = await runner.call<ToolReply>(
        `tool ${name}`,
        { method: "run", of, input },
        outside.caller,
      );
      return reply.step ?? reply.output;
    });
    return { log, result: typeof kept === "string" ? { output: kept } : { output: kept.prompt, step: kept } };
  }

  async function useTools(state: State, calls: ListedCall[], outside: Outside): Promise<Transition<State>> {
    const offered = state.offersTools ? tools : [];
    const outputs: string[] = [];
    let { log } = state;
    let paid: Omit<Stepped, "prompt"> = UNPAID;
    for (const [place, listed] of calls.slice(0, MAX_CALLS).entries()) {
      const call = checked(listed, offered);
      if (call.kind !== "ready") {
        outputs.push(call.reason);
        continue;
      }
      const used = await useTool(log, tools.indexOf(call.tool), call.input as JsonObject, place, outside);
      log = used.log;
      outputs.push(used.result.output);
      if (used.result.step) paid = added(paid, used.result.step);
      if (paid.done || paid.truncated) break;
    }
    const output = outputs.join("\n\n").toWellFormed();
    return transition(state, log, { ...paid, prompt: output }, state.unseen + 1, { tool_output: output });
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

    async reset(random, given, outside) {
      const mode = addsInterface ? given.interface : "text";
      const options = addsInterface ? { ...given, interface: undefined } : given;
      const request = { method: "reset", seed: random.key, options };
      const { log, result } = await objects.call<Opened>([], `${name}.reset`, request, outside);
      const offersTools = tools.length > 0 && mode !== "single_turn";
      const isNative = mode === "native_tools";
      const prompt = offersTools && !isNative ? `${result.prompt}\n\n${describeCalls(tools)}` : result.prompt;
      return {
        state: { log, offersTools, steps: 0, unseen: 0, best: 0 },
        observation: {
          prompt,
          ...(result.earlier && {
            messages: [...result.earlier, { role: "user", content: prompt.toWellFormed() }],
          }),
          ...(isNative && { tools: definitions }),
        },
      };
    },

    async step(state, action, outside) {
      if ("tool" in action) {
        return useTools(state, [{ kind: "call", name: action.tool, input: action.input as never }], outside);
      }
      const cutOff = isCutOff(action);
      if (cutOff && !about.takes_cut_off) {
        return transition(state, state.log, { ...UNPAID, prompt: CUT_OFF }, state.unseen + 1);
      }
      if (state.offersTools && !cutOff && !("type" in action)) {
        const { calls } = listCalls(withoutThinking(action.text).text);
        if (calls.length > 0) return useTools(state, calls, outside);
      }
      const { text, finish_reason } = action as TextAction;
      const request = { method: "step", text, finish_reason };
      const { log, result } = await objects.call<Stepped>(state.log, `${name}.step`, request, outside);
      return transition(state, log, result, 0);
    },

    liveOf: ({ log }) => ({ kind: objects, log }),
  };
}

/** What two tools of one reply pay together. */
function added(before: Omit<Stepped, "prompt">, step: Stepped): Stepped {
  const rewards = { ...before.rewards };
  for (const [part, reward] of Object.entries(step.rewards)) rewards[part] = (rewards[part] ?? 0) + reward;
  const metadata = before.metadata ? { ...before.metadata, ...step.metadata } : step.metadata;
  return { ...step, rewards, score: Math.max(before.score, step.score), metadata };
}

function checked(call: ListedCall, tools: readonly RegisteredTool[]) {
  if (call.kind === "malformed") return call;
  const schema = tools.find(({ name }) => name === call.name)?.input;
  return checkCall(tools, call.name, call.spelled ? typedArguments(call.input, schema) : call.input);
}
