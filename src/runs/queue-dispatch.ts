import { createPostgresBackend, Queue, Worker } from "bullmq";
import { sql } from "kysely";
import type { ClientBase } from "pg";
import type { Logger } from "pino";
import { Alarm } from "../core/alarm.ts";
import { messageOf } from "../core/errors.ts";
import { pause } from "../core/retry.ts";
import type { Database } from "../db/database.ts";
import { RECONNECTED } from "../db/postgres-peers.ts";
import { type Advance, type Dispatcher, liveRuns, longSlots } from "./dispatch.ts";
import type { RunRow } from "./store.ts";

type Mode = RunRow["mode"];

/** A worker that has not renewed a run's lock for this long is taken to be dead, and the run goes to another. */
const LOCK_MS = 4000;
const SWEEP_MS = 5000;
const SWEPT_AT_ONCE = 2000;

/**
 * BullMQ names its schema in the connection's `options`, which a pooler refuses and the URL's own would replace. So the
 * URL always has them, if only empty, and a query names the schema.
 */
function connectionFor(url: string) {
  const schema = "palanca_queue";
  return {
    connectionString: /[?&]options=/.test(url) ? url : `${url}${url.includes("?") ? "&" : "?"}options=`,
    // BullMQ checks its schema on a client that has no listener, where losing Postgres would end the process.
    onConnect: (client: ClientBase) => client.on("error", () => {}).query(`set search_path = ${schema}`),
    schema,
    migrate: true,
    max: 3,
  };
}

/** Dispatch across processes, by BullMQ on the installation's own Postgres. */
export class QueueDispatcher implements Dispatcher {
  readonly #connection;
  readonly #queues;
  readonly #workers: { close(): Promise<void> }[] = [];
  readonly #working = new Map<string, Promise<void>>();
  readonly #adding = new Set<Promise<unknown>>();
  readonly #sweeper: Alarm;

  constructor(
    private readonly advance: Advance,
    private readonly db: Database,
    url: string,
    private readonly slots: number,
    private readonly log: Logger,
  ) {
    this.#connection = connectionFor(url);
    const queue = (mode: Mode) =>
      new Queue(mode, { connection: this.#connection }, createPostgresBackend).on("error", this.#warn);
    this.#queues = { fast: queue("fast"), long: queue("long") };
    this.#sweeper = new Alarm(() => this.#sweep(), log);
  }

  readonly #warn = (error: unknown) => this.log.warn(`the run queue had a problem: ${messageOf(error)}`);

  async start(): Promise<void> {
    const long = longSlots(this.slots);
    for (const [mode, concurrency] of [
      ["fast", Math.max(1, this.slots - long)],
      ["long", long],
    ] as const) {
      await this.#queues[mode].waitUntilReady();
      const timing = {
        lockDuration: LOCK_MS,
        lockRenewTime: LOCK_MS / 4,
        stalledInterval: LOCK_MS / 8,
        maxStalledCount: 1000,
      };
      const worker = new Worker(
        mode,
        (job) => this.#take(job.name),
        { connection: this.#connection, concurrency, ...timing },
        createPostgresBackend,
      );
      this.#workers.push(worker.on("error", this.#warn));
      // A worker whose first connection fails never tries another, so that must fail the start.
      await worker.waitUntilReady();
    }
    this.#sweeper.ringBy(Date.now());
  }

  /**
   * An outage lapses every lock, also those of living workers with a payment in flight. One that has connected again
   * since has shown that it lives, and keeps its runs for as long as a call can take. The sweep offers them again.
   */
  async #isHeldElsewhere(id: string): Promise<boolean> {
    const { peers, server } = this.db.backend;
    while (peers?.listening && !peers.settled) await pause(100);
    const { rows } = await sql`select 1 from runs join pg_stat_activity on application_name = ${RECONNECTED} || server
      where id = ${id} and status = 'running' and server <> ${server} and backend_start > now() - interval '150 seconds'`.execute(
      this.db.read,
    );
    return rows.length > 0 || !peers?.settled;
  }

  /** A job whose lock lapsed can come back to the process that is still working on it. */
  async #take(id: string): Promise<void> {
    while (this.#working.has(id)) await this.#working.get(id);
    const done = this.#isHeldElsewhere(id)
      .then((held) => (held ? undefined : this.advance(id)))
      .catch((err) => this.log.error({ err, run: id }, "a run could not be advanced and will be tried again"))
      .finally(() => this.#working.delete(id));
    this.#working.set(id, done);
    await done;
  }

  #job(id: string, keepLastIfActive: boolean) {
    return {
      name: id,
      data: {},
      opts: { deduplication: { id, keepLastIfActive }, removeOnComplete: true, removeOnFail: true },
    };
  }

  send(id: string, mode: Mode): void {
    const { name, data, opts } = this.#job(id, true);
    const adding = this.#queues[mode]
      .add(name, data, opts)
      .catch(this.#warn)
      .finally(() => this.#adding.delete(adding));
    this.#adding.add(adding);
  }

  /** A job is added after its run's commit, so a crash between the two leaves a live row with no job. */
  async #sweep(): Promise<number> {
    const live = await liveRuns(this.db.read, Date.now() - 1000, SWEPT_AT_ONCE);
    for (const [mode, queue] of Object.entries(this.#queues)) {
      const jobs = live
        .filter((run) => run.mode === mode && !this.#working.has(run.id))
        .map(({ id }) => this.#job(id, false));
      if (jobs.length) await queue.addBulk(jobs);
    }
    return Date.now() + SWEEP_MS;
  }

  async stop(): Promise<void> {
    await Promise.all([this.#sweeper.stop(), ...this.#workers.map((worker) => worker.close())]);
    await Promise.all(this.#adding);
    await Promise.all(Object.values(this.#queues).map((queue) => queue.close()));
  }
}
