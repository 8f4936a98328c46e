import { CALL_FORMAT, parseCompletion } from "../../../envs/tools/tool-call.js";
import {
  type Model,
  ModelError,
  type ModelInfo,
  type ModelRequest,
  type ToolDefinition,
} from "../../agents/model.js";
import { withUntaggedCall } from "../../agents/untagged-call.js";

/** Room for a short thought, in a model whose thinking cannot be turned off. */
const PROBE_TOKENS = 512;
const ASK = "Call the calculator tool to work out 1234 * 5678.";
const CALCULATOR: ToolDefinition = {
  type: "function",
  function: {
    name: "calculator",
    description: "Works out an arithmetic expression.",
    parameters: { type: "object", properties: { expression: { type: "string" } }, required: ["expression"] },
  },
};

export type Probed = "native" | "text" | "none" | "cut_off";

/** Asks the model for one tool call, natively and then in text, and says in which form it made one. */
export async function probeTools(model: Model): Promise<Probed> {
  const ask = (content: string, tools?: ModelRequest["tools"]): ReturnType<Model["chat"]> =>
    model.chat({
      messages: [{ role: "user", content }],
      tools,
      max_tokens: PROBE_TOKENS,
      seed: 0,
      think: false,
    });
  if (model.info.tools) {
    try {
      const { message, cut_off, mistake } = withUntaggedCall(
        await ask(ASK, [CALCULATOR]),
        ["calculator"],
        "probe",
      );
      if (!mistake && !cut_off && message.tool_calls?.some(({ name }) => name === "calculator"))
        return "native";
      if (cut_off) return "cut_off";
    } catch (error) {
      // A server started without a tool parser refuses the definitions, or fails on them.
      if (!(error instanceof ModelError && (error.kind === "refused" || error.kind === "crashed")))
        throw error;
    }
  }
  const { message, cut_off } = await ask(
    `${ASK}\nTo use a tool, reply with ${CALL_FORMAT}\n- calculator(expression)`,
  );
  const written = parseCompletion(message.content);
  if (written.kind === "call" && written.name === "calculator") return "text";
  return cut_off ? "cut_off" : "none";
}

/** What to do about a probe's result. Absent when nothing is wrong. */
export function adviceFor(probed: Probed, { provider, tools, sampling }: ModelInfo): string | undefined {
  if (probed === "native") return undefined;
  if (probed === "text") return tools ? "its native call failed. Pass --interface text." : undefined;
  if (probed === "none") return "it may score little where a task needs tools. Try a larger model.";
  const lead = "the short test says nothing of its calls.";
  if (sampling.max_tokens < PROBE_TOKENS) return `${lead} Raise --max-tokens.`;
  // Only Ollama heeds the probe's own request not to think.
  const mayThink = sampling.think ?? provider !== "ollama";
  return mayThink
    ? `${lead} Try again with --think off.`
    : `${lead} It wrote ${PROBE_TOKENS} tokens with thinking off; zerogym run shows what it writes.`;
}
