import { on, once } from "node:events";
import { WebSocket } from "ws";

export const TASK = { question: "What is 17 * 23?", expected: "391" };
export const CALCULATE = { type: "use_tool", tool: "calculator", input: "17 * 23" };
export const SUBMIT = { type: "submit", answer: "391" };

/** A bare OpenEnv socket. `ask` sends one message and waits for the next reply. */
export async function openSocket(url: string, path = "/envs/selfevo/ws") {
  const socket = new WebSocket(url.replace("http", "ws") + path);
  const replies = on(socket, "message");
  await once(socket, "open");
  const send = (type: unknown, data?: unknown) => socket.send(JSON.stringify({ type, data }));
  const next = async () => JSON.parse(String((await replies.next()).value[0]));
  const ask = (type: unknown, data?: unknown) => {
    send(type, data);
    return next();
  };
  return { socket, send, next, ask };
}

/** A GET, or with a body a POST. A string is sent as it is. */
export async function request(url: string, body?: unknown) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const headers = { "content-type": "application/json" };
  const response = await fetch(url, body === undefined ? {} : { method: "POST", headers, body: text });
  return { status: response.status, body: JSON.parse(await response.text()) };
}
