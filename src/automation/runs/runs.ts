import { type ActionRequest, keyReused, requireReadable, requireRepeatable } from "../../base/action.ts";
import { Waiters } from "../../base/async/waiters.ts";
import { because } from "../../base/errors/cause.ts";
import { notFound, PalancaError } from "../../base/errors/errors.ts";
import { isSame } from "../../base/expressions/compare.ts";
import { isDerived } from "../../base/ids.ts";
import { isObject, parseJson } from "../../base/json/json.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Outputs } from "../../engine/sessions/outputs.ts";
import type { Backend } from "../../platform/db/backend.ts";
import type { Database } from "../../platform/db/database.ts";
import { independent, whenAllStopped } from "../../platform/db/independent.ts";
import type { Queries, Work } from "../../platform/db/tables.ts";
import type { Secrets } from "../../platform/secrets/secrets.ts";
import { withNestedSteps } from "./nested-view.ts";
import type { Plans } from "./plan.ts";
import type { Runner } from "./runner.ts";
import {
  endedSteps,
  findRun,
  inputOf,
  insertRun,
  isAutomationOn,
  isUnattended,
  type RunRow,
  readSteps,
  type StepRow,
  withInput,
} from "./store.ts";
import { presentRun, type RunView } from "./view.ts";

interface Parts {
  db: Database;
  outputs: Outputs;
  plans: Plans;
  runner: Runner;
  settings: Settings;
}

interface Snapshot {
  run: RunRow;
  ended: ReadonlyMap<number, StepRow>;
}

/** Whoever triggered the run saw its automation on, but it may have been switched off since. */
async function requireStillOn(tx: Queries, backend: Backend, run: RunRow): Promise<void> {
  if (!isUnattended(run) || (await isAutomationOn(tx, backend, run))) return;
  throw new PalancaError(
    "not_active",
    because("automation_just_switched_off", "This automation has just been switched off."),
    "It is not available until a person activates it.",
  );
}

/** Runs as callers see them: starting one, waiting for it, reading it. */
export class Runs {
  readonly #waiters = new Waiters<Snapshot>();

