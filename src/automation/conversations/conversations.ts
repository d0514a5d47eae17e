import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { Alarm } from "../../base/async/alarm.ts";
import { parseJson } from "../../base/json/json.ts";
import type { Channels, WorkingChannel } from "../../capabilities/channels/channels.ts";
import type { Incoming, Receipt, Received } from "../../capabilities/channels/type.ts";
import type { Files } from "../../engine/sessions/files.ts";
import type { Database } from "../../platform/db/database.ts";
import { prepared } from "../../platform/db/prepared.ts";
import type { Work } from "../../platform/db/tables.ts";
import type { Secrets } from "../../platform/secrets/secrets.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import type { Runs } from "../runs/runs.ts";
import { advance } from "./advance.ts";
import { capReached, spend } from "./caps.ts";
import { Changes } from "./changes.ts";
import { applyReport, noteReport } from "./receipts.ts";
import { lockFor, messageIdOf, storeIncoming } from "./receiving.ts";
import { type ConversationRow, findConversation, findMessage, noSuchConversation } from "./store.ts";
import { Update } from "./update.ts";

interface Parts {
  channels: Channels;
  db: Database;
  files: Files;
  log: Logger;
  runs: Runs;
  vault: Vault;
}

const DUE_AT_ONCE = 200;
const BYTES_PER_MESSAGE = 2 ** 20;

const selectSoonest = prepared((db) =>
  db
    .selectFrom("conversations")
    .select(["id", "channel_id", "due_at"])
    .where("due_at", "is not", null)
    .orderBy("due_at")
    .limit(DUE_AT_ONCE),
);

/** Without the owner's secrets, and without fields that are undefined. */
function scrubbed({ files, ...incoming }: Incoming, secrets: Secrets): Incoming {
  const { id, conversation } = incoming;
  const clean = files?.map((file) => ({ ...file, content: secrets.scrubBytes(file.content) }));
  return { ...parseJson<Incoming>(secrets.scrub(incoming).json), id, conversation, files: clean };
}

/** Takes in what channels receive, and keeps every conversation moving. */
export class Conversations {
  readonly changes: Changes;
  readonly #stop = new AbortController();
  /** Tells the streams of visitors to end, which would otherwise keep the server from stopping. */
  readonly stopping = this.#stop.signal;
  readonly #alarm: Alarm;
  /** The addresses that are past their cap, so that the rest of a flood costs no write. */
  readonly #flooding = new LRUCache<string, true>({ max: 10_000, ttl: 60_000 });

  constructor(private readonly parts: Parts) {
    const { signals } = parts.db;
    this.changes = new Changes(signals);
    this.#alarm = new Alarm(() => this.#advanceDue(), parts.log);
    signals.on("conversation_due", (at) => this.#alarm.ringBy(at));
    signals.on("changed", () => this.#flooding.clear());
  }

  lookForDue(): void {
    this.#alarm.ringBy(Date.now());
  }

  stop(): Promise<void> {
    this.#stop.abort();
    this.changes.release();
    return this.#alarm.stop();
  }

  async get(ownerId: string, id: string): Promise<ConversationRow> {
    const row = await findConversation(this.parts.db.read, id);
    if (row?.owner_id !== ownerId) throw noSuchConversation(id);
    return row;
  }

  /** Resolves once all of it is on disk. What has been received before is dropped. */
  async receive(channel: WorkingChannel, { messages, receipts = [] }: Received): Promise<void> {
    const secrets = await this.parts.vault.secrets(channel.ownerId);
    const byConversation = new Map<string, Incoming[]>();
    for (const message of messages) {
      const same = byConversation.get(message.conversation) ?? [];
      byConversation.set(message.conversation, same);
      same.push(scrubbed(message, secrets));
    }
    await Promise.all([
      ...[...byConversation.values()].map((same) => this.#take(channel, same)),
      ...receipts.map((receipt) => this.#report(channel, secrets.scrub(receipt).value)),
    ]);
  }

  async #take(channel: WorkingChannel, messages: Incoming[]): Promise<void> {
    const { db, files } = this.parts;
    const { id, source, files: sent = [] } = messages[0] as Incoming;
    const count = { channel, cap: "messages_per_address", who: source } as const;
    const address = `${channel.id} ${source}`;
    if (this.#flooding.has(address)) throw capReached(count);
    const bytes = sent.reduce((sum, { content }) => sum + content.length, 0);
    const cost = messages.length + Math.floor(bytes / BYTES_PER_MESSAGE);
    const taking: Work<Update | undefined> = async (tx) => {
      if (source) {
        // Spending locks the count, so a repeat that raced the original finds it, and gets its cost back.
        const isWithin = await spend(tx, count, cost);
        if (await findMessage(tx, messageIdOf(channel.id, id))) await spend(tx, count, -cost);
        else if (!isWithin) {
          this.#flooding.set(address, true);
          return undefined;
        }
      }
      let update: Update | undefined;
      for (const message of messages) {
        update ??= await lockFor(tx, db, channel, message);
        if (update && !(await findMessage(tx, messageIdOf(channel.id, message.id))))
          await storeIncoming(update, channel, message, files);
      }
      return update && this.#finish(update);
    };
    if (await this.#commit(taking, bytes === 0)) return;
    if (!this.#flooding.has(address)) return;
    await this.parts.channels.noteProblem(channel, capReached(count).body);
    throw capReached(count);
  }

  async #report(channel: WorkingChannel, receipt: Receipt): Promise<void> {
    await this.#commit(async (tx) => {
      const report = await noteReport(tx, channel.id, receipt);
      const message = report?.message_id && (await findMessage(tx, report.message_id));
      const update = message && (await Update.lock(tx, this.parts.db, message.conversation_id, channel));
      if (!update) return undefined;
      await applyReport(update, report);
      return update.save();
    });
  }

  /** Changes a conversation, starts what follows from that, and returns it as it then is. */
  async change(
    { id, channel_id }: Pick<ConversationRow, "id" | "channel_id">,
    work?: (update: Update) => Promise<unknown>,
  ): Promise<ConversationRow | undefined> {
    const channel = await this.parts.channels.find(channel_id);
    const changed = await this.#commit(async (tx) => {
      const update = await Update.lock(tx, this.parts.db, id, channel);
      if (update) await work?.(update);
      return update && this.#finish(update);
    });
    return changed?.row;
  }

  async #finish(update: Update): Promise<Update> {
    await advance(update);
    return update.save();
  }

  async #commit(work: Work<Update | undefined>, isLight = true): Promise<Update | undefined> {
    const { db, runs } = this.parts;
    const update = await (isLight ? db.record(work) : db.transact(work));
    for (const run of update?.started ?? []) runs.dispatch(run);
    if (update?.cancelled.length) runs.cancelled(update.cancelled);
    update?.announce();
    return update;
  }

  async #advanceDue(): Promise<number | null> {
    const { rows: waiting } = await selectSoonest(this.parts.db.read, {});
    const now = Date.now();
    const due = waiting.filter(({ due_at }) => (due_at ?? 0) <= now);
    await Promise.all(due.map((row) => this.change(row)));
    return due.length === DUE_AT_ONCE ? now : (waiting[due.length]?.due_at ?? null);
  }
}
