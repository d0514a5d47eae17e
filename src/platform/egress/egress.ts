import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import type { Dispatcher } from "undici";
import { because } from "../../base/errors/cause.ts";
import { messageOf, PalancaError } from "../../base/errors/errors.ts";
import { VERSION } from "../../base/package.ts";
import type { Limits } from "../../base/settings/limits.ts";
import {
  type Abortable,
  ACCEPT_ENCODING,
  decompress,
  exchange,
  locationOf,
  type Reply,
  type RequestProgress,
  type Sink,
} from "./exchange.ts";
import { bareHost, type Guard } from "./guard.ts";
import { guardedLookup } from "./lookup.ts";
import type { Routes } from "./routes.ts";

export interface Outbound {
  url: URL;
  /** The path and query exactly as they go on the wire, where `URL` would spell them differently. */
  target?: string;
  method: string;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body?: string | Uint8Array;
  /** An admin typed this host into a definition, so it may be private. */
  trusted: boolean;
  /** For everything: connecting, redirects and the whole body. */
  timeoutMs: number;
  signal?: AbortSignal;
  /** The body holds a credential, so it may not follow a redirect to another origin. */
  secretInBody?: boolean;
  /** Called before a redirect to another origin is followed. It throws to refuse. */
  checkRedirect?(url: URL): void;
  /** Returns a redirect without following it, for a client that follows it itself. */
  keepRedirect?: boolean;
  sink?: Sink;
  /** In place of the `response_bytes` limit. */
  maxBytes?: number;
  /** Updated as the request proceeds. */
  progress?: RequestProgress;
}

export interface Response extends Reply {
  /** Where the reply came from, after redirects. */
  url: URL;
}

/** The request failed in transit or timed out, so a retry may succeed. */
export class NetworkError extends PalancaError {}

const MAX_REDIRECTS = 10;
/** Any other header may be a credential, so only these follow a redirect to another origin. */
const HARMLESS_HEADERS =
  /^(accept(-language|-encoding)?|user-agent|content-(type|language|encoding)|range|idempotency-key)$/;
const DEFAULT_HEADERS = { "user-agent": `Palanca/${VERSION}`, accept: "*/*", "accept-encoding": ACCEPT_ENCODING };

const CAUSES: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ENOTFOUND: "the name does not resolve",
  EAI_AGAIN: "the name could not be looked up",
  ECONNRESET: "the connection was reset",
  UND_ERR_SOCKET: "the connection closed before the reply was complete",
  UND_ERR_CONNECT_TIMEOUT: "connecting timed out",
  ETIMEDOUT: "the connection timed out",
  EHOSTUNREACH: "there is no route to the host",
  ENETUNREACH: "there is no route to its network",
  EPIPE: "the connection closed while the request was being sent",
  ERR_SSL_WRONG_VERSION_NUMBER: "it does not speak https on this port",
};
const INVALID_REQUEST_CODES = new Set([
  "UND_ERR_INVALID_ARG",
  "UND_ERR_NOT_SUPPORTED",
  "UND_ERR_REQ_CONTENT_LENGTH_MISMATCH",
]);

function hintFor(code: string, isProxy: boolean): string {
  if (isProxy) return "Check HTTPS_PROXY and HTTP_PROXY, or exempt this host with NO_PROXY.";
  if (/CERT|SIGNATURE/.test(code))
    return "Check the host's certificate. An admin can trust a company's own authority with NODE_EXTRA_CA_CERTS.";
  return "Check the address, and that the service is up.";
}

function networkError(error: unknown, url: URL): PalancaError {
  if (error instanceof PalancaError) return error;
  const code = (error as NodeJS.ErrnoException).code ?? "";
  // undici gives a proxy's refusal no code of its own.
  const isProxy = messageOf(error).startsWith("Proxy ");
  if (INVALID_REQUEST_CODES.has(code) && !isProxy) {
    return new PalancaError(
      "invalid_input",
      because("request_not_sendable", `The request cannot be sent: ${messageOf(error)}.`, { detail: messageOf(error) }),
      "Correct that part of it.",
    );
  }
  const cause = CAUSES[code] ? `${CAUSES[code]} (${code})` : messageOf(error);
  const message = because("request_failed", `The request to ${url.host} failed: ${cause}.`, {
    host: url.host,
    detail: cause,
    code,
    proxy: isProxy || undefined,
  });
  return new NetworkError("upstream_error", message, hintFor(code, isProxy));
}

function requireHttp(url: URL): void {
  if (url.protocol === "http:" || url.protocol === "https:") return;
  throw new PalancaError(
    "egress_denied",
    because("protocol_not_allowed", `${url.protocol} URLs are not allowed.`, { protocol: url.protocol }),
    "Use an http or https URL.",
  );
}

/** A user name and password in a URL are basic authentication, as they are to a browser or curl. */
function userInfo({ username, password }: URL): Record<string, string> | undefined {
  if (!username && !password) return undefined;
  return { authorization: `Basic ${Buffer.from(percentDecode(`${username}:${password}`)).toString("base64")}` };
}

