import { type Selectable, sql } from "kysely";
import { steadyNow } from "../../base/async/clock.ts";
import { because } from "../../base/errors/cause.ts";
import { type ErrorBody, notFound, PalancaError } from "../../base/errors/errors.ts";
import { parseJson, toJson } from "../../base/json/json.ts";
import { traceparent } from "../../base/observe.ts";
import { atStep, type Place } from "../../base/place.ts";
import { isoTime } from "../../base/schema/fields.ts";
import { failCalls, INTERRUPTED } from "../../engine/calls/store.ts";
import type { WaitingFor } from "../../engine/calls/suspension.ts";
import type { Outputs } from "../../engine/sessions/outputs.ts";
import type { Backend } from "../../platform/db/backend.ts";
import { fromJsonColumn } from "../../platform/db/columns.ts";
import { type Params, prepared } from "../../platform/db/prepared.ts";
import { preparedInsert, preparedUpdate } from "../../platform/db/rows.ts";
import type { DbTables, OutputColumns, Queries } from "../../platform/db/tables.ts";
import type { Secrets } from "../../platform/secrets/secrets.ts";
import { releaseSlots } from "./slots.ts";

export type RunRow = Omit<Selectable<DbTables["runs"]>, "seq">;
export type StepRow = Selectable<DbTables["steps"]>;

/** One entry of `waiting_for`. It has no step when the run as a whole waits. */
export type StepWait = WaitingFor & { node_idx: number | null };

export const insertRun = preparedInsert<RunRow>("runs");
export const insertStep = preparedInsert<StepRow>("steps");

/** A queued run. `fields` say which automation or agent it runs, and what started it. */
export function newRun(fields: Pick<RunRow, "id" | "owner_id" | "trigger_type"> & Partial<RunRow>): RunRow {
  return {
    created_at: Date.now(),
    automation_id: null,
    version: null,
    agent_id: null,
    mode: "fast",
    status: "queued",
    epoch: 0,
    server: null,
    round: 0,
    credits: 0,
    worked_ms: 0,
    started_by: null,
    token_id: null,
    session_id: null,
    wake_at: null,
    started_at: null,
    finished_at: null,
    error: null,
    description: null,
    context: null,
    scheduled_for: null,
    trace: traceparent(),
    input: "{}",
    input_file: null,
    input_bytes: null,
    attention: null,
    renewed: null,
    parent_id: null,
    parent_place: null,
    waiting_for: null,
    request: null,
    step_test: null,
    called_credits: null,
    queue_key: null,
    queue_limit: null,
    admitted: null,
    conversation_id: null,
    output: null,
    output_file: null,
    output_bytes: null,
    ...fields,
  };
}

/** Whoever ran a test or sent a message sees how it ends themselves, and a conversation is handed over. */
const ATTENDED: RunRow["trigger_type"][] = ["test", "agent", "channel"];

export const isUnattended = (run: Pick<RunRow, "trigger_type">) => !ATTENDED.includes(run.trigger_type);

/** The `attention` of runs that are being ended before their work is done. A called run leaves that to its caller. */
export const ATTENTION_IF_UNATTENDED = sql<
  1 | null
>`case when trigger_type not in (${sql.join(ATTENDED)}) and parent_id is null then 1 end`;

/** By `node_idx`, the round in which a step was last started afresh. */
export const renewalsOf = (run: Pick<RunRow, "renewed">) => parseJson<Record<number, number>>(run.renewed ?? "{}");

/** Where a step's calls are recorded. One that was started afresh has a new place, so it finds no earlier records. */
export function placeOf(run: Pick<RunRow, "renewed">, index: number): Place {
  return atStep([], index, run.renewed ? renewalsOf(run)[index] : 0);
}

/** A run's input, in the form in which outputs are kept. */
export const inputOf = (run: RunRow): OutputColumns => ({
  output: run.input,
  output_file: run.input_file,
  output_bytes: run.input_bytes,
});

/** Gives a new run its input, scrubbed. A large one goes to a file, because each step rewrites the run's row. */
export async function withInput(run: RunRow, input: unknown, secrets: Secrets, outputs: Outputs): Promise<RunRow> {
  const { pieces } = await secrets.scrubInPieces(input);
  const { text, file } = await outputs.spill(pieces, { id: run.id, ownerId: run.owner_id, tokenId: null });
  return { ...run, input: text, input_file: file?.output_file ?? null, input_bytes: file?.output_bytes ?? null };
}

/** What templates read as `trigger`. A schedule's run that no tick started counts as scheduled for when it was made. */
export const triggerOf = (run: RunRow, input: unknown, isScheduled: boolean) => ({
  input,
  scheduled_for: isoTime(run.scheduled_for ?? (isScheduled ? run.created_at : null)),
  ...fromJsonColumn<object>(run.request),
});

export function findRun(db: Queries, id: string): Promise<RunRow | undefined> {
  return db.selectFrom("runs").selectAll().where("id", "=", id).executeTakeFirst();
}

export function readSteps(db: Queries, runIds: string[]): Promise<StepRow[]> {
  return db.selectFrom("steps").selectAll().where("run_id", "in", runIds).execute();
}

/** The steps of one run that have ended, by `node_idx`. */
export async function endedSteps(db: Queries, runId: string): Promise<Map<number, StepRow>> {
  return new Map((await readSteps(db, [runId])).map((step) => [step.node_idx, step]));
}

export async function requireOwnAutomation(db: Queries, userId: string, id: string): Promise<void> {
  const owned = db.selectFrom("automations").select("id").where("id", "=", id).where("owner_id", "=", userId);
  if (!(await owned.executeTakeFirst()))
    throw notFound("automation", id, because("automation_not_found", "automations.list shows yours."));
}

