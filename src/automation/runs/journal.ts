import { steadyNow } from "../../base/async/clock.ts";
import type { PalancaError } from "../../base/errors/errors.ts";
import { Abandoned, type Journal, recordWithRetry } from "../../engine/calls/journal.ts";
import { Suspended, type TimeReason } from "../../engine/calls/suspension.ts";
import type { Database } from "../../platform/db/database.ts";
import { independent, whenAllStopped } from "../../platform/db/independent.ts";
import type { Queries, Work } from "../../platform/db/tables.ts";
import { allowance, type Budget, overBudget, spend } from "./budgets.ts";
import { fence } from "./fence.ts";
import type { RunRow } from "./store.ts";

interface Entry {
  work: Work;
  credits: number;
  resolve?(result: unknown): void;
  reject?(error: unknown): void;
}

const NOTHING = independent("", async () => {});

const isIndependent = ({ work }: Entry) => work.lane !== undefined;

/**
 * All writes of one run, in order. Whatever has gathered when a transaction opens goes into it, so the end of one step
 * and the start of the next cost one commit. Each transaction first checks that this process still owns the run.
 */
export class RunJournal implements Journal {
  /** Set once a call has been refused for exceeding the run's `max_credits`. */
  overBudget: PalancaError | undefined;
  /** Asked as each transaction opens, for writes that cause no commit of their own. They go last. */
  takeAlong: () => Work | undefined = () => undefined;
  readonly #queue: Entry[] = [];
  readonly #epoch: number;
  #isFirst = true;
  #writing = false;
  #reserved: number;
  #abandoned: Abandoned | undefined;

  /** A run with epoch 0 has never been claimed; its first transaction claims it. */
  constructor(
    private readonly db: Database,
    private readonly run: RunRow,
    /** `shared` has the budgets that other runs spend from too: its callers', and its own if it calls any. */
    private readonly limits: { maxCredits: number; shared: Budget[] },
    private readonly control: { stop: AbortController; draining: AbortSignal },
  ) {
    this.#epoch = run.epoch || 1;
    this.#reserved = run.credits;
  }

  async begin(credits: number, work: Work<boolean>): Promise<boolean> {
    this.control.stop.signal.throwIfAborted();
    if (this.control.draining.aborted) throw Suspended.until(steadyNow(), "restart");
    if (this.#reserved + credits > allowance(this.limits.maxCredits, this.run.round)) {
      this.overBudget = overBudget(this.limits, true);
      throw this.overBudget;
    }
    this.#reserved += credits;
    const isShared = credits > 0 && this.limits.shared.length > 0;
    const started = await (isShared ? this.#writeShared(work, credits) : this.write(work, credits));
    if (!started) this.#reserved -= credits;
    return started;
  }

  async #writeShared(work: Work<boolean>, credits: number): Promise<boolean> {
    const { id } = this.run;
    const { shared } = this.limits;
    let passed: Budget | undefined;
    const started = await this.write(async (tx) => {
      passed = await spend(tx, shared, id, credits);
      if (!passed && (await work(tx))) return true;
      await spend(tx, shared, id, -credits);
      return false;
    }, credits);
    if (!passed) return started;
    this.overBudget = overBudget(passed, passed.runId === id);
    throw this.overBudget;
  }

  get isWriting(): boolean {
    return this.#writing;
  }

  /** Has a transaction opened soon, which finds out whether the run is still ours. */
  check(): void {
    this.record(NOTHING);
  }

  record(work: Work): undefined {
    if (!this.#abandoned) this.#add({ work, credits: 0 });
  }

  keep(work: Work): Promise<unknown> {
    return this.write(work).catch(() => recordWithRetry(this.db, work));
  }

  async confirm(): Promise<void> {
    await this.write(NOTHING);
  }

  async sleepUntil(at: number, reason: TimeReason): Promise<void> {
    if (at > steadyNow()) throw Suspended.until(at, reason);
  }

  /** Resolves once the work, and all before it, is on disk. Rejects only with `Abandoned`. */
  write<T>(work: Work<T>, credits = 0): Promise<T> {
    if (this.#abandoned) return Promise.reject(this.#abandoned);
    return new Promise((resolve, reject) => this.#add({ work, credits, resolve, reject }));
  }

  #add(entry: Entry): void {
    this.#queue.push(entry);
    if (this.#writing) this.db.backend.noteMoreWork?.();
    else void this.#flush();
  }

  async #flush(): Promise<void> {
    this.#writing = true;
    let batch: Entry[] = [];
    try {
      while (this.#queue.length) {
        batch = [];
        const shares = !this.db.backend.keepsOrder && this.#queue.every(isIndependent);
        const work = (tx: Queries) => {
          const other = shares ? this.#queue.findIndex((entry) => !isIndependent(entry)) : -1;
          batch = batch.concat(this.#queue.splice(0, other < 0 ? this.#queue.length : other));
          const along = other < 0 && this.takeAlong();
          if (along) batch.push({ work: along, credits: 0 });
          return this.#apply(tx, batch, shares);
        };
        // Runs lock their own rows before their owner's credits, so they have a lane apart from calls that do not.
        const lane = `runs ${this.run.owner_id}`;
        const { results, credits } = await recordWithRetry(this.db, shares ? independent(lane, work) : work);
        this.#isFirst = false;
        this.run.epoch = this.#epoch;
        this.run.credits += credits;
        for (const [index, { resolve }] of batch.entries()) resolve?.(results[index]);
      }
    } catch (error) {
      this.#abandoned =
        error instanceof Abandoned ? error : new Abandoned("the run could not be recorded", { cause: error });
      this.control.stop.abort(this.#abandoned);
      for (const { reject } of [...batch, ...this.#queue.splice(0)]) reject?.(this.#abandoned);
    }
    this.#writing = false;
  }

  async #apply(tx: Queries, batch: Entry[], atOnce: boolean) {
    const { id, epoch, started_at } = this.run;
    const reserved = batch.reduce((sum, { credits }) => sum + credits, 0);
    const hold = { id, epoch, credits: reserved, started_at: this.#isFirst ? (started_at ?? Date.now()) : null };
    const checking = fence(tx, hold).then((isOurs) => {
      if (!isOurs) throw new Abandoned("the run was cancelled or taken over");
    });
    // Work that is sent before the check's answer is rolled back if that fails.
    const results = atOnce ? (await whenAllStopped([checking, ...batch.map(({ work }) => work(tx))])).slice(1) : [];
    if (!atOnce) {
      await checking;
      for (const { work } of batch) results.push(await work(tx));
    }
    const refused = batch.reduce((sum, { credits }, index) => sum + (results[index] === false ? credits : 0), 0);
    if (refused) await fence(tx, { id, epoch: this.#epoch, credits: -refused, started_at: null });
    return { results, credits: reserved - refused };
  }
}
