import { CALL_FORMAT, parseCompletion } from "../../../envs/tools/tool-call.js";
import { type Model, ModelError, type ModelRequest, type ToolDefinition } from "../../agents/model.js";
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

/** Asks the model for one tool call, natively and then in text, and says in which form it made one. */
export async function probeTools(model: Model): Promise<"native" | "text" | "none" | "cut_off"> {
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
      const { message, cut_off } = withUntaggedCall(await ask(ASK, [CALCULATOR]), ["calculator"], "probe");
      if (message.tool_calls?.some(({ name }) => name === "calculator")) return "native";
      if (cut_off) return "cut_off";
    } catch (error) {
      // A server started without a tool parser refuses the definitions.
      if (!(error instanceof ModelError && error.kind === "refused")) throw error;
    }
  }
  const { message, cut_off } = await ask(
    `${ASK}\nTo use a tool, reply with ${CALL_FORMAT}\n- calculator(expression)`,
  );
  const written = parseCompletion(message.content);
  if (written.kind === "call" && written.name === "calculator") return "text";
  return cut_off ? "cut_off" : "none";
}
