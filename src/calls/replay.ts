import { childId } from "../core/ids.ts";
import { prepared } from "../db/prepared.ts";
import type { Queries } from "../db/tables.ts";
import type { CallRequest } from "./call.ts";
import { errorOf } from "./outcome.ts";
import { type CallRow, findCall } from "./store.ts";

/**
 * The record that answers a request that may have been made before, or else the id under which to make it now.
 * A failed call that is made anew takes an id derived from the failed one's, so that the records form a chain.
 */
export async function findRecord(
  db: Queries,
  { id, attempt = 0 }: Pick<CallRequest, "id" | "attempt">,
): Promise<CallRow | string> {
  let row = await findCall(db, id);
  while (row?.status === "failed") {
    const nextId = childId(row.id, "again");
    const next = await findCall(db, nextId);
    if (!next) {
      const mayHaveHappened = errorOf(row)?.code === "interrupted" && !row.confirmed;
      return row.attempt < attempt && !mayHaveHappened ? nextId : row;
    }
    row = next;
  }
  return row ?? id;
}

/** No attempt comes after this one, so a failure that is moved to it is never made anew. */
export const LAST_ATTEMPT = 2 ** 31;

export const moveToAttempt = prepared((db, { id, attempt }: Pick<CallRow, "id" | "attempt">) =>
  db.updateTable("calls").set({ attempt }).where("id", "=", id),
);
