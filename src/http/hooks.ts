import type { FastifyInstance, FastifyRequest } from "fastify";
import type { Webhooks } from "../automations/webhooks.ts";
import { tryParseJson } from "../core/json.ts";
import type { Limits } from "../core/limits.ts";
import type { Settings } from "../core/settings.ts";
import { decodeText, mediaTypeOf } from "../egress/content.ts";
import { parseBody, sendJson } from "./server.ts";

type Hook = { Params: { id: string; secret: string }; Body: Buffer | undefined };

/** JSON as it is, a form as an object of its fields, and anything else as text. */
async function inputOf(body: Buffer, headers: FastifyRequest["headers"], limits: Limits): Promise<unknown> {
  const { essence, charset } = mediaTypeOf({ status: 200, headers, body });
  const text = decodeText(body, charset);
  // curl labels JSON as a form unless it is told otherwise.
  const isJson = essence.endsWith("json") || (/^\s*[[{]/.test(text) && tryParseJson(text) !== undefined);
  if (isJson || !body.length) return (await parseBody(charset ? Buffer.from(text) : body, limits)) ?? {};
  if (essence !== "application/x-www-form-urlencoded") return text;
  const fields = new Map<string, string[]>();
  for (const [name, value] of new URLSearchParams(text)) fields.get(name)?.push(value) ?? fields.set(name, [value]);
  return Object.fromEntries([...fields].map(([name, values]) => [name, values.length > 1 ? values : values[0]]));
}

/** Webhook deliveries. Their bodies are kept as bytes, because a signature covers exactly those. */
export async function hookRoutes(
  app: FastifyInstance,
  { webhooks, settings }: { webhooks: Webhooks; settings: Settings },
): Promise<void> {
  await app.register(async (hooks) => {
    hooks.removeAllContentTypeParsers();
    hooks.addContentTypeParser("*", { parseAs: "buffer" }, async (_: FastifyRequest, bytes: Buffer) => bytes);
    const find = ({ params }: FastifyRequest<Hook>) => webhooks.find(params.id, params.secret);
    // A wrong URL is refused before its body is read.
    hooks.post<Hook>(
      "/hooks/:id/:secret",
      { onRequest: async (request) => void (await find(request)) },
      async (request, reply) => {
        const { method, headers, url, body = Buffer.alloc(0) } = request;
        const delivery = { method, url: settings.url + url, headers, body };
        return sendJson(
          reply,
          await webhooks.deliver(await find(request), delivery, () => inputOf(body, headers, settings.limits)),
          202,
        );
      },
    );
  });
}
