// A WhatsApp channel, and all that it talks to.
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { post } from "./http.mjs";
import { check } from "./measure.mjs";

const APP_SECRET = "an-app-secret-for-the-benchmark";

/** WhatsApp and a model, in one. `replyTo` resolves when a message is sent to that number. */
export async function outsideWorld() {
  const waiting = new Map();
  const world = { modelMs: 0, replyTo: (phone) => new Promise((resolve) => waiting.set(`+${phone}`, resolve)) };
  let sent = 0;
  const server = createServer(async (request, response) => {
    const body = request.method === "POST" ? await json(request) : {};
    if (body.model && world.modelMs) await sleep(world.modelMs);
    if (body.text) waiting.get(body.to)(body.text.body);
    const message = { role: "assistant", content: `Re ${body.messages?.at(-1).content}` };
    const answer = body.model
      ? { choices: [{ index: 0, message, finish_reason: "stop" }], usage: { prompt_tokens: 9, completion_tokens: 3 } }
      : { messages: [{ id: `wamid.out${++sent}` }] };
    response.setHeader("content-type", "application/json").end(JSON.stringify(answer));
  });
  server.keepAliveTimeout = 120_000;
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  return Object.assign(world, { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() });
}

/** Returns the address that deliveries go to. */
export async function whatsAppChannel({ person }, world, slug = "wa") {
  const settings = { phone_number_id: "1055" };
  const auth = { type: "bearer", token: "a-token-for-the-benchmark" };
  // Meta's own limit, which a connection keeps to by default, is not what is measured here.
  const rate_limit = { requests: 10_000, per_ms: 1000 };
  await person.action("providers.create", { slug, type: "openai_compatible", base_url: `${world.url}/v1` });
  await person.action("agents.create", { slug, model: { provider: slug, name: "any" } });
  await person.action("connections.create", {
    slug,
    connector: "whatsapp",
    auth,
    settings,
    rate_limit,
    base_url: world.url,
  });
  const keys = { app_secret: APP_SECRET, verify_token: "a-verify-token" };
  await person.action("channels.create", {
    slug,
    type: "whatsapp",
    agent: slug,
    connection: slug,
    merge_ms: 0,
    ...settings,
    ...keys,
  });
  return (await person.action("channels.activate", { channel: slug })).webhook_url;
}

let count = 0;

/** Delivers a contact's message, and returns the reply to it. */
export async function chat(world, url, from) {
  const text = `m${++count}`;
  const messages = [
    {
      from,
      id: `wamid.${text}`,
      timestamp: String(Math.floor(Date.now() / 1000)),
      type: "text",
      text: { body: text },
    },
  ];
  const value = { metadata: { phone_number_id: "1055" }, contacts: [{ wa_id: from }], messages };
  const delivery = { object: "whatsapp_business_account", entry: [{ changes: [{ field: "messages", value }] }] };
  const signature = `sha256=${createHmac("sha256", APP_SECRET).update(JSON.stringify(delivery)).digest("hex")}`;
  const [reply] = await Promise.all([world.replyTo(from), post(url, delivery, { "x-hub-signature-256": signature })]);
  check(reply === `Re ${text}`, reply);
  return reply;
}
