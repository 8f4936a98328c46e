// Each /envs/NAME is a whole OpenEnv server.

export { serveOpenEnv } from "./routes.js";
export { serveOpenEnvSocket } from "./socket.js";
