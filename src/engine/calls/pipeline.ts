import type { Logger } from "pino";
import { steadyNow } from "../../base/async/clock.ts";
import { because } from "../../base/errors/cause.ts";
import { explain, PalancaError } from "../../base/errors/errors.ts";
import { type JsonObject, toJson } from "../../base/json/json.ts";
import { observe } from "../../base/observe.ts";
import { formatPlace } from "../../base/place.ts";
import { jsonColumn } from "../../platform/db/columns.ts";
import { independent } from "../../platform/db/independent.ts";
import type { Work } from "../../platform/db/tables.ts";
import { refuseMask } from "../../platform/secrets/masks.ts";
import { NO_OUTPUT, type Outputs } from "../sessions/outputs.ts";
import { type ApprovalRequest, approvalId, askPerson, findApproval } from "./approvals.ts";
import { checkArguments } from "./arguments.ts";
import { Call, type CallDetails, type CallParts } from "./call.ts";
import { dropCallState, packCallState, unpackCallState } from "./call-state.ts";
import { charge, exhausted } from "./credits.ts";
import { inheritedFrom, unsafeFailure } from "./effect.ts";
import { covers, entryFor } from "./grant.ts";
import { Abandoned, isStop } from "./journal.ts";
import type { Outcome } from "./outcome.ts";
import { findRecord, isRecord } from "./replay.ts";
import { type CallRow, endCall, hasEnded, INTERRUPTED, insertCall, insertIfPaid } from "./store.ts";
import { Suspended, tokenAwaited } from "./suspension.ts";
import type { Perform, Tool } from "./tool.ts";
import { sumLateStart } from "./usage.ts";

export interface CallRequest extends CallDetails {
  tool: Tool;
}

export interface PipelineParts extends CallParts {
  outputs: Outputs;
  log: Logger;
}

/** A call whose record is on disk. */
export interface Started {
  row: CallRow;
  done: Promise<Outcome>;
}

/** Marks the call as read-only or repeatable, according to its arguments. */
function classify(call: Call, args: JsonObject, wasRepeatable = true): void {
  const { repeatable, reads, hints } = call.request.tool;
  call.repeatable = wasRepeatable && (typeof repeatable === "function" ? repeatable(args) : repeatable);
  call.reads = call.repeatable && (reads ? reads(args) : hints.readOnly);
}

/** In a run, a call whose connection can get no token waits for one instead of failing, if it can then start again. */
const waitInsteadOf = (error: unknown, call: Call) =>
  call.scope.runId && call.isSafeToSendAgain ? tokenAwaited(error, call) : undefined;

async function prepare(tool: Tool, args: JsonObject, call: Call): Promise<Perform> {
  try {
    return await tool.prepare(args, call);
  } catch (error) {
    throw waitInsteadOf(error, call) ?? error;
  }
}

/** What a person must be asked before this call may start, if anything. Throws when nobody may be asked. */
function questionFor({ tool, grant }: CallRequest, args: JsonObject): ApprovalRequest | undefined {
  const unlisted = tool.destinations?.(args).filter((destination) => !covers(grant, destination));
  if (!unlisted?.length)
    return tool.approval ? { message: `Each call of ${tool.slug} needs a person's approval.` } : undefined;
  const destinations = [...new Set(unlisted.map(entryFor))];
  if (grant.otherwise === "ask")
    return {
      message: `${tool.slug} is aimed at ${destinations.join(", ")}, which its allow list lacks.`,
      destinations,
    };
  throw new PalancaError(
    "forbidden",
    because("recipient_not_allowed", `This token may not send to ${destinations.join(", ")}.`, {
      destinations: destinations.join(", "),
    }),
    "A token mails only its own user and the recipients that it was made with.",
  );
}

export const notPlainRead = ({ slug }: Tool) =>
  new PalancaError(
    "invalid_input",
    because("not_a_plain_read", `${slug} can change something or needs an approval, so it cannot be polled.`, { slug }),
    "Choose a tool that only reads, at a fixed address. An HTTP tool that reads by POST takes read_only: true.",
  );

/**
 * Every call, from anywhere, goes through here: validate, check the grant, wait for approval if needed, charge and
 * record in one transaction, perform, scrub, record the end. It knows no kind of tool.
 */
export class Pipeline {
  constructor(private readonly parts: PipelineParts) {}

  /** Makes a call and waits for its outcome. Throws only a refusal, or `Suspended` or `Abandoned`. */
  async call(request: CallRequest): Promise<Outcome> {
    return (await this.start(request)).done;
  }

  /** The record that a replay of this request would return, if there is one. */
  async recordOf(request: Pick<CallRequest, "id" | "attempt">): Promise<CallRow | undefined> {
    const record = await findRecord(this.parts.db.read, request);
    return isRecord(record) ? record : undefined;
  }

