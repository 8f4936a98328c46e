import type { Sandbox } from "../sandbox/sandbox.js";
import { calculator } from "../tools/calculator/calculator.js";
import { type ToolDefinition, toolDefinition } from "../tools/definitions.js";
import { javascriptExecutor } from "../tools/executors/javascript.js";
import { pythonExecutor } from "../tools/executors/python.js";
import { type SearchContext, searchTool } from "../tools/search/search.js";
import type { Tool } from "../tools/tool.js";

export type ToolContext = SearchContext & { readonly sandbox: Sandbox; readonly seed: number };

const TOOLS = {
  calculator,
  search_tool: searchTool,
  python_code_executor: pythonExecutor,
  javascript_code_executor: javascriptExecutor,
};

export type ToolName = keyof typeof TOOLS;

export const TOOL_NAMES = Object.keys(TOOLS) as ToolName[];
export const DEFAULT_TOOLS = TOOL_NAMES.filter((name) => name !== "javascript_code_executor");

const DEFINITIONS = new Map(TOOL_NAMES.map((name) => [name, toolDefinition(toolNamed(name))]));

export function toolNamed(name: ToolName): Tool<unknown, ToolContext> {
  return TOOLS[name];
}

export function definitionOf(name: ToolName): ToolDefinition {
  return DEFINITIONS.get(name) as ToolDefinition;
}
