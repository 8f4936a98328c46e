export type { Gym } from "./gym.js";
export type { Limits } from "./limits.js";
export { type GymSettings, openGym } from "./open-gym.js";
export { type Server, type ServerSettings, startServer } from "./start-server.js";
