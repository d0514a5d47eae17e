import { setImmediate as nextTurn } from "node:timers/promises";
import { sql } from "kysely";
import { z } from "zod";
import { defineAction } from "../../base/action.ts";
import { EXAMPLE_ID, errorBody, line, pageOf, paging, ref, waitMs } from "../../base/schema/fields.ts";
import { channelKind } from "../../capabilities/channels/kind.ts";
import { CHANNEL_CALL } from "../../capabilities/channels/tools.ts";
import { callStatus, errorOf } from "../../engine/calls/outcome.ts";
import type { Definitions } from "../../engine/definitions/store.ts";
import { page } from "../../platform/db/page.ts";
import type { Queries } from "../../platform/db/tables.ts";
import type { Conversations } from "./conversations.ts";
import { asSent, type ConversationRow, type MessageRow } from "./store.ts";
import { searchable } from "./update.ts";
import {
  conversationStatus,
  conversationView,
  messageView,
  presentConversation,
  presentMessage,
  type ViewServices,
} from "./view.ts";

export interface ConversationServices extends ViewServices {
  conversations: Conversations;
  definitions: Definitions;
}

export const named = z.strictObject({ conversation: line(100) });
export const example = { conversation: EXAMPLE_ID };

const SEARCHED_AT_ONCE = 100;

/** A column of text, written so that the database cannot use its index unless `byIndex` says so. */
const column = (name: string, byIndex: boolean) =>
  byIndex ? sql.ref<string>(name) : sql<string>`${sql.ref(name)} || ''`;

/** Those of these conversations that have a message with the text in it, or from a sender of that name or number. */
async function matching(db: Queries, rows: ConversationRow[], search: string): Promise<ConversationRow[]> {
  const pattern = `%${searchable(search).replace(/[%_!]/g, "!$&")}%`;
  const ids = rows.map(({ id }) => id);
  const found = await db
    .selectFrom("conversations")
    .select("id")
    .where("id", "in", ids)
    .where(sql<boolean>`exists (select 1 from messages
      where conversation_id = conversations.id and search like ${pattern} escape '!')`)
    .execute();
  return rows.filter((row) => found.some(({ id }) => id === row.id));
}

const callView = z.object({
  id: z.string(),
  run: z.string(),
  tool: z.string(),
  status: callStatus,
  error: errorBody.nullable(),
});

async function callsBehind(db: Queries, messages: MessageRow[]) {
  const given = messages.filter(({ author }) => author === "contact" || author === "event");
  const runs = [...new Set(given.flatMap(({ run_id }) => run_id ?? []))];
  if (!runs.length) return [];
  const calls = db.selectFrom("calls").select(["id", "run_id", "tool_slug", "tool_kind", "status", "error"]);
  return (await calls.where("run_id", "in", runs).orderBy("seq").execute())
    .filter(({ tool_kind }) => tool_kind !== CHANNEL_CALL)
    .map((call) => ({
      id: call.id,
      run: call.run_id ?? "",
      tool: call.tool_slug,
      status: call.status,
      error: errorOf(call),
    }));
}

export const conversationReadActions = [
  defineAction({
    alias: "conversations.list",
    summary: "Lists the conversations that contacts have had on your channels, the one with the newest message first.",
    access: "read",
    teamRole: "viewer",
    input: z.strictObject({
      channel: ref.optional(),
      status: conversationStatus.optional(),
      search: line(200).optional().describe("Part of a message, a name or a phone number."),
      ...paging,
    }),
    output: pageOf(conversationView),
    example: { status: "needs_person" },
    async handler({ channel, status, search, limit, cursor }, { caller }, services: ConversationServices) {
      const { db, definitions } = services;
      let query = db.read.selectFrom("conversations").selectAll().where("owner_id", "=", caller.userId);
      const channelId = channel === undefined ? null : (await definitions.get(channelKind, caller.userId, channel)).id;
      // Most conversations are the agent's, so with that status the channel's index finds fewer, and otherwise the status's.
      if (status) query = query.where(column("status", !channelId || status !== "agent"), "=", status);
      if (channelId) query = query.where(column("channel_id", !status || status === "agent"), "=", channelId);
      const size = search ? SEARCHED_AT_ONCE : limit + 1;
      const found: ConversationRow[] = [];
      for (let before = Number(cursor ?? Number.MAX_SAFE_INTEGER); found.length <= limit; await nextTurn()) {
        const rows = await query.where("last_seq", "<", before).orderBy("last_seq", "desc").limit(size).execute();
        found.push(...(search && rows.length ? await matching(db.read, rows, search) : rows));
        if (rows.length < size) break;
        before = rows[size - 1]?.last_seq ?? 0;
      }
      return {
        items: await Promise.all(found.slice(0, limit).map((row) => presentConversation(row, services))),
        next_cursor: found.length > limit ? String(found[limit - 1]?.last_seq) : null,
      };
    },
  }),
  defineAction({
    alias: "conversations.get",
    summary: "Gets a conversation: its contact, its context and who has it.",
    access: "read",
    teamRole: "viewer",
    input: named,
    output: conversationView,
    example,
    handler: async ({ conversation }, { caller }, services: ConversationServices) =>
      presentConversation(await services.conversations.get(caller.userId, conversation), services),
  }),
  defineAction({
    alias: "conversations.messages",
    summary: "Lists a conversation's newest messages, in the order of reading. next_cursor leads to earlier ones.",
    access: "read",
    teamRole: "viewer",
    input: named.extend(paging),
    output: pageOf(messageView).extend({ calls: z.array(callView).describe("What the agent called for these.") }),
    example,
    async handler(input, { caller }, { conversations, db, files }: ConversationServices) {
      const { id } = await conversations.get(caller.userId, input.conversation);
      const all = db.read.selectFrom("messages").selectAll().where("conversation_id", "=", id);
      const { items, next_cursor } = await page(all, input, (row) => row);
      return {
        items: asSent(items.reverse()).map((row) => presentMessage(row, files)),
        next_cursor,
        calls: await callsBehind(db.read, items),
      };
    },
  }),
  defineAction({
    alias: "conversations.changes",
    summary: "Waits until any of your conversations changes, and counts those that need a person.",
    access: "read",
    teamRole: "viewer",
    input: z.strictObject({
      after: line(100).optional().describe("The mark of the last answer. Without it, this answers at once."),
      wait_ms: waitMs(25_000),
    }),
    output: z.object({ mark: z.string(), needs_person: z.int() }),
    example: { wait_ms: 0 },
    async handler({ after, wait_ms }, { caller: { userId } }, { conversations, db }: ConversationServices) {
      const mark = await conversations.changes.after(userId, after, wait_ms);
      const { count } = await db.read
        .selectFrom("conversations")
        .select(({ fn }) => fn.countAll<number>().as("count"))
        .where("owner_id", "=", userId)
        .where("status", "=", "needs_person")
        .executeTakeFirstOrThrow();
      return { mark, needs_person: count };
    },
  }),
];
