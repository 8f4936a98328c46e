import { CUT_OFF } from "../../envs/core/cut-off.js";
import type { Observation } from "../../envs/core/environment.js";
import { isJsonObject, type JsonObject } from "../../envs/core/json.js";
import { Random } from "../../envs/core/random.js";
import { stripThinking } from "../../envs/graders/answers/thinking.js";
import { shortened } from "../../envs/graders/verdict.js";
import type { Decision, ModelCall, Play, PlayContext } from "./agent.js";
import type {
  AssistantMessage,
  Message,
  Mistake,
  Model,
  ModelReply,
  ToolCall,
  ToolDefinition,
} from "./model.js";
import { MARKED_ANSWER, withUntaggedCall } from "./untagged-call.js";

export type Effort = {
  readonly maxTokens: number;
  readonly think: boolean;
  /** Only a reply's first call is run. A later one is written blind, without the first one's result. */
  readonly oneCall?: boolean;
  /** The environment may take empty text for an answer, so any reply of no use is sent as one that was cut off. */
  readonly markMistakes?: boolean;
};

type Asked = {
  readonly message: AssistantMessage;
  readonly call: ModelCall;
  /** Whether the reply, as it was written, holds a marked answer. */
  readonly answers: boolean;
};

export function fullEffort(model: Model): Effort {
  return { maxTokens: model.info.sampling.max_tokens, think: true };
}

const TOLD: Readonly<Record<Mistake, string>> = {
  empty: "Your reply was empty: it had no text and no valid tool call.",
  malformed_call: "Your tool call was malformed, so it was not run.",
  repetition: "Your reply repeated itself and was stopped, so it has no answer.",
  refusal: "Your reply was a refusal, so it has no answer.",
};

/** Without this, a model that answers beside a call sends the same reply until its steps run out. */
const NOT_SUBMITTED =
  "A reply that calls a tool submits no answer. To submit one, reply with it and no call.";

/** With native tools any text is an answer. A call that names no tool uses a step and submits nothing. */
const NO_CALL = { type: "use_tool", tool: "" };

/** Of a reply of no use, the chat keeps so much text and so much thinking. Two whole ones can fill the context. */
const KEPT_CHARACTERS = 400;

/** What the model is told after a mistake. The environment's words for the action that stood for it are left out. */
export function afterMistake(mistake: Mistake, action: JsonObject, { prompt }: Observation): string {
  const rest = action.type === NO_CALL.type ? "" : prompt.replace(CUT_OFF, "").trim();
  return `${TOLD[mistake]}\n\n${rest || "Go on with the task."}`;
}

/** One episode's talk with a model. It only grows, so a server can reuse its cache of the start. */
export class Chat {
  readonly #model: Model;
  readonly #context: PlayContext;
  readonly #seeds: Random;
  readonly #native: boolean;
  #messages: Message[] = [];
  #reported = 0;
  #tools: readonly ToolDefinition[] = [];
  #toolsSent = "";

  constructor(model: Model, instructions: string, first: Observation, context: PlayContext) {
    this.#model = model;
    this.#context = context;
    this.#seeds = new Random(context.samplingSeed);
    this.#native = first.tools !== undefined;
    this.#noteTools(first);
    const given = Array.isArray(first.messages) ? first.messages.filter(isJsonObject) : [];
    const chat = given.length > 0 ? given : [{ role: "user", content: first.prompt }];
    const isSystem = ({ role }: JsonObject): boolean => role === "system" || role === "developer";
    // Many chat templates take one system message, at the start.
    const system = [instructions, ...chat.filter(isSystem).map(({ content }) => String(content))]
      .filter((text) => text.trim())
      .join("\n\n");
    if (system) this.#messages.push({ role: "system", content: system });
    for (const { role, content } of chat.filter((message) => !isSystem(message))) {
      if (role === "assistant") this.#messages.push({ role, content: String(content) });
      else this.tell(String(content));
    }
  }

  observe(observation: Observation): void {
    this.#noteTools(observation);
    this.tell(observation.prompt);
  }

  /** Adds a user message. Some chat templates refuse two in a row, so neighbours are joined. */
  tell(content: string): void {
    const last = this.#messages.at(-1);
    if (last?.role !== "user") this.#messages.push({ role: "user", content });
    else this.#messages.splice(-1, 1, { role: "user", content: `${last.content}\n\n${content}` });
  }