/** The request that a browser would make after this redirect. */
function redirected(request: Outbound, status: number, location: string): Outbound {
  // Header bytes arrive as Latin-1, and browsers read a Location as UTF-8.
  const url = URL.parse(Buffer.from(location, "latin1").toString(), request.url.href);
  if (!url)
    throw new PalancaError(
      "upstream_error",
      because("invalid_redirect", "The reply redirects to an invalid URL."),
      "Tell the API's owner.",
    );
  requireHttp(url);
  const toGet = status === 303 ? request.method !== "HEAD" : status <= 302 && request.method === "POST";
  const body = toGet ? undefined : request.body;
  const sameOrigin = url.origin === request.url.origin;
  if (!sameOrigin) {
    if (body && request.secretInBody) {
      const message = because(
        "credential_redirected",
        `The request holds a credential in its body and was redirected to ${url.host}.`,
        { host: url.host },
      );
      throw new PalancaError("egress_denied", message, "Credentials do not follow a redirect: use the final URL.");
    }
    request.checkRedirect?.(url);
  }
  const kept = Object.entries(request.headers).filter(
    ([name]) => (sameOrigin || HARMLESS_HEADERS.test(name)) && !(toGet && name.startsWith("content-")),
  );
  return {
    ...request,
    url,
    target: undefined,
    method: toGet ? "GET" : request.method,
    headers: Object.fromEntries(kept),
    body,
    progress: toGet && request.method !== "GET" ? undefined : request.progress,
    trusted: request.trusted && sameOrigin,
  };
}

/** All outbound traffic. Every socket that the server opens for a user is opened here. */
export class Egress {
  /** Loaded by the first request, because its library is a seventh of all that the server would load to start. */
  #routes: Promise<Routes> | undefined;

  constructor(
    private readonly guard: Guard,
    private readonly limits: Limits,
  ) {}

  /** Sends a request, follows its redirects and decompresses its reply. Any status is a reply, not an error. */
  async send(request: Outbound): Promise<Response> {
    const { signal, timeoutMs, url } = request;
    requireHttp(url);
    signal?.throwIfAborted();
    return new Promise((resolve, reject) => {
      const stop: Abortable = {};
      // Rejects at once, even during a phase that cannot be aborted, such as a DNS lookup.
      const end = (reason: unknown) => {
        release();
        reject(reason);
        stop.reason = reason;
        stop.abort?.(reason);
      };
      const aborted = () => end(signal?.reason);
      const timer = setTimeout(() => {
        const message = because("request_timeout", `${url.host} gave no complete reply within ${timeoutMs} ms.`, {
          host: url.host,
          timeout_ms: timeoutMs,
        });
        end(new NetworkError("timeout", message, "Try again later, or raise timeout_ms."));
      }, timeoutMs);
      const release = () => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", aborted);
      };
      signal?.addEventListener("abort", aborted);
      this.#follow(request, stop, 0).then((response) => {
        release();
        resolve(response);
      }, end);
    });
  }

  async #follow(request: Outbound, stop: Abortable, redirects: number): Promise<Response> {
    const { url, body } = request;
    const options: Dispatcher.DispatchOptions = {
      origin: url.origin,
      path: request.target ?? url.pathname + url.search,
      method: request.method,
      headers: Object.assign({}, DEFAULT_HEADERS, userInfo(url), request.headers),
      body,
    };
    const limits = request.maxBytes ? { ...this.limits, response_bytes: request.maxBytes } : this.limits;
    this.#routes ??= import("./routes.ts").then(({ Routes }) => new Routes(this.guard));
    const routes = await this.#routes;
    let reply: Reply;
    try {
      reply = await exchange(await routes.to(url, request.trusted), options, limits, stop, request);
    } catch (error) {
      throw networkError(error, url);
    }
    const location = !request.keepRedirect && locationOf(reply);
    if (location && redirects === MAX_REDIRECTS) {
      const message = because("too_many_redirects", `${url.host} redirected more than ${MAX_REDIRECTS} times.`, {
        host: url.host,
        max: MAX_REDIRECTS,
      });
      throw new PalancaError("upstream_error", message, "This is probably a redirect loop. Check the URL.");
    }
    if (location) return this.#follow(redirected(request, reply.status, location), stop, redirects + 1);
    const compressed = reply.headers["content-encoding"] && reply.body.length;
    const { status, headers } = reply;
    return { status, headers, url, body: compressed ? await decompress(reply, limits) : reply.body };
  }

  /** A TCP connection, for a protocol other than HTTP. `trusted`: an admin typed the host. */
  async connect(host: string, port: number, signal: AbortSignal, trusted = true): Promise<Socket> {
    const url = new URL(`http://${host.includes(":") && !host.startsWith("[") ? `[${host}]` : host}:${port}`);
    let socket: Socket | undefined;
    try {
      // A socket skips `lookup` for an IP literal.
      if (isIP(bareHost(url))) await this.guard.addresses(url, trusted);
      socket = connect({ host: bareHost(url), port, lookup: guardedLookup(this.guard, url, trusted) });
      await once(socket, "connect", { signal });
      return socket;
    } catch (error) {
      socket?.destroy();
      throw networkError(error, url);
    }
  }

  async close(): Promise<void> {
    await (await this.#routes)?.close();
  }
}