const activeAutomation = (lock: boolean) =>
  prepared((db, param: Params<RunRow>) =>
    db
      .selectFrom("automations")
      .select("id")
      .where("id", "=", param("automation_id"))
      .where("owner_id", "=", param("owner_id"))
      .where("active_version", "is not", null)
      .$if(lock, (row) => row.forShare()),
  );

const ACTIVE_AUTOMATION = { sqlite: activeAutomation(false), postgres: activeAutomation(true) };

/** Whether the run's automation is on. On Postgres, switching it off then waits for this transaction. */
export async function isAutomationOn(tx: Queries, { dialect }: Backend, run: RunRow): Promise<boolean> {
  return (await ACTIVE_AUTOMATION[dialect](tx, run)).rows.length > 0;
}

/** Takes a run over from whoever had it. Returns nothing when it has ended. */
export function claimRun(tx: Queries, id: string, server: number): Promise<RunRow | undefined> {
  return tx
    .updateTable("runs")
    .set({ epoch: sql`epoch + 1`, status: "running", wake_at: null, server })
    .where("id", "=", id)
    .where("finished_at", "is", null)
    .returningAll()
    .executeTakeFirst();
}

// biome-ignore format: a list of columns reads best as a block
export const finishRun = preparedUpdate<RunRow>("runs", [
  "status", "error", "finished_at", "worked_ms", "attention", "wake_at",
]);

/** Suspends a run. A wake-up that arrived while it was working is kept. Returns when it is due. */
export async function parkRun(tx: Queries, run: RunRow, until: number | null): Promise<number | null> {
  const { id, worked_ms, waiting_for } = run;
  const { wake_at } = await tx
    .updateTable("runs")
    .set({ status: "waiting", worked_ms, waiting_for, wake_at: sql`coalesce(wake_at, ${until})` })
    .where("id", "=", id)
    .returning("wake_at")
    .executeTakeFirstOrThrow();
  return wake_at;
}

/** Notes that a run has something new to do. Send the `wake` signal after the commit. Returns false if it has ended. */
export async function markDue(tx: Queries, id: string): Promise<boolean> {
  const { numUpdatedRows } = await tx
    .updateTable("runs")
    .set({ wake_at: steadyNow() })
    .where("id", "=", id)
    .where("finished_at", "is", null)
    .executeTakeFirst();
  return numUpdatedRows > 0;
}

/** Has the conversation of a run that is ending looked at. Send `conversation_due` after the commit. */
export async function leaveConversation(tx: Queries, { conversation_id }: Pick<RunRow, "conversation_id">) {
  if (conversation_id) await markConversationDue(tx, { id: conversation_id });
}

const markConversationDue = prepared((db, param: Params<{ id: string }>) =>
  db.updateTable("conversations").set({ due_at: 0 }).where("id", "=", param("id")),
);

/** The run whose turn it is among the unfinished messages of a session. */
export async function oldestInSession(db: Queries, sessionId: string): Promise<string | undefined> {
  const unfinished = db
    .selectFrom("runs")
    .select("id")
    .where("session_id", "=", sessionId)
    .where("finished_at", "is", null);
  return (await unfinished.orderBy("seq").limit(1).executeTakeFirst())?.id;
}

const LEFT_OVER = new PalancaError(
  "cancelled",
  because("run_ended_before_call", "The run ended before this call did."),
  "Resume the run, or start another.",
).body;

/** Ends the calls and approvals that a run leaves unfinished. Unless told a reason, a call that may have taken effect says so. */
export async function closeLeftovers(tx: Queries, runId: string, reason?: ErrorBody): Promise<void> {
  if (!reason)
    await failCalls(tx, INTERRUPTED.body)
      .where("run_id", "=", runId)
      .where("status", "=", "running")
      .where("repeatable", "=", 0)
      .where("effect", "<>", "none")
      .execute();
  await failCalls(tx, reason ?? LEFT_OVER)
    .where("run_id", "=", runId)
    .execute();
  await tx
    .updateTable("approvals")
    .set({ status: "cancelled", decided_at: Date.now() })
    .where("run_id", "=", runId)
    .where("status", "=", "pending")
    .execute();
}

const CANCELLED = new PalancaError(
  "cancelled",
  because("run_cancelled", "The run was cancelled."),
  "A call that was in flight may still have taken effect.",
).body;

/**
 * Cancels the unfinished runs that match and all that they have started, and returns their ids. Tell `Runs.cancelled`
 * of them after the commit. Runs that were cancelled in bulk are left for a person to resume or dismiss.
 */
export async function cancelRuns(
  tx: Queries,
  backend: Backend,
  column: "id" | "automation_id" | "owner_id" | "parent_id",
  value: string,
  statuses: RunRow["status"][],
): Promise<string[]> {
  const cancel = tx
    .updateTable("runs")
    .set({ status: "cancelled", finished_at: Date.now(), wake_at: null, error: toJson(CANCELLED) })
    .where("finished_at", "is", null)
    .returning(["id", "epoch", "parent_id", "automation_id", "queue_key", "conversation_id"]);
  const rows = await cancel
    .$if(column !== "id", (runs) => runs.set({ attention: ATTENTION_IF_UNATTENDED }))
    .where(column, "=", value)
    .where("status", "in", statuses)
    .execute();
  for (const { parent_id } of rows) if (parent_id) await markDue(tx, parent_id);
  for (const run of rows) await leaveConversation(tx, run);
  // The list grows by each run's children as it is gone through. A run that never started has no calls or children.
  for (const { id, epoch } of rows) {
    if (epoch === 0) continue;
    await closeLeftovers(tx, id, CANCELLED);
    rows.push(...(await cancel.where("parent_id", "=", id).execute()));
  }
  await releaseSlots(tx, backend, rows);
  return rows.map(({ id }) => id);
}
