import { reworded } from "../../base/errors/cause.ts";
import { type ErrorBody, PalancaError } from "../../base/errors/errors.ts";
import type { JsonObject } from "../../base/json/json.ts";
import { isDenial } from "../../engine/calls/approvals.ts";
import { errorOf } from "../../engine/calls/outcome.ts";
import type { Backend } from "../../platform/db/backend.ts";
import { fromJsonColumn, jsonColumn } from "../../platform/db/columns.ts";
import type { OutputColumns, Queries } from "../../platform/db/tables.ts";
import { queueNotice } from "../../platform/mail/outbox.ts";
import { unhandled } from "./graph.ts";
import type { Graph } from "./plan.ts";
import { releaseSlots } from "./slots.ts";
import {
  cancelRuns,
  closeLeftovers,
  finishRun,
  isUnattended,
  leaveConversation,
  markDue,
  type RunRow,
  type StepRow,
} from "./store.ts";

type Ended = Pick<StepRow, "status" | "error">;

/** Whether a step failed for any other reason than that a person said no. */
export const isRealFailure = (step: Ended) => step.status === "failed" && !isDenial(errorOf(step));

/** Whether a step failed, or succeeded past the failure of one of its items or of a step inside it. */
export const hasGoneWrong = (step: StepRow) =>
  isRealFailure(step) || fromJsonColumn<JsonObject>(step.extras)?.handled_failure === true;

/** Whether the run succeeded although something went wrong, because its design handled that. */
export const hasHandledFailure = (run: Pick<RunRow, "status">, ended: ReadonlyMap<number, StepRow>) =>
  run.status === "succeeded" && [...ended.values()].some(hasGoneWrong);

export interface RunEnding {
  error: ErrorBody | null | undefined;
  /** Its owner is told by mail. */
  isMailed: boolean;
  needsAttention: boolean;
  /** It may leave calls or approvals unfinished. */
  hasLeftovers: boolean;
  /** It may leave runs that it called unfinished. */
  isCutShort?: true;
  output?: OutputColumns;
}

/** What follows from the end of a run, for whoever ended it to announce after the commit. */
export interface Aftermath {
  isMailed: boolean;
  /** The runs that it had called. */
  cancelled: string[];
  /** The runs that got its slot. */
  admitted: string[];
}

/** The ending of a run that is stopped before its work is done. */
export function fatalEnding(run: RunRow, error: ErrorBody): RunEnding {
  const isUnseen = isUnattended(run);
  return { error, isMailed: isUnseen, needsAttention: isUnseen, hasLeftovers: true, isCutShort: true };
}

/** The failure that a graph ends with, if nothing handled it: as the step had it, and with the step's name. */
export function failureOf({ order }: Graph, ended: ReadonlyMap<number, Ended>) {
  const rowOf = (step: { node_idx: number }) => ended.get(step.node_idx) as Ended;
  const failures = unhandled(order, ended);
  const fault = failures.find((step) => isRealFailure(rowOf(step)));
  const failed = fault ?? failures[0];
  const cause = failed && errorOf(rowOf(failed));
  if (!cause) return undefined;
  const named: ErrorBody = {
    ...cause,
    ...reworded(PalancaError.from(cause), `${failed.name}: ${cause.message}`, { step: failed.name }),
    details: { ...cause.details, node_idx: failed.node_idx },
  };
  return { cause, named, isReal: fault !== undefined };
}

/** The ending of a run that has nothing left to do. */
export function endingOf(run: RunRow, graph: Graph, ended: ReadonlyMap<number, StepRow>): RunEnding {
  const failure = failureOf(graph, ended);
  const steps = [...ended.values()];
  const hasFaults = steps.some(hasGoneWrong);
  return {
    error: run.automation_id ? failure?.named : failure?.cause,
    isMailed: isUnattended(run) && failure?.isReal === true,
    needsAttention: isUnattended(run) && hasFaults,
    // A step that failed may have left other items waiting, and a replay may not have come to every call.
    hasLeftovers: run.epoch > 1 || hasFaults || steps.some((step) => step.error),
  };
}

/** Whether `endRun` changes more than the run's own row. */
export const concernsOthers = (run: RunRow, { error, hasLeftovers }: RunEnding) =>
  Boolean(error || hasLeftovers || run.parent_id || run.queue_key || run.conversation_id);

/** Ends a run that this process holds, in `run` and in its row. */
export async function endRun(tx: Queries, backend: Backend, run: RunRow, ending: RunEnding): Promise<Aftermath> {
  const { error, output } = ending;
  const isAwaited = run.parent_id !== null && (await markDue(tx, run.parent_id));
  // The failure of a called run is its caller's to handle, report and resume.
  const isOwnConcern = !(isAwaited && error);
  const isMailed = ending.isMailed && isOwnConcern;
  run.status = error ? "failed" : "succeeded";
  run.error = jsonColumn(error);
  run.finished_at = Date.now();
  run.wake_at = null;
  run.attention = ending.needsAttention && isOwnConcern ? 1 : null;
  if (ending.hasLeftovers) await closeLeftovers(tx, run.id);
  if (isMailed) await queueNotice(tx, run.owner_id, "failure", run.id);
  await finishRun(tx, run);
  if (run.conversation_id) await leaveConversation(tx, run);
  if (output) {
    Object.assign(run, output);
    await tx.updateTable("runs").set(output).where("id", "=", run.id).execute();
  }
  return {
    isMailed,
    cancelled: ending.isCutShort
      ? await cancelRuns(tx, backend, "parent_id", run.id, ["queued", "running", "waiting"])
      : [],
    admitted: run.queue_key ? await releaseSlots(tx, backend, [run]) : [],
  };
}
