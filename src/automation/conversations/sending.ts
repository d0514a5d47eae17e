import { backoff } from "../../base/async/retry.ts";
import { PalancaError } from "../../base/errors/errors.ts";
import { childId } from "../../base/ids.ts";
import { parseJson, toJson, valueAt } from "../../base/json/json.ts";
import { atTool } from "../../base/place.ts";
import { channelTool } from "../../capabilities/channels/tools.ts";
import { transportOf } from "../../capabilities/channels/types.ts";
import { sourceLabel } from "../../capabilities/knowledge/citations.ts";
import { errorNeedsConsent } from "../../engine/calls/effect.ts";
import { grantOfList } from "../../engine/calls/grant.ts";
import { outputOf } from "../../engine/calls/outcome.ts";
import { applyReport, noteSent } from "./receipts.ts";
import { type InConversation, recordLast } from "./recording.ts";
import { contentOf, findMessage, type MessageContent, type MessageRow, saveMessage } from "./store.ts";

const RETRY = { max_attempts: 5, delay_ms: 1000, multiplier: 4 };
/** The address is the channel's own word for who wrote, so no allow list has to name it. */
const TO_THE_CONTACT = grantOfList(["*"]);
const CHARGED: MessageRow["author"][] = ["agent", "automation"];

/** The service could not be reached or could not work, and has certainly sent nothing. */
function mayPass(error: PalancaError): boolean {
  const status = Number(error.details?.status);
  const isRefusal = status >= 400 && status < 500 && status !== 429;
  return ["upstream_error", "timeout", "rate_limited", "unavailable"].includes(error.code) && !isRefusal;
}

/** A messaging service has no place of its own for sources, so they follow the text. */
const withSources = ({ text, sources = [] }: MessageContent) =>
  [text, ...sources.map((source, index) => `\\[${index + 1}\\] \`${sourceLabel(source).replaceAll("`", "'")}\``)].join(
    "\n\n",
  );

/** Sends each part of a message as a call whose id derives from the message's, so no run sends one again. */
async function sendParts(
  { attempt, parts, channel }: InConversation,
  message: MessageRow,
  address: string,
  ids: string[],
) {
  const transport = await transportOf(channel.body);
  if (!transport) return;
  const tool = await channelTool(channel, transport.send, Number(CHARGED.includes(message.author)), parts);
  const all = transport.format(withSources(contentOf(message)), parseJson(address), channel.body);
  for (const [index, args] of all.entries()) {
    const outcome = await parts.pipeline.call({
      id: childId(message.id, `part ${index}`),
      tool,
      args,
      grant: TO_THE_CONTACT,
      scope: attempt.scope,
      place: atTool(attempt.place, tool.slug),
      replay: attempt.replay || message.attempts > 0,
      attempt: message.attempts,
    });
    const id = valueAt(outputOf(outcome), ["id"]);
    if (typeof id === "string") ids.push(id);
  }
}

/** Makes one attempt at a message that this run is to send, as its last work, and records how it went. A failure does not fail the run. */
export async function send(within: InConversation, message: MessageRow, address: string): Promise<void> {
  const serviceIds: string[] = [];
  const failure = await sendParts(within, message, address, serviceIds).catch((error) => {
    if (error instanceof PalancaError && !within.attempt.scope.signal?.aborted) return error;
    throw error;
  });
  recordLast(within, async (update, tx) => {
    if ((await findMessage(tx, message.id))?.sender_run !== within.attempt.run.id) return;
    const attempts = message.attempts + 1;
    if (!failure) await update.settle(message, "sent");
    else if (errorNeedsConsent(failure)) await update.settle(message, "unknown", failure.body);
    else if (!mayPass(failure) || attempts >= RETRY.max_attempts) await update.settle(message, "failed", failure.body);
    else {
      const not_before = Date.now() + Math.round(backoff(RETRY, attempts));
      await saveMessage(tx, { ...message, sender_run: null, attempts, not_before, error: toJson(failure.body) });
    }
    for (const id of serviceIds) await applyReport(update, await noteSent(tx, within.channel.id, id, message.id));
  });
}
