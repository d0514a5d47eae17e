import { sql } from "kysely";
import { batched } from "../../platform/db/batched.ts";
import { type Params, prepared } from "../../platform/db/prepared.ts";
import { givenRows, isAmong } from "../../platform/db/rows.ts";
import type { Queries } from "../../platform/db/tables.ts";

/** What a transaction of a run says of it. */
export interface Hold {
  id: string;
  /** The epoch that the row must have. It is 0 for a run that has never been claimed. */
  epoch: number;
  /** Added to what the run has spent. */
  credits: number;
  /** Only in the first transaction, which sets the status. Setting it rewrites an index. */
  started_at: number | null;
}

const claimedEpoch = sql<number>`case when runs.epoch = 0 then 1 else runs.epoch end`;
/** Asked with "is null", Postgres may go through the index of all unfinished runs in place of that of ids. */
const isUnfinished = sql<boolean>`coalesce(runs.finished_at, -1) = -1`;

const fenceThat = (starts: boolean) =>
  prepared((db, param: Params<Hold>) =>
    db
      .updateTable("runs")
      .set({ credits: sql`credits + ${param("credits")}` })
      .$if(starts, (row) => row.set({ epoch: claimedEpoch, status: "running", started_at: param("started_at") }))
      .where("id", "=", param("id"))
      .where("epoch", "=", param("epoch"))
      .where(isUnfinished),
  );

const [first, later] = [fenceThat(true), fenceThat(false)];

const fenceMany = prepared((db, param: Params<{ json: string; ids: string[] }>) =>
  db
    .updateTable("runs")
    .from(givenRows("runs", param("json")))
    .set({
      credits: sql`runs.credits + given.credits`,
      epoch: claimedEpoch,
      status: sql`case when given.started_at is null then runs.status else 'running' end`,
      started_at: sql`coalesce(given.started_at, runs.started_at)`,
    })
    .where(sql<boolean>`runs.id = given.id and runs.epoch = given.epoch`)
    .where(isUnfinished)
    .where(isAmong("runs", param("ids")))
    .returning(sql<string>`given.id || ' ' || given.epoch`.as("hold")),
);

/** Opens every transaction of a run. It changes nothing, and returns false, once the run has been cancelled or taken over. */
export const fence = batched(
  async (tx: Queries, hold: Hold) => Boolean((await (hold.started_at ? first : later)(tx, hold)).numAffectedRows),
  async (tx, holds) => {
    const { rows } = await fenceMany(tx, { json: JSON.stringify(holds), ids: holds.map(({ id }) => id) });
    const kept = new Set(rows.map(({ hold }) => hold));
    return holds.map(({ id, epoch }) => kept.has(`${id} ${epoch}`));
  },
);
