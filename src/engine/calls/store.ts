import { type Selectable, sql } from "kysely";
import { because } from "../../base/errors/cause.ts";
import { type ErrorBody, PalancaError } from "../../base/errors/errors.ts";
import { toJson } from "../../base/json/json.ts";
import { atStep, formatPlace, nestedStepPatterns, type Place, prefixesOf } from "../../base/place.ts";
import { whenAllStopped } from "../../platform/db/independent.ts";
import { type Params, prepared } from "../../platform/db/prepared.ts";
import { preparedInsert, preparedUpdate } from "../../platform/db/rows.ts";
import type { DbTables, Queries } from "../../platform/db/tables.ts";

export type CallRow = Omit<Selectable<DbTables["calls"]>, "seq">;
/** A call without the two columns that can be large and that a list does not show. */
export type CallSummary = Omit<CallRow, "args" | "bounds">;

// biome-ignore format: a list of columns reads best as a block
export const SUMMARY = [
  "seq", "id", "owner_id", "created_at", "tool_id", "tool_slug", "tool_kind", "status", "credits", "token_id",
  "session_id", "run_id", "place", "root_id", "agent_id", "server", "attempt", "repeatable", "confirmed", "started_at",
  "duration_ms", "error", "description", "output", "output_file", "output_bytes", "extras", "effect", "request_key", "wait",
  "waits_for", "queued_from", "started_by",
] as const;

export const INTERRUPTED = new PalancaError(
  "interrupted",
  because(
    "call_interrupted",
    "This call was cut off in flight, so it may or may not have taken effect. It was not sent again.",
  ),
  "Check with the other side whether it went through before anyone repeats it.",
);

export const hasEnded = ({ status }: Pick<CallRow, "status">) => status === "succeeded" || status === "failed";

/** Filters a run's calls or turns to those at a place or inside it. */
export function isAtOrInside(place: Place) {
  const text = formatPlace(place);
  return sql<boolean>`(place = ${text} or substr(place, 1, ${sql.lit(text.length + 1)}) in (${sql.join(prefixesOf(place))}))`;
}

export const insertCall = preparedInsert<CallRow>("calls");

const selectCall = prepared((db, param: Params<{ id: string }>) =>
  db.selectFrom("calls").selectAll().where("id", "=", param("id")),
);

export async function findCall(db: Queries, id: string): Promise<CallRow | undefined> {
  return (await selectCall(db, { id })).rows[0];
}

// biome-ignore format: a list of columns reads best as a block
export const endCall = preparedUpdate<CallRow>("calls", [
  "status", "error", "effect", "repeatable", "duration_ms", "extras", "output", "output_file", "output_bytes",
]);

const deleteById = prepared((db, param: Params<{ id: string }>) =>
  db.deleteFrom("calls").where("id", "=", param("id")),
);

/** Records a new call if `paying` succeeds. Both are sent at once, since a refusal is rare and a round trip is not free. */
export async function insertIfPaid(tx: Queries, row: CallRow, paying: Promise<boolean>): Promise<boolean> {
  const [isPaid] = await whenAllStopped([paying, insertCall(tx, row)]);
  if (!isPaid) await deleteById(tx, row);
  return isPaid === true;
}

/** Fails calls that nobody will finish. */
export function failCalls(tx: Queries, error: ErrorBody) {
  return tx
    .updateTable("calls")
    .set({ status: "failed", error: toJson(error), waits_for: null })
    .where("status", "in", ["running", "awaiting_approval"]);
}

/** For a query on one run: the place is in this step, whether or not that is inside a group. */
export function isInStep(index: number) {
  const nested = nestedStepPatterns(index).map((pattern) => sql`place like ${pattern}`);
  return sql<boolean>`(${sql.join([isAtOrInside(atStep([], index)), ...nested], sql` or `)})`;
}