  /**
   * Makes a call that only reads, without a charge or a record, and returns its scrubbed output. Throws its error, and
   * refuses a call that could change something or would have to wait for a person.
   */
  async peek(request: CallRequest): Promise<unknown> {
    const { tool, scope } = request;
    const secrets = await this.parts.vault.secrets(scope.userId, tool.ownerId ?? scope.userId);
    const call = new Call(request.id, request, secrets, false, this.parts);
    try {
      const args = await checkArguments(tool, request.args, scope.lenient);
      refuseMask(toJson(args), "args");
      classify(call, args);
      if (!call.reads || questionFor(request, args)) throw notPlainRead(tool);
      call.startedAt = steadyNow();
      const perform = await tool.prepare(args, call);
      return (await secrets.scrubInPieces((await perform()) ?? null)).value;
    } catch (error) {
      if (isStop(error)) throw error;
      throw PalancaError.from(secrets.scrub(explain(error, this.parts.log).body).value);
    }
  }

  async start(request: CallRequest): Promise<Started> {
    const { db, vault } = this.parts;
    const { tool, scope } = request;
    const record = request.replay ? await findRecord(db.read, request) : { id: request.id };
    if (isRecord(record) && hasEnded(record)) return { row: record, done: this.#recorded(record) };
    const secrets = await vault.secrets(scope.userId, tool.ownerId ?? scope.userId);
    if (isRecord(record)) {
      const call = new Call(record.id, request, secrets, record.started_at !== null, this.parts);
      return { row: record, done: this.#resume(record, call.restore(record), tool) };
    }

    const call = new Call(record.id, request, secrets, false, this.parts);
    if (record.after) Object.assign(call, inheritedFrom(record.after, record.id));
    const args = await checkArguments(tool, request.args, scope.lenient);
    classify(call, args);
    let question = questionFor(request, args);
    const doubt = scope.doubt && !call.repeatable && (await scope.doubt(tool));
    if (doubt) question = { ...question, message: question ? `${doubt} ${question.message}` : doubt };
    const perform = await prepare(tool, args, call);
    // The call is dated before its file, because a file that is older than every call is pruned.
    const row = this.#newRow(call, Date.now(), await packCallState(call, args, Boolean(question), this.parts));
    if (question) return this.#hold(row, call, question);
    try {
      await this.#charge(row, call, insertIfPaid);
    } catch (error) {
      if (!isStop(error)) await dropCallState(row, this.parts);
      throw error;
    }
    return { row, done: this.#perform(row, call, perform) };
  }

  #newRow(call: Call, createdAt: number, kept: Pick<CallRow, "args" | "bounds">): CallRow {
    const { id, request } = call;
    const { tool, scope } = request;
    return {
      id,
      owner_id: scope.userId,
      created_at: createdAt,
      tool_id: tool.id,
      tool_slug: tool.slug,
      tool_kind: tool.kind,
      status: "awaiting_approval",
      credits: 0,
      started_by: request.startedBy ?? null,
      token_id: scope.tokenId,
      session_id: scope.session?.id ?? null,
      run_id: scope.runId,
      place: request.place ? formatPlace(request.place) : null,
      root_id: scope.rootId,
      agent_id: scope.agentId,
      server: scope.runId ? null : this.parts.db.backend.server,
      attempt: request.attempt ?? 0,
      repeatable: call.repeatable ? 1 : 0,
      confirmed: 0,
      effect: call.effectAtRest,
      request_key: call.key === id ? null : call.key,
      wait: null,
      waits_for: null,
      queued_from: null,
      started_at: null,
      duration_ms: null,
      error: null,
      description: jsonColumn(scope.description),
      ...NO_OUTPUT,
      extras: null,
      ...kept,
    };
  }

  async #hold(row: CallRow, call: Call, question: ApprovalRequest): Promise<Started> {
    const { db, settings } = this.parts;
    const asked = {
      id: approvalId(row.id),
      owner_id: row.owner_id,
      call_id: row.id,
      run_id: row.run_id,
      tool_version: call.request.tool.version,
    };
    await call.scope.journal.begin(0, async (tx) => {
      await insertCall(tx, row);
      await askPerson(tx, settings.limits, asked, call.secrets.scrub(question).value);
      return true;
    });
    db.signals.send("approval", asked.id);
    return { row, done: Promise.resolve({ row, value: null }) };
  }

  /** The charge and the record of the start are one transaction. */
  async #charge(row: CallRow, call: Call, write: typeof insertIfPaid) {
    call.checkDraining();
    const { credits } = call.request.tool;
    const charged = {
      ...row,
      status: "running" as const,
      credits,
      started_at: steadyNow(),
      effect: call.effectAtStart,
    };
    const start: Work<boolean> = (tx) => write(tx, charged, charge(tx, row.owner_id, credits, Date.now()));
    const started = await call.scope.journal.begin(
      credits,
      write === insertIfPaid ? independent(row.owner_id, start) : start,
    );
    if (!started) throw exhausted(credits);
    Object.assign(row, charged);
  }

