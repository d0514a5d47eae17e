import { sql } from "kysely";
import type { ErrorBody } from "../../base/errors/errors.ts";
import { keyedId } from "../../base/ids.ts";
import type { Receipt } from "../../capabilities/channels/type.ts";
import { fromJsonColumn, jsonColumn } from "../../platform/db/columns.ts";
import { type Params, prepared } from "../../platform/db/prepared.ts";
import type { DbTables, Queries } from "../../platform/db/tables.ts";
import { findMessage } from "./store.ts";
import type { Update } from "./update.ts";

// A report on a message can arrive before its sending has been recorded, so both write the same row, and whichever is
// second applies it.

type Joined = Pick<DbTables["message_receipts"], "message_id" | "state" | "error">;

/** Reports come in any order, and a message only ever moves to the right. */
const PROGRESS = ["sent", "delivered", "read", "failed"];

const isAhead = (state: string | null, of: string | null) => PROGRESS.indexOf(state ?? "") > PROGRESS.indexOf(of ?? "");

const upsertRow = prepared((db, param: Params<{ id: string; now: number; messageId: string | null }>) =>
  db
    .insertInto("message_receipts")
    .values({ id: param("id"), created_at: param("now"), message_id: param("messageId") })
    .onConflict((earlier) =>
      earlier.column("id").doUpdateSet({ message_id: sql`coalesce(excluded.message_id, message_receipts.message_id)` }),
    )
    .returning(["id", "message_id", "state", "error"]),
);

/** Locks the row of the message that the service calls `serviceId`. */
async function lockRow(tx: Queries, channelId: string, serviceId: string, messageId: string | null) {
  const { rows } = await upsertRow(tx, { id: keyedId(channelId, "receipt", serviceId), now: Date.now(), messageId });
  return rows[0] as Joined & { id: string };
}

export const noteSent = (tx: Queries, channelId: string, serviceId: string, messageId: string): Promise<Joined> =>
  lockRow(tx, channelId, serviceId, messageId);

/** Returns nothing for a report that says nothing new. */
export async function noteReport(tx: Queries, channelId: string, receipt: Receipt): Promise<Joined | undefined> {
  const { id, message_id, state } = await lockRow(tx, channelId, receipt.id, null);
  if (!isAhead(receipt.state, state)) return undefined;
  const report = { state: receipt.state, error: jsonColumn(receipt.error) };
  await tx.updateTable("message_receipts").set(report).where("id", "=", id).execute();
  return { message_id, ...report };
}

export async function applyReport(update: Update, { message_id, state, error }: Joined): Promise<void> {
  const message = state && message_id && (await findMessage(update.tx, message_id));
  if (message && PROGRESS.includes(message.state) && isAhead(state, message.state))
    await update.settle(message, state, fromJsonColumn<ErrorBody>(error) ?? undefined);
}
