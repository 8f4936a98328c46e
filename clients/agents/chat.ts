import type { Observation } from "../../envs/core/environment.js";
import { Random } from "../../envs/core/random.js";
import type { Decision, ModelCall, Play, PlayContext } from "./agent.js";
import type { AssistantMessage, Message, Model, ToolCall, ToolDefinition } from "./model.js";

export type Effort = { readonly maxTokens: number; readonly think: boolean; readonly useTools: boolean };

export function fullEffort(model: Model): Effort {
  return { maxTokens: model.info.sampling.max_tokens, think: true, useTools: true };
}

/** One episode's talk with a model. It only grows, so a server can reuse its cache of the start. */
export class Chat {
  readonly #model: Model;
  readonly #signal: AbortSignal | undefined;
  readonly #seeds: Random;
  readonly #messages: Message[] = [];
  #reported = 0;
  #tools: readonly ToolDefinition[] = [];

  constructor(model: Model, instructions: string, first: Observation, context: PlayContext) {
    this.#model = model;
    this.#signal = context.signal;
    this.#seeds = new Random(context.samplingSeed);
    if (instructions.trim()) this.#messages.push({ role: "system", content: instructions });
    this.observe(first);
  }

  observe(observation: Observation): void {
    this.#tools = (observation.tools as readonly ToolDefinition[] | undefined) ?? this.#tools;
    this.tell(observation.prompt);
  }

  /** Adds a user message. Some chat templates refuse two in a row, so neighbours are joined. */
  tell(content: string): void {
    const last = this.#messages.at(-1);
    if (last?.role !== "user") this.#messages.push({ role: "user", content });
    else this.#messages.splice(-1, 1, { role: "user", content: `${last.content}\n\n${content}` });
  }

  async ask(effort: Effort): Promise<{ message: AssistantMessage; call: ModelCall }> {
    const tools = effort.useTools ? this.#tools : [];
    const settings = {
      max_tokens: effort.maxTokens,
      seed: this.#seeds.int(0, 2 ** 31 - 2),
      think: effort.think && this.#model.info.thinking,
    };
    const request = { messages: [...this.#messages], tools, ...settings };
    const { message, ...usage } = await this.#model.chat(request, this.#signal);
    this.#messages.push(message);
    const call: ModelCall = {
      messages: this.#messages.slice(this.#reported),
      tools: tools.map((tool) => tool.function.name),
      ...settings,
      ...usage,
    };
    this.#reported = this.#messages.length;
    return { message, call };
  }

  /** Calls the model once and plays its reply: each native tool call is a step, and plain text is one. */
  async *turn(effort: Effort): Play<Observation> {
    const { message, call } = await this.ask(effort);
    const [firstCall, ...laterCalls] = message.tool_calls ?? [];
    if (!firstCall) {
      const observation = yield {
        action: { text: message.content },
        reasoning: message.thinking,
        calls: [call],
      };
      this.observe(observation);
      return observation;
    }
    const reasoning = [message.thinking, message.content].filter(Boolean).join("\n\n");
    let observation = yield* this.#useTool(firstCall, { reasoning, calls: [call] });
    for (const toolCall of laterCalls) observation = yield* this.#useTool(toolCall, {});
    return observation;
  }

  async *#useTool({ id, name, input }: ToolCall, about: Omit<Decision, "action">): Play<Observation> {
    const observation = yield { action: { type: "use_tool", tool: name, input }, ...about };
    this.#messages.push({ role: "tool", content: observation.prompt, tool_name: name, call_id: id });
    return observation;
  }
}
