// What the author of an environment, a task family or a tool needs.

export { z } from "zod";
export { type CheckSettings, checkEnvironment } from "./core/check/environment.js";
export type { Environment, Observation, Outside, Start, TextAction, Transition } from "./core/environment.js";
export { GymError } from "./core/errors.js";
export { Random } from "./core/random.js";
export type { Grader, Verdict } from "./graders/grader.js";
export type { Sandbox } from "./sandbox/sandbox.js";
export { startSandbox } from "./sandbox/start.js";
export type { CheckResult, Family, LevelledFamily, Problem } from "./selfevo/family.js";
export { settleAndGrade as grade } from "./tasks/settle/settle.js";
export type { ToolContext } from "./tools/registry.js";
export type { Tool, ToolResult } from "./tools/tool.js";