  async ask(effort: Effort): Promise<Asked> {
    const tools = this.#tools;
    const names = tools.map((tool) => tool.function.name);
    if (names.join() !== this.#toolsSent) {
      // A signature may cover all that came before its thinking, the tools included.
      this.#messages = this.#messages.map((old) => ("opaque" in old ? { ...old, opaque: undefined } : old));
      this.#toolsSent = names.join();
    }
    const { thinking, sampling } = this.#model.info;
    const settings = {
      max_tokens: effort.maxTokens,
      seed: this.#seeds.int(0, 2 ** 31 - 2),
      think: (sampling.think ?? effort.think) && thinking,
    };
    const request = { messages: [...this.#messages], tools, one_call: effort.oneCall, ...settings };
    const given = await this.#model.chat(request, this.#context.signal, this.#context.onText);
    const reply = withUntaggedCall(given, names, `call_${this.#messages.length}`);
    const { message: written, ...usage } = reply;
    const mistake = mistakeOf(reply);
    // Calls that are not played get no results, and servers refuse a chat that holds such calls.
    const unusable = reply.cut_off || mistake;
    const played = unusable ? undefined : written.tool_calls?.slice(0, effort.oneCall ? 1 : undefined);
    const message = { ...written, tool_calls: played };
    const messages = [...this.#messages.slice(this.#reported), message];
    this.#messages.push(unusable ? startOf(message) : message);
    this.#reported = this.#messages.length;
    const unplayed = unusable && written.tool_calls?.length ? written.tool_calls : undefined;
    return {
      message,
      call: { messages, tools: names, ...settings, ...usage, mistake, unplayed },
      answers: MARKED_ANSWER.test(stripThinking(given.message.content)),
    };
  }

  /** Calls the model once and plays its reply: each native tool call is a step, and plain text is one. */
  async *turn(effort: Effort): Play<Observation> {
    const { message, call, answers } = await this.ask(effort);
    const observation = yield* this.#play(message, call, effort);
    if (answers && observation.tool_output !== undefined && observation.submission_score === undefined) {
      const last = this.#messages.pop() as Message;
      this.#messages.push({ ...last, content: `${last.content}\n\n${NOT_SUBMITTED}` });
    }
    return observation;
  }

  async *#play(message: AssistantMessage, call: ModelCall, effort: Effort): Play<Observation> {
    const [firstCall, ...laterCalls] = message.tool_calls ?? [];
    if (!firstCall) return yield* this.#say(message, call, effort);
    const reasoning = [message.thinking, message.content].filter(Boolean).join("\n\n");
    // A completion is charged only when it is sent as text.
    const written = `<tool_call>${JSON.stringify({ name: firstCall.name, arguments: firstCall.input })}</tool_call>`;
    const charged = this.#context.terms?.thinking_cost
      ? { action: { text: this.#text(reasoning, written) } }
      : {};
    let observation = yield* this.#useTool(firstCall, { reasoning, calls: [call], ...charged });
    for (const toolCall of laterCalls) observation = yield* this.#useTool(toolCall, {});
    return observation;
  }

  /** A reply as an environment is to read it. One that is of no use holds no answer. */
  textAction({ content, thinking = "" }: AssistantMessage, { cut_off, mistake }: ModelCall): JsonObject {
    if (cut_off || mistake === "repetition")
      return { text: this.#text(thinking, content), finish_reason: "length" };
    return { text: this.#text(thinking, mistake ? "" : content) };
  }

  async *#say(message: AssistantMessage, call: ModelCall, { markMistakes }: Effort): Play<Observation> {
    const { mistake } = call;
    let action = this.textAction(message, call);
    if (mistake && !action.finish_reason) {
      if (this.#native) action = NO_CALL;
      else if (markMistakes) action = { ...action, finish_reason: "length" };
    }
    const observation = yield { action, reasoning: message.thinking, calls: [call] };
    this.#noteTools(observation);
    this.tell(mistake ? afterMistake(mistake, action, observation) : observation.prompt);
    if (call.cut_off && call.tools.length > 0) this.tell("No tool was run.");
    return observation;
  }

  async *#useTool({ id, name, input }: ToolCall, about: Partial<Decision>): Play<Observation> {
    const observation = yield { action: { type: "use_tool", tool: name, input }, ...about };
    this.#noteTools(observation);
    this.#messages.push({ role: "tool", content: observation.prompt, tool_name: name, call_id: id });
    return observation;
  }

  /** A server hands the thinking over apart. It is put back where the episode prices it or looks for its end. */
  #text(thinking: string, content: string): string {
    const { terms } = this.#context;
    const wanted = terms?.thinking_cost || terms?.thinking === "prefilled";
    return wanted && thinking ? `<think>${thinking}</think>${content}` : content;
  }

  #noteTools({ tools }: Observation): void {
    this.#tools = (tools as readonly ToolDefinition[] | undefined) ?? this.#tools;
  }
}

/** Signed thinking is valid only whole, so it is left out. */
function startOf({ role, content, thinking }: AssistantMessage): AssistantMessage {
  const start = (text: string): string => shortened(text, KEPT_CHARACTERS);
  return { role, content: start(content), thinking: thinking && start(thinking) };
}

function mistakeOf({ mistake, cut_off, message }: ModelReply): Mistake | undefined {
  if (mistake || cut_off || message.tool_calls?.length) return mistake;
  return stripThinking(message.content).trim() ? undefined : "empty";
}
