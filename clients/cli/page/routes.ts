import { readFile } from "node:fs/promises";
import { packagePath } from "../../../envs/core/package-root.js";
import type { Routes } from "../../../server/transports/http.js";
import type { ModelSettings } from "../../agents/models/open.js";
import { serveRelay } from "./relay.js";

/** Every file of the page, by its route. No request names a file. */
const FILES = {
  "/": ["index.html", "text/html"],
  "/app.js": ["app.js", "text/javascript"],
  "/app.css": ["app.css", "text/css"],
  "/Temml.woff2": ["Temml.woff2", "font/woff2"],
  "/icon.svg": ["icon.svg", "image/svg+xml"],
} as const;

const HEADERS = {
  // The page runs only its own script, and talks only to the server that it came from.
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; " +
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-cache",
};

/** The routes of the web page, and of its relay to `settings.model`. Without a model it offers none. */
export function pageRoutes(settings: ModelSettings = {}): Routes {
  return (app, sockets) => {
    for (const [route, [file, type]] of Object.entries(FILES)) {
      // The files hold no data, and the page has to load before it can ask for the token.
      app.get(route, { config: { public: true } }, async (_request, reply) => {
        const content = await readFile(packagePath(`dist/web/${file}`)).catch(() => undefined);
        if (!content) return reply.code(503).send("The web page is not built. Run `make build`.\n");
        return reply
          .headers(HEADERS)
          .type(type.startsWith("font/") ? type : `${type}; charset=utf-8`)
          .send(content);
      });
    }
    serveRelay(app, sockets, settings);
  };
}
