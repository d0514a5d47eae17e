import { hash } from "node:crypto";
import { type Selectable, sql } from "kysely";
import { because } from "../../base/errors/cause.ts";
import { type ErrorBody, notFound } from "../../base/errors/errors.ts";
import { parseJson } from "../../base/json/json.ts";
import type { Contact, Incoming, RemoteFile } from "../../capabilities/channels/type.ts";
import type { Source } from "../../capabilities/knowledge/citations.ts";
import type { FileView } from "../../engine/sessions/files.ts";
import { type Params, prepared } from "../../platform/db/prepared.ts";
import { preparedInsert } from "../../platform/db/rows.ts";
import type { DbTables, Queries } from "../../platform/db/tables.ts";

export type ConversationRow = Omit<Selectable<DbTables["conversations"]>, "seq">;
export type MessageRow = Selectable<DbTables["messages"]>;

export const HAND_OVER_CAUSES = ["asked", "failed", "cap", "not_sent", "channel_off"] as const;

/** Why a conversation has its status. */
export interface Reason {
  cause?: (typeof HAND_OVER_CAUSES)[number];
  /** What the agent said when it asked for a person. */
  note?: string;
  error?: ErrorBody;
  /** The email of the person who acted. */
  by?: string;
}

export const EVENTS = ["started", "handed_over", "taken_over", "handed_back", "closed"] as const;

export interface MessageContent extends Reason, Pick<Incoming, "unsupported"> {
  text: string;
  sender?: Contact;
  files?: Omit<FileView, "url">[];
  /** Those that have yet to be fetched. */
  remoteFiles?: RemoteFile[];
  /** What a voice note says. */
  transcript?: string;
  sources?: Source[];
  event?: (typeof EVENTS)[number];
  /** For an automation's message: the attempt of the step that wrote it. */
  attempt?: number;
}

export const contentOf = ({ content }: Pick<MessageRow, "content">) => parseJson<MessageContent>(content);

export const conversationKey = (text: string) => hash("sha256", text, "base64url");

export const insertConversation = preparedInsert<ConversationRow>("conversations");

const selectById = (lock: boolean) =>
  prepared((db, param: Params<{ id: string }>) =>
    db
      .selectFrom("conversations")
      .selectAll()
      .where("id", "=", param("id"))
      .$if(lock, (row) => row.forUpdate()),
  );

/** By database: a read that makes other changes to the conversation wait. SQLite has only one writer. */
export const LOCK = { sqlite: selectById(false), postgres: selectById(true) };

export const findConversation = async (db: Queries, id: string): Promise<ConversationRow | undefined> =>
  (await LOCK.sqlite(db, { id })).rows[0];

export const noSuchConversation = (id: string) =>
  notFound("conversation", id, because("conversation_not_found", "conversations.list shows yours."));

const selectId = prepared((db, param: Params<{ channelId: string; key: string }>) =>
  db
    .selectFrom("conversations")
    .select("id")
    .where("channel_id", "=", param("channelId"))
    .where("key", "=", param("key")),
);

/** The id of the conversation that a channel calls `name`. */
export async function conversationIdOf(db: Queries, channelId: string, name: string): Promise<string | undefined> {
  return (await selectId(db, { channelId, key: conversationKey(name) })).rows[0]?.id;
}

export const saveConversation = prepared((db, param: Params<ConversationRow>) =>
  db
    .updateTable("conversations")
    .set({
      status: param("status"),
      reason: param("reason"),
      contact: param("contact"),
      address: param("address"),
      staff_context: param("staff_context"),
      enriched: param("enriched"),
      enriched_at: param("enriched_at"),
      run_id: param("run_id"),
      silenced: param("silenced"),
      due_at: param("due_at"),
      last_seq: param("last_seq"),
      preview: param("preview"),
      updated_at: param("updated_at"),
    })
    .where("id", "=", param("id")),
);

/** Returns no row when a message with that id exists. */
export const insertMessage = prepared(
  (db, param: Params<Omit<MessageRow, "seq" | "error" | "attempts" | "not_before">>) =>
    db
      .insertInto("messages")
      .values({
        id: param("id"),
        conversation_id: param("conversation_id"),
        created_at: param("created_at"),
        sent_at: param("sent_at"),
        author: param("author"),
        state: param("state"),
        run_id: param("run_id"),
        sender_run: param("sender_run"),
        attempts: 0,
        not_before: 0,
        content: param("content"),
        search: param("search"),
      })
      .onConflict((exists) => exists.doNothing())
      .returningAll(),
);

export const saveMessage = prepared((db, param: Params<MessageRow>) =>
  db
    .updateTable("messages")
    .set({
      state: param("state"),
      run_id: param("run_id"),
      sender_run: param("sender_run"),
      attempts: param("attempts"),
      not_before: param("not_before"),
      error: param("error"),
    })
    .where("id", "=", param("id")),
);

const selectMessage = prepared((db, param: Params<{ id: string }>) =>
  db.selectFrom("messages").selectAll().where("id", "=", param("id")),
);

export const findMessage = async (db: Queries, id: string): Promise<MessageRow | undefined> =>
  (await selectMessage(db, { id })).rows[0];

/** The condition is written as in the index `messages_open`, or SQLite would not use that. */
const selectOpen = prepared((db, param: Params<{ id: string; state: MessageRow["state"]; limit: number }>) =>
  db
    .selectFrom("messages")
    .selectAll()
    .where("conversation_id", "=", param("id"))
    .where(sql<boolean>`state in ('waiting', 'pending')`)
    .where("state", "=", param("state"))
    .orderBy("seq")
    .limit(param("limit")),
);

/** The oldest messages that wait for the agent, or to be sent. */
export const oldestMessages = async (db: Queries, id: string, state: "waiting" | "pending", limit: number) =>
  (await selectOpen(db, { id, state, limit })).rows;

/** Puts messages that a contact sent one after another in the order of sending, which may not be that of arrival. */
export function asSent<Row extends Pick<MessageRow, "author" | "sent_at">>(rows: Row[]): Row[] {
  const stretches: Row[][] = [];
  for (const row of rows) {
    const last = stretches.at(-1);
    if (row.author === "contact" && last?.[0]?.author === "contact") last.push(row);
    else stretches.push([row]);
  }
  return stretches.flatMap((stretch) => stretch.sort((a, b) => a.sent_at - b.sent_at));
}

/** Whether the contact has been sent it, as far as is known. */
export const wasSent = ({ state }: Pick<MessageRow, "state">) => ["sent", "delivered", "read"].includes(state);
