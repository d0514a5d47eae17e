import { sql } from "kysely";
import type { Database } from "../../platform/db/database.ts";
import { type Params, prepared } from "../../platform/db/prepared.ts";
import type { DbTables, Queries } from "../../platform/db/tables.ts";

// A request without a cap adds a row of its own, so that no two wait for each other, and upkeep sums those later. One
// under a cap goes straight into the day's sum, so that checking the cap reads few rows.

export type UsageRow = DbTables["model_usage"];

const KEY = ["owner_id", "day", "agent_id", "automation_id", "channel_id", "model", "id"] as const;
export const COUNTS = [
  "requests",
  "input_tokens",
  "cached_tokens",
  "output_tokens",
  "unreported_tokens",
  "cost",
  "unpriced_requests",
] as const;
const COLUMNS = [...KEY, ...COUNTS, "server", "held_until"] as const;

const ROWS_AT_ONCE = 500;

const insertOf = (db: Queries, param: Params<UsageRow>) =>
  db.insertInto("model_usage").values(Object.fromEntries(COLUMNS.map((name) => [name, param(name)])) as never);

/** Doing it twice adds it once. */
export const insertRequest = prepared((db, param: Params<UsageRow>) =>
  insertOf(db, param).onConflict((known) => known.doNothing()),
);

const upsertSum = prepared((db, param: Params<UsageRow>) =>
  insertOf(db, param).onConflict((known) =>
    known
      .columns(KEY)
      .doUpdateSet(Object.fromEntries(COUNTS.map((name) => [name, sql.raw(`model_usage.${name} + excluded.${name}`)]))),
  ),
);

const addToSum = (tx: Queries, row: UsageRow) => upsertSum(tx, { ...row, id: "" });

/** The condition of the index on ids. */
const IS_REQUEST = sql<boolean>`id <> ''`;

const deleteRequest = prepared((db, param: Params<{ id: string }>) =>
  db.deleteFrom("model_usage").where(IS_REQUEST).where("id", "=", param("id")),
);

/** Replaces what was held for a request by what it used. Doing it twice adds it once. */
export async function settle(tx: Queries, id: string, used: UsageRow | undefined): Promise<void> {
  if ((await deleteRequest(tx, { id })).numAffectedRows && used) await addToSum(tx, used);
}

/** A request whose process died may have been billed in full, so all that was held for it counts as used. */
export async function closeLostHolds(db: Database): Promise<void> {
  const isHeld = sql<boolean>`server is not null`;
  const holders = await db.read
    .selectFrom("model_usage")
    .select([sql<number>`server`.as("server"), sql<number>`min(held_until)`.as("soonest")])
    .where(isHeld)
    .groupBy("server")
    .execute();
  for (const { server, soonest } of holders) {
    const before = (await db.backend.isAlive(server)) ? Date.now() : Number.MAX_SAFE_INTEGER;
    if (soonest >= before) continue;
    await db.reclaim((tx) =>
      tx
        .updateTable("model_usage")
        .set({ server: null, held_until: null })
        .where("server", "=", server)
        .where("held_until", "<", before)
        .execute(),
    );
  }
}

/** Sums the next slice of single requests. Returns whether there may be more. */
export function sumRequests(db: Database): Promise<boolean> {
  return db.reclaim(async (tx) => {
    await db.backend.lock(tx, "model usage");
    const ended = tx.selectFrom("model_usage").select("id").where(IS_REQUEST).where("server", "is", null);
    const rows = await tx
      .deleteFrom("model_usage")
      .where(IS_REQUEST)
      .where("id", "in", ended.limit(ROWS_AT_ONCE))
      .returningAll()
      .execute();
    const sums = new Map<string, UsageRow>();
    for (const row of rows) {
      const key = KEY.map((name) => (name === "id" ? "" : row[name])).join("\n");
      const sum = sums.get(key);
      if (sum) for (const name of COUNTS) sum[name] += row[name];
      else sums.set(key, row);
    }
    for (const sum of sums.values()) await addToSum(tx, sum);
    return rows.length === ROWS_AT_ONCE;
  });
}
