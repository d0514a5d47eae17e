import { type Expression, type Selectable, sql } from "kysely";
import { parseJson, toJson } from "../../base/json/json.ts";
import { formatPlace, type Place } from "../../base/place.ts";
import { type Params, prepared } from "../../platform/db/prepared.ts";
import { preparedInsert } from "../../platform/db/rows.ts";
import type { DbTables, Queries } from "../../platform/db/tables.ts";
import type { AssistantPart, Message } from "./messages.ts";

export const insertTurn = preparedInsert<Selectable<DbTables["turns"]>>("turns");

/** What the model has said so far at one place of a run, in order. */
export async function readTurns(db: Queries, runId: string, place: Place): Promise<AssistantPart[][]> {
  const rows = await db
    .selectFrom("turns")
    .select("content")
    .where("run_id", "=", runId)
    .where("place", "=", formatPlace(place))
    .orderBy("turn")
    .execute();
  return rows.map(({ content }) => parseJson(content));
}

const sumUsage = prepared((db, param: Params<{ runId: string }>) =>
  db
    .selectFrom("turns")
    .select(({ fn }) => [
      fn.sum<number | null>("input_tokens").as("input"),
      fn.sum<number | null>("cached_tokens").as("cached"),
      fn.sum<number | null>("output_tokens").as("output"),
    ])
    .where("run_id", "=", param("runId")),
);

export async function usageOf(db: Queries, runId: string) {
  const [sums] = (await sumUsage(db, { runId })).rows;
  const [input_tokens, output_tokens] = [sums?.input ?? 0, sums?.output ?? 0];
  return { input_tokens, cached_tokens: sums?.cached ?? 0, output_tokens, total_tokens: input_tokens + output_tokens };
}

export function readRetries(db: Queries, runId: string, keys: string[]) {
  return db.selectFrom("retries").selectAll().where("run_id", "=", runId).where("place", "in", keys).execute();
}

export async function saveRetry(tx: Queries, retry: DbTables["retries"]): Promise<void> {
  await tx
    .insertInto("retries")
    .values(retry)
    .onConflict((earlier) => earlier.columns(["run_id", "place"]).doUpdateSet(retry))
    .execute();
}

/** One agent's messages in one session, as seen from the run that is answering the latest. */
export interface Thread {
  sessionId: string;
  agentId: string;
  runId: string;
  /** The id of the latest's exchange, if that is not the run's. */
  id?: string;
  /** Its `seq`, if it has its row already. */
  before?: number;
}

export const EXCHANGES_AT_ONCE = 50;

const selectExchanges = prepared((db, param: Params<Thread & { before: number }>) =>
  db
    .selectFrom("exchanges")
    .select(["seq", "id", "messages"])
    .where("session_id", "=", param("sessionId"))
    .where("agent_id", "=", param("agentId"))
    .where("seq", "<", param("before"))
    .where("id", "<>", param("runId"))
    .orderBy("seq", "desc")
    .limit(EXCHANGES_AT_ONCE),
);

/** A page of exchanges, newest first. */
export const readExchanges = async (db: Queries, page: Thread & { before: number }) =>
  (await selectExchanges(db, page)).rows;

const selectUnsaved = prepared((db, param: Params<Thread & { lastSaved: string }>) => {
  const seqOf = (id: Expression<string>) => db.selectFrom("runs").select("seq").where("id", "=", id);
  return db
    .selectFrom("runs")
    .select(["id", "input as output", "input_file as output_file", "input_bytes as output_bytes"])
    .where("session_id", "=", param("sessionId"))
    .where("agent_id", "=", param("agentId"))
    .where("seq", ">", sql<number>`coalesce(${seqOf(param("lastSaved"))}, 0)`)
    .where("seq", "<", seqOf(param("runId")))
    .where(({ not, exists, selectFrom }) =>
      not(exists(selectFrom("exchanges").select("exchanges.id").whereRef("exchanges.id", "=", "runs.id"))),
    )
    .orderBy("seq");
});

/** The runs since the last saved exchange that have none of their own, oldest first, each with its input. */
export const readUnsavedRuns = async (db: Queries, since: Thread & { lastSaved: string }) =>
  (await selectUnsaved(db, since)).rows;

/** The runs of a thread's latest exchanges. An exchange's id starts with that of its run. */
export async function latestRuns(db: Queries, { sessionId, agentId }: Thread): Promise<string[]> {
  const all = db
    .selectFrom("exchanges")
    .select("id")
    .where("session_id", "=", sessionId)
    .where("agent_id", "=", agentId);
  const rows = await all.where("messages", "like", "[%").orderBy("seq", "desc").limit(EXCHANGES_AT_ONCE).execute();
  return rows.map(({ id }) => id.replace(/ .*/, ""));
}

const upsertExchange = prepared(
  (db, param: Params<Required<Omit<Thread, "runId" | "before">> & { messages: string }>) =>
    db
      .insertInto("exchanges")
      .values({
        id: param("id"),
        session_id: param("sessionId"),
        agent_id: param("agentId"),
        messages: param("messages"),
      })
      .onConflict((saved) => saved.column("id").doUpdateSet({ messages: sql`excluded.messages` })),
);

export async function saveExchange(
  tx: Queries,
  { sessionId, agentId, runId, id = runId }: Thread,
  exchange: Message[],
): Promise<void> {
  await upsertExchange(tx, { id, sessionId, agentId, messages: toJson(exchange) });
}
