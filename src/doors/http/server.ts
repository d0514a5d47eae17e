// biome-ignore lint/style/noRestrictedImports: this socket only listens
import type { RequestListener, Server } from "node:http";
import Fastify, { type FastifyError, type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import type { Logger } from "pino";
import { because } from "../../base/errors/cause.ts";
import { explain, invalidField, notFound, PalancaError, STATUS } from "../../base/errors/errors.ts";
import { toJson } from "../../base/json/json.ts";
import { parseBody } from "../../base/request-body.ts";
import { overLimit } from "../../base/settings/limits.ts";
import type { Settings } from "../../base/settings/settings.ts";

export const sendJson = (reply: FastifyReply, value: unknown, status = 200) =>
  sendWritten(reply, toJson(value), status);

export function sendWritten(reply: FastifyReply, json: string | Buffer, status = 200): FastifyReply {
  return reply
    .code(status)
    .header("content-type", "application/json; charset=utf-8")
    .header("cache-control", "no-store")
    .send(json);
}

const ANY_PAGE = {
  "access-control-allow-origin": "*",
  "access-control-expose-headers": "www-authenticate, retry-after",
};

/** CORS, for routes that never look at a cookie: a page of any site may call them, with credentials of its own. */
export const openToPages = {
  answer: ANY_PAGE,
  preflight: ({ headers }: FastifyRequest, reply: FastifyReply) =>
    reply
      .code(204)
      .headers({
        ...ANY_PAGE,
        "access-control-allow-methods": "GET, POST, DELETE",
        "access-control-allow-headers": headers["access-control-request-headers"] ?? "",
        "access-control-max-age": 7200,
        vary: "access-control-request-headers",
      })
      .send(),
};

export function refusalFor(
  error: FastifyError,
  request: FastifyRequest,
  { limits }: Settings,
  log: Logger,
): PalancaError {
  if (error.code === "FST_ERR_CTP_BODY_TOO_LARGE") {
    const { bodyLimit } = request.routeOptions;
    const setting = (["upload_bytes", "body_bytes"] as const).find((name) => limits[name] === bodyLimit);
    if (setting) return overLimit(limits, setting, because("request_too_large", "Send less at once."));
    return new PalancaError(
      "limit_exceeded",
      because("route_body_too_large", `This route takes a body of at most ${bodyLimit} bytes.`, { max: bodyLimit }),
      "Send less.",
    );
  }
  const isTheirs = !(error instanceof PalancaError) && error.statusCode && error.statusCode < 500;
  return isTheirs
    ? invalidField("", because("malformed_request", error.message, { detail: error.message }), "Correct the request.")
    : explain(error, log);
}

const noRoute = ({ method, url }: FastifyRequest) =>
  notFound(
    "route",
    `${method} ${url.split("?")[0]}`,
    because("route_not_found", "Actions are POST /api/v1/<alias>; /api/v1/docs lists them."),
  );

/** Routes check their input with zod, so Fastify's own compilers are left out of the build. */
function noSchemas(): never {
  throw new Error("A route cannot have a Fastify schema");
}

/**
 * The web framework, on a socket that is already bound. Every body is read as JSON, whatever it is labelled, and every
 * error leaves as `{error}`.
 */
export function createApp(
  server: Server,
  settings: Settings,
  log: Logger,
): { app: FastifyInstance; listener: RequestListener } {
  const refuse = (error: FastifyError, request: FastifyRequest, reply: FastifyReply) => {
    const refusal = refusalFor(error, request, settings, log);
    log.debug({ method: request.method, route: request.routeOptions.url, code: refusal.code }, "refused");
    // Closing while the client is still sending would reach it as a broken pipe, and not as this answer.
    reply.removeHeader("connection");
    if (refusal.code === "unauthenticated" && !reply.hasHeader("www-authenticate"))
      reply.header("www-authenticate", 'Bearer realm="Palanca"');
    if (refusal.code === "rate_limited") reply.header("retry-after", request.url.startsWith("/api/auth/") ? 900 : 1);
    sendJson(reply, { error: refusal.body }, STATUS[refusal.code]);
  };
  const app = Fastify({
    serverFactory: () => server,
    bodyLimit: settings.limits.body_bytes,
    trustProxy: settings.trustProxy.length ? settings.trustProxy : false,
    routerOptions: { maxParamLength: 300 },
    frameworkErrors: refuse,
    schemaController: { compilersFactory: { buildValidator: noSchemas, buildSerializer: noSchemas } },
  });
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, (_: FastifyRequest, bytes: Buffer) =>
    parseBody(bytes, settings.limits),
  );
  app.setErrorHandler(refuse);
  // Before the body is read, so that an unauthenticated client cannot make the server buffer or parse one.
  app.addHook("onRequest", (request, _, next) => next(request.is404 ? noRoute(request) : undefined));
  app.setNotFoundHandler((request) => {
    throw noRoute(request);
  });
  return { app, listener: app.routing };
}
