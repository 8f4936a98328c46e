import type { FastifyError, FastifyInstance, FastifyRequest } from "fastify";
import { LRUCache } from "lru-cache";
import { GymError } from "../../../envs/core/errors.js";
import type { Gym } from "../../gym.js";
import { whileAdmitted } from "../intake.js";
import { parseJson } from "../json-text.js";
import { errorData, httpStatus } from "./errors.js";
import { answerMcp, mcpParseFailure } from "./mcp.js";
import { openApiOf, schemasOf } from "./schemas.js";
import { labelOf, objectOf, type Result, Session } from "./session.js";

type Route = { Params: { env: string }; Querystring: { episode_id?: unknown }; Body: Buffer | undefined };
type Request = FastifyRequest<Route>;
type Handler = (request: Request) => Promise<Result>;

/** Adds OpenEnv's HTTP routes under /envs/NAME. */
export function serveOpenEnv(app: FastifyInstance, gym: Gym): void {
  app.register(
    async (scope) => {
      // Bodies meet the same limits and errors as a socket's frames. As bytes they wait outside the heap.
      scope.removeAllContentTypeParsers();
      scope.addContentTypeParser(
        "*",
        { parseAs: "buffer", bodyLimit: gym.limits.frame_bytes },
        (_, bytes, done) => done(null, bytes),
      );
      scope.setErrorHandler((thrown: FastifyError, _request, reply) => {
        const error = asGymError(thrown);
        return reply.code(httpStatus(error)).send({ ...errorData(error), detail: error.message });
      });
      describe(scope, gym);
      play(scope, gym);
    },
    { prefix: "/envs/:env" },
  );
}

function describe(app: FastifyInstance, gym: Gym): void {
  const info = (request: Request) => gym.environment(request.params.env);
  app.get<Route>("/health", { config: { public: true } }, async (request, reply) => {
    info(request);
    return gym.healthy ? { status: "healthy" } : reply.code(503).send({ status: "unhealthy" });
  });
  app.get<Route>("/metadata", async (request) => {
    const { name, description, version } = info(request);
    return { name, description, version: String(version) };
  });
  app.get<Route>("/schema", async (request) => schemasOf(info(request)));
  app.get<Route>("/openapi.json", async (request) => openApiOf(info(request), `/envs/${request.params.env}`));
}

/** HTTP has no connection to hold an episode, so there `episode_id` says which one a request is for. */
function play(app: FastifyInstance, gym: Gym): void {
  const sessions = new LRUCache<string, Session>({
    maxSize: gym.limits.open_episodes,
    sizeCalculation: () => 1,
    dispose: (session) => session.close(),
  });
  const read = (request: Request) =>
    request.body?.length ? parseJson(request.body.toString(), gym.limits) : {};
  const keyOf = (request: Request, label: unknown) => {
    const { name, version } = gym.environment(request.params.env);
    return `${name}-v${version}/${labelOf(label) ?? ""}`;
  };
  const find = (request: Request, label: unknown) =>
    sessions.get(keyOf(request, label)) ?? new Session(gym, request.params.env);

  app.post<Route>(
    "/reset",
    admitted(async (request) => {
      const body = objectOf(read(request), "the body");
      const key = keyOf(request, body.episode_id);
      const session = new Session(gym, request.params.env);
      const result = await session.reset(body);
      sessions.set(key, session);
      return result;
    }),
  );
  app.post<Route>(
    "/step",
    admitted(async (request) => {
      const body = objectOf(read(request), "the body");
      const caller = {
        get gone(): boolean {
          return request.socket.destroyed;
        },
      };
      return find(request, body.episode_id).step(objectOf(body.action, "the body's action"), caller);
    }),
  );
  app.get<Route>("/state", async (request) => find(request, request.query.episode_id).state());
  app.post<Route>("/mcp", async (request) => {
    gym.environment(request.params.env);
    try {
      return answerMcp(gym, request.params.env, read(request));
    } catch (error) {
      return mcpParseFailure(GymError.from(error));
    }
  });
}

function admitted(handle: Handler): Handler {
  return (request) => whileAdmitted(request.body?.length ?? 0, () => handle(request));
}

function asGymError(error: FastifyError): GymError {
  if (error instanceof GymError || (error.statusCode ?? 500) >= 500) return GymError.from(error);
  return new GymError(error.statusCode === 413 ? "TOO_LARGE" : "INVALID_REQUEST", error.message);
}
