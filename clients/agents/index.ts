// Nothing here imports from Node, so the web page runs these agents in the browser.

export type { Agent, Decision, ModelCall } from "./agent.js";
export { BASELINES, type Baseline, baselineAgent, modelAgent } from "./create.js";
export {
  type Message,
  type Model,
  ModelError,
  type ModelErrorKind,
  type ModelInfo,
  type ModelReply,
  type ModelRequest,
  type OnText,
  type Piece,
} from "./model.js";
export { type PlayedStep, playEpisode } from "./play.js";
