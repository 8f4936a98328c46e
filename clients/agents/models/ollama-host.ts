import { ModelError } from "../model.js";

const DEFAULT_PORT = "11434";

/** Reads an address in any form that Ollama takes in `OLLAMA_HOST`, and gives the URL that a client calls. */
export function ollamaUrl(setting = ""): string {
  const text = setting.trim().replace(/^(["'])(.*)\1$/, "$2");
  const [, scheme, login = "", authority = "", path = ""] =
    /^(?:([a-z]+):\/\/)?([^/]*@)?([^/]*)(.*)$/is.exec(text) ?? [];
  const bareIpv6 = !authority.startsWith("[") && authority.split(":").length > 2;
  const [, host = "", port] = bareIpv6
    ? ["", `[${authority}]`]
    : (/^(.*?)(?::(\d*))?$/s.exec(authority) ?? []);
  const suffix = port || (scheme ? "" : DEFAULT_PORT);
  const url = URL.parse(`${scheme ?? "http"}://${login}${host || "127.0.0.1"}:${suffix}${path}`);
  if (!url || !/^https?:$/.test(url.protocol)) {
    const shown = JSON.stringify(text.replace(login, ""));
    throw new ModelError("refused", `${shown} is not an Ollama address. Write host, host:port or a URL.`);
  }
  // A server listens on these to mean "everywhere"; a client reaches it on loopback.
  if (url.hostname === "0.0.0.0") url.hostname = "127.0.0.1";
  if (url.hostname === "[::]") url.hostname = "[::1]";
  return url.href.replace(/\/+$/, "");
}
