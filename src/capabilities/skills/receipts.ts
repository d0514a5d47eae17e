import type { ErrorBody } from "../../base/errors/errors.ts";
import { type JsonObject, parseJson } from "../../base/json/json.ts";
import type { Call } from "../../engine/calls/call.ts";
import { prepared } from "../../platform/db/prepared.ts";
import { preparedInsert } from "../../platform/db/rows.ts";
import type { Queries } from "../../platform/db/tables.ts";
import { namedMask } from "../../platform/secrets/masks.ts";

// A crash between storing a skill's files and ending its call must not run the code again, on the files that it has
// already changed. So the result is stored with them, and kept until the call has ended.

/** All that the call will record. */
export interface Receipt {
  output: unknown;
  error?: ErrorBody;
  extras: JsonObject;
}

const insert = preparedInsert<{ call_id: string; result: string }>("skill_receipts");

const deleteSpent = prepared((db) => {
  const unfinished = db.selectFrom("calls").select("id").where("status", "in", ["running", "awaiting_approval"]);
  return db
    .deleteFrom("skill_receipts")
    .where(({ not, exists, ref }) => not(exists(unfinished.where("id", "=", ref("call_id")))));
});

export async function keepReceipt(tx: Queries, { id, secrets }: Call, ended: Receipt): Promise<void> {
  await deleteSpent(tx, {});
  const output = secrets.scrub(ended.output, namedMask).value;
  await insert(tx, { call_id: id, result: secrets.scrub({ ...ended, output }).json });
}

export async function findReceipt(db: Queries, { id }: Call): Promise<Receipt | undefined> {
  const row = await db.selectFrom("skill_receipts").select("result").where("call_id", "=", id).executeTakeFirst();
  return row && parseJson<Receipt>(row.result);
}