  constructor(private readonly parts: Parts) {
    const { db, runner } = parts;
    runner.onSettled = (execution) => {
      this.#waiters.tell(execution.run.id, execution);
      db.signals.send("run", execution.run.id);
    };
    db.signals.on("run", (id) => this.#waiters.tell(id));
  }

  withInput(run: RunRow, input: unknown, secrets: Secrets): Promise<RunRow> {
    return withInput(run, input, secrets, this.parts.outputs);
  }

  /** Refuses a run whose id, which comes from an idempotency key, is that of a run with another request. */
  async requireSameRequest(run: RunRow, first: RunRow): Promise<void> {
    const requestOf = async (row: RunRow) => {
      const input = await this.parts.outputs.whole(inputOf(row));
      return {
        // Whether an agent's reply is streamed is no part of what it is asked.
        input: row.agent_id && isObject(input) ? { ...input, stream: null } : input,
        session: row.session_id,
        context: parseJson(row.context ?? "null"),
      };
    };
    const [given, earlier] = await Promise.all([requestOf(run), requestOf(first)]);
    for (const part of ["input", "session", "context"] as const)
      if (!isSame(given[part], earlier[part])) throw keyReused(part, { run: first.id });
  }

  /**
   * Stores a run and has it advanced. Returns false, and does nothing, when one with that id exists already.
   * `checkRepeat` is then given that one, and may throw. `along` is stored in the same transaction as the run.
   */
  async create(run: RunRow, checkRepeat?: (first: RunRow) => Promise<void>, along?: Work): Promise<boolean> {
    const { db } = this.parts;
    const { dispatcher } = this.parts.runner;
    const release = dispatcher.reserve?.(run);
    const insert: Work = async (tx) => {
      await whenAllStopped([requireStillOn(tx, db.backend, run), insertRun(tx, run)]);
      if (along) await along(tx);
    };
    // Two servers that insert the same ids in another order would deadlock.
    const stored = db.record(along || isDerived(run.id) ? insert : independent(`new runs ${run.owner_id}`, insert));
    // Where transactions keep their order, the run's first one can share this commit. It finds no row if this one
    // fails, and then nothing is sent. A derived id may be another run's, and a session's run looks for its own row.
    // What is stored along with a run cannot be read before the commit.
    const isEarly = db.backend.keepsOrder && !isDerived(run.id) && !run.session_id && !along;
    if (isEarly) this.dispatch(run);
    try {
      await stored;
    } catch (error) {
      release?.();
      const exists = db.backend.isUniqueViolation(error);
      try {
        if (exists) await checkRepeat?.((await findRun(db.read, run.id)) as RunRow);
      } finally {
        // After any other error, the run may have been stored all the same.
        if (exists || error instanceof PalancaError) await this.parts.outputs.delete(inputOf(run), run.owner_id);
      }
      if (exists) return false;
      throw error;
    }
    if (!isEarly) this.dispatch(run);
    return true;
  }

  /** For a run that has just been stored. */
  dispatch(run: RunRow): void {
    this.parts.runner.dispatcher.send(run, { ...run });
  }

  /** Creates a run, and returns once it ends, waits for a person, or `ms` have passed. */
  async start(run: RunRow, ms: number, request: ActionRequest): Promise<RunView> {
    const news = await this.#waiters.wait(run.id, ms, async () => {
      const checkRepeat = (first: RunRow) => {
        requireRepeatable(request, first);
        return this.requireSameRequest(run, first);
      };
      if (await this.create(run, checkRepeat)) return ms ? undefined : { run, ended: new Map() };
      return this.#readIfDone(run.id, ms);
    });
    return this.#present(news ?? (await this.#read(run.id)));
  }

  /** The run, after waiting up to `ms` for it to end or to start waiting for a person. */
  async wait(id: string, ms: number): Promise<RunView> {
    const news = await this.#waiters.wait(id, ms, () => this.#readIfDone(id, ms));
    return this.#present(news ?? (await this.#read(id)));
  }

  /** One of the caller's runs. */
  async get(id: string, { caller }: ActionRequest): Promise<RunRow> {
    const run = await findRun(this.parts.db.read, id);
    if (run?.owner_id !== caller.userId) throw notFound("run", id, because("run_not_found", "runs.list shows yours."));
    return run;
  }

  async getReadable(id: string, request: ActionRequest): Promise<RunRow> {
    const run = await this.get(id, request);
    requireReadable(request, run.token_id);
    return run;
  }

  /** Call it after the commit that cancelled these. */
  cancelled(ids: string[]): void {
    this.parts.runner.cancelled(ids);
  }

  /** The run, if there is nothing to wait for: it has ended, or the caller does not wait. */
  async #readIfDone(id: string, waitMs: number): Promise<Snapshot | undefined> {
    const snapshot = await this.#read(id);
    return snapshot.run.finished_at || !waitMs ? snapshot : undefined;
  }

  async #read(id: string): Promise<Snapshot> {
    const { read } = this.parts.db;
    // The run is read first, so that one which has ended is never shown without its last steps.
    const run = (await findRun(read, id)) as RunRow;
    return { run, ended: await endedSteps(read, id) };
  }

  async #present({ run, ended }: Snapshot, withNested = true): Promise<RunView> {
    const { db, plans, outputs, settings } = this.parts;
    const plan = await plans.of(run);
    const view = presentRun(run, plan, ended, outputs, settings.limits.output_chars);
    if (!withNested || plan.all.size === plan.steps.length) return view;
    return { ...view, steps: await withNestedSteps(view.steps, run, plan, { db, outputs }) };
  }

  async presentAll(runs: RunRow[]): Promise<RunView[]> {
    const ended = new Map(runs.map(({ id }) => [id, new Map<number, StepRow>()]));
    for (const step of runs.length ? await readSteps(this.parts.db.read, [...ended.keys()]) : [])
      ended.get(step.run_id)?.set(step.node_idx, step);
    return Promise.all(runs.map((run) => this.#present({ run, ended: ended.get(run.id) ?? new Map() }, false)));
  }

  releaseWaiters(): void {
    this.#waiters.releaseAll();
  }
}
