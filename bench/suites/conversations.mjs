// Our share of a WhatsApp reply's time, beside a bare proxy that makes the same requests, and 1,000 conversations at once.
import { join } from "node:path";
import { forSeconds, inTurns, loop, round } from "../support/measure.mjs";
import { startPalanca, startScript } from "../support/processes.mjs";
import { chat, outsideWorld, whatsAppChannel } from "../support/whatsapp.mjs";

const AT_ONCE = 1000;
const MODEL_MS = 1000;
const MESSAGES_EACH = 20;

export default async function conversations({ seconds, report }) {
  const world = await outsideWorld();
  const proxy = await startScript([join(import.meta.dirname, "../support/chat-proxy.mjs"), world.url]);
  const server = await startPalanca();
  const webhook = await whatsAppChannel(server, world);

  const turns = new Map();
  /** Each caller is a contact, who after some messages gives way to a new one. */
  const chatOver = (url) => async (caller) => {
    const turn = turns.get(caller) ?? 0;
    turns.set(caller, turn + 1);
    const from = String(34_600_000_000 + caller * 10_000 + Math.floor(turn / MESSAGES_EACH));
    await chat(world, url, from);
  };

  const [bare, ours] = await inTurns([chatOver(proxy.url), chatOver(webhook)], seconds);
  report("bare proxy: typing, model and reply", bare);
  report("a reply, merging off", { ...ours, timesProxy: round(ours.p50 / bare.p50) });

  world.modelMs = MODEL_MS;
  const crowd = await loop(chatOver(webhook), AT_ONCE, forSeconds(Math.max(seconds, 5)));
  report(`${AT_ONCE} conversations at once, model ${MODEL_MS} ms`, { ...crowd, MiB: server.rssMiB() });
  world.close();
}