  async #recorded(row: CallRow): Promise<Outcome> {
    return { row, value: await this.parts.outputs.whole(row) };
  }

  /** Resumes a call that has a record but no end: it waited for a person or a time, or a crash cut it short. */
  async #resume(row: CallRow, call: Call, tool: Tool): Promise<Outcome> {
    const { args } = await unpackCallState(row, this.parts);
    const { waited } = call;
    const approval = call.resumed && !waited ? undefined : await findApproval(this.parts.db.read, approvalId(row.id));
    if (!call.resumed && approval?.status !== "approved") return { row, value: null };
    let perform: Perform;
    try {
      classify(call, args, Boolean(row.repeatable));
      if (row.status === "running" && !call.isSafeToSendAgain) throw INTERRUPTED;
      if (approval && approval.tool_version !== tool.version) {
        throw new PalancaError(
          "denied",
          because(
            "tool_changed_while_held",
            `${tool.slug} was changed after this call was held, and an approval covers only the version that it was for.`,
            { slug: tool.slug },
          ),
          "Make the call again.",
        );
      }
      call.checkDraining();
      const prepared = await prepare(tool, args, call);
      perform = waited ? () => call.finishWait(waited).then(prepared) : prepared;
      if (!call.resumed) {
        await this.#charge(row, call, async (tx, { status, credits, started_at, effect }, paying) => {
          if (!(await paying)) return false;
          const held = tx
            .updateTable("calls")
            .set({ status, credits, started_at, effect })
            .where("id", "=", row.id)
            .where("started_at", "is", null);
          if (!(await held.executeTakeFirst()).numUpdatedRows) throw new Abandoned("the call has been started already");
          await sumLateStart(tx, row.id);
          return true;
        });
      } else await this.#mark(row, call, "running");
    } catch (error) {
      if (isStop(error)) throw error;
      perform = () => Promise.reject(error);
    }
    return this.#perform(row, call, perform);
  }

  async #mark(row: CallRow, { scope }: Call, status: "running" | "awaiting_approval"): Promise<void> {
    if (row.status !== status)
      await scope.journal.record((tx) => tx.updateTable("calls").set({ status }).where("id", "=", row.id).execute());
    await scope.journal.confirm();
    row.status = status;
  }

  #perform(row: CallRow, call: Call, perform: Perform): Promise<Outcome> {
    return observe("call", row, () => this.#performAndRecord(row, call, perform));
  }

  async #performAndRecord(row: CallRow, call: Call, perform: Perform): Promise<Outcome> {
    call.startedAt = row.started_at ?? steadyNow();
    let ending: Awaited<ReturnType<Pipeline["ending"]>>;
    try {
      const output = await perform();
      if (call.effect !== "none") call.effect = "done";
      ending = await this.ending(row, call, output);
    } catch (error) {
      if (error instanceof Suspended && error.waitsFor("person")) {
        await this.#mark(row, call, "awaiting_approval");
        return { row, value: null };
      }
      if (isStop(error)) throw error;
      const wait = waitInsteadOf(error, call);
      if (wait) await call.suspend(wait);
      const cause = explain(error, this.parts.log);
      // Of a tool that reports nothing, we know only that it was cut off, as at a run's time limit.
      if (row.started_at && (error === call.scope.signal?.reason || cause.code === "interrupted"))
        call.effect ??= "unknown";
      const failure = call.repeatable ? cause : unsafeFailure(cause, call.effectAtRest);
      ending = await this.ending(row, call, failure.output, failure);
    }
    const { ended, value, store } = ending;
    const end: Work = async (tx) => {
      await store?.(tx);
      await endCall(tx, ended);
      if (call.atEnd) await call.atEnd(tx);
    };
    await call.scope.journal.record(store || call.atEnd ? end : independent(row.owner_id, end));
    return { row: ended, value };
  }

  /** Scrubs all that a call produced, and puts it in the form in which it is stored. */
  private async ending(row: CallRow, call: Call, output: unknown, failure?: PalancaError) {
    const { secrets, extras, startedAt } = call;
    const { value, pieces } = await secrets.scrubInPieces(output ?? null);
    const { columns, store } = await this.parts.outputs.packAhead(pieces, {
      id: row.id,
      ownerId: row.owner_id,
      tokenId: row.token_id,
      origin: row.session_id,
    });
    const ended: CallRow = {
      ...row,
      ...columns,
      status: failure ? "failed" : "succeeded",
      effect: call.effectAtRest,
      repeatable: call.repeatable ? 1 : 0,
      error: failure ? secrets.scrub(failure.body).json : null,
      duration_ms: steadyNow() - startedAt,
      extras: Object.keys(extras).length ? secrets.scrub(extras).json : null,
    };
    return { ended, value, store };
  }
}
