import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import type { ReadableStream } from "node:stream/web";
import { z } from "zod";
import type { Json } from "../../../envs/core/json.js";
import type { ModelReply, OnText } from "../model.js";
import { classify, type Endpoint } from "./endpoint.js";

const text = z.string().nullish();
const call = z.object({
  index: z.number().nullish(),
  id: text,
  function: z.object({ name: text, arguments: text }).nullish(),
});
const said = z.object({
  content: text,
  refusal: text,
  reasoning: text,
  reasoning_content: text,
  tool_calls: z.array(call).nullish(),
});

/** A whole completion, or one event of a streamed one. */
const part = z.object({
  error: z
    .union([z.string(), z.object({ message: z.string() }).transform((error) => error.message)])
    .nullish(),
  choices: z
    .array(z.object({ finish_reason: text, message: said.nullish(), delta: said.nullish() }))
    .nullish(),
  usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }).nullish(),
});

type WrittenCall = { index?: number | null; id: string; name: string; input: string };

const NOT_A_REPLY = "its reply to /chat/completions is not in OpenAI's format";

async function* eventsOf(response: Response): AsyncGenerator<unknown> {
  const input = Readable.fromWeb(response.body as ReadableStream);
  for await (const line of createInterface({ input, crlfDelay: Infinity })) {
    const data = /^data:(.*)$/s.exec(line)?.[1]?.trim();
    if (data && data !== "[DONE]") yield JSON.parse(data);
  }
}

/** Joins a completion, streamed or whole. Its `opaque` names the field that its thinking came in. */
export async function readReply(
  response: Response,
  endpoint: Endpoint,
  onText?: OnText,
): Promise<ModelReply> {
  const streamed = response.headers.get("content-type")?.includes("event-stream") ?? false;
  const whole = { content: "", thinking: "", refusal: "", field: "", finish: "" };
  const calls: WrittenCall[] = [];
  let usage = { prompt_tokens: 0, completion_tokens: 0 };

  for await (const event of streamed ? eventsOf(response) : [await response.json()]) {
    const { data } = part.safeParse(event);
    if (!data) throw endpoint.failure("crashed", NOT_A_REPLY);
    if (data.error) throw endpoint.failure(classify(500, data.error), data.error);
    usage = data.usage ?? usage;
    const choice = data.choices?.[0];
    whole.finish = choice?.finish_reason || (choice?.message ? "stop" : whole.finish);
    const { content, refusal, reasoning, reasoning_content, tool_calls } =
      choice?.delta ?? choice?.message ?? {};
    const thinking = reasoning_content || reasoning;
    if (thinking) {
      whole.field = reasoning_content ? "reasoning_content" : "reasoning";
      onText?.({ kind: "thinking", text: thinking });
    }
    if (content) onText?.({ kind: "content", text: content });
    whole.thinking += thinking ?? "";
    whole.content += content ?? "";
    whole.refusal += refusal ?? "";
    for (const [place, piece] of (tool_calls ?? []).entries()) {
      addPiece(calls, streamed ? piece : { ...piece, index: place });
    }
  }

  const { content, thinking, refusal, field, finish } = whole;
  if (!finish) throw endpoint.failure("crashed", streamed ? "its reply stops before the end" : NOT_A_REPLY);
  if (finish === "content_filter") throw endpoint.failure("refused", "its content filter withheld the reply");
  if (finish === "model_length") throw endpoint.failure("context", "the reply filled the model's context");
  if (["error", "abort", "insufficient_system_resource"].includes(finish)) {
    throw endpoint.failure("crashed", `it ended the reply with the finish reason ${finish}`);
  }
  const cut_off = finish === "length";
  const inputs = calls.map(({ input }) => readArguments(input));
  const malformed = !cut_off && inputs.includes(undefined) ? "malformed_call" : undefined;
  return {
    message: {
      role: "assistant",
      content: content || refusal,
      thinking,
      tool_calls: calls.map(({ id, name, input }, place) => ({
        id: id || `call_${place}`,
        name,
        input: inputs[place] ?? input,
      })),
      opaque: field ? [field] : undefined,
    },
    cut_off,
    mistake: refusal ? "refusal" : malformed,
    ...usage,
  };
}

/** Without an index, a piece that names a tool begins the next call, unless it has the last one's id. */
function addPiece(calls: WrittenCall[], { index, id, function: called }: z.infer<typeof call>): void {
  const last = calls.at(-1);
  const begins = called?.name && last?.name && !(id && id === last.id);
  let own =
    typeof index === "number" ? calls.find((each) => each.index === index) : begins ? undefined : last;
  if (!own) {
    own = { index, id: "", name: "", input: "" };
    calls.push(own);
  }
  own.id = id || own.id;
  own.name = called?.name || own.name;
  own.input += called?.arguments ?? "";
}

function readArguments(written: string): Json | undefined {
  try {
    return JSON.parse(written.trim() || "{}") as Json;
  } catch {
    return undefined;
  }
}
