// Our share of a WhatsApp reply's time, beside a bare proxy that makes the same requests, and 1,000 conversations at once.
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { post } from "../support/http.mjs";
import { check, forSeconds, inTurns, loop, round } from "../support/measure.mjs";
import { startPalanca, startScript } from "../support/processes.mjs";

const APP_SECRET = "an-app-secret-for-the-benchmark";
const AT_ONCE = 1000;
const MODEL_MS = 1000;
const MESSAGES_EACH = 20;

/** WhatsApp and a model, in one. `replyTo` resolves when a message is sent to that number. */
async function outsideWorld() {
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

async function whatsAppChannel({ person }, world) {
  const settings = { phone_number_id: "1055" };
  const auth = { type: "bearer", token: "a-token-for-the-benchmark" };
  // Meta's own limit, which a connection keeps to by default, is not what is measured here.
  const rate_limit = { requests: 10_000, per_ms: 1000 };
  await person.action("providers.create", { slug: "main", type: "openai_compatible", base_url: `${world.url}/v1` });
  await person.action("agents.create", { slug: "sales", model: { provider: "main", name: "any" } });
  await person.action("connections.create", {
    slug: "wa",
    connector: "whatsapp",
    auth,
    settings,
    rate_limit,
    base_url: world.url,
  });
  const keys = { app_secret: APP_SECRET, verify_token: "a-verify-token" };
  await person.action("channels.create", {
    slug: "wa",
    type: "whatsapp",
    agent: "sales",
    connection: "wa",
    merge_ms: 0,
    ...settings,
    ...keys,
  });
  return (await person.action("channels.activate", { channel: "wa" })).webhook_url;
}

export default async function conversations({ seconds, report }) {
  const world = await outsideWorld();
  const proxy = await startScript([join(import.meta.dirname, "../support/chat-proxy.mjs"), world.url]);
  const server = await startPalanca();
  const webhook = await whatsAppChannel(server, world);

  let count = 0;
  const turns = new Map();
  /** Each caller is a contact, who after some messages gives way to a new one. */
  const chatOver = (url) => async (caller) => {
    const turn = turns.get(caller) ?? 0;
    turns.set(caller, turn + 1);
    const from = String(34_600_000_000 + caller * 10_000 + Math.floor(turn / MESSAGES_EACH));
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
  };

  const [bare, ours] = await inTurns([chatOver(proxy.url), chatOver(webhook)], seconds);
  report("bare proxy: typing, model and reply", bare);
  report("a reply, merging off", { ...ours, timesProxy: round(ours.p50 / bare.p50) });

  world.modelMs = MODEL_MS;
  const crowd = await loop(chatOver(webhook), AT_ONCE, forSeconds(Math.max(seconds, 5)));
  report(`${AT_ONCE} conversations at once, model ${MODEL_MS} ms`, { ...crowd, MiB: server.rssMiB() });
  world.close();
}
