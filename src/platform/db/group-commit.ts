import { DiskFull } from "../../base/errors/errors.ts";

interface Waiting {
  work(): Promise<unknown>;
  light: boolean;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

export interface Writer {
  run(sql: string): void;
  /** Runs on another thread, while this one serves requests. */
  runAside(sql: string): Promise<void>;
  inTransaction(): boolean;
  /** Frees what space it can, after a group hit a full disk. */
  freeSpace(): Promise<void>;
}

type Transact = <T>(work: () => Promise<T>) => Promise<T>;

/** A group is gathered for as long as each turn of the event loop adds to it, up to this many. */
const MAX_TURNS = 6;
/** A commit faster than this is cheaper on this thread than on another. */
const QUICK_MS = 1;
/** After a slow commit, the next ones stay off this thread for this multiple of its duration. */
const ASIDE_FACTOR = 20;

/**
 * Transactions that are ready at the same time share one commit, and so one sync to disk. One that fails does not fail
 * the others. None resolves before the commit is on disk.
 */
export class GroupCommit {
  #waiting: Waiting[] = [];
  #tasks: (() => Promise<void>)[] = [];
  #flushing: Promise<void> | undefined;
  #arrivals = 0;
  #lastMs = 0;
  #asideUntil = 0;

  constructor(private readonly writer: Writer) {}

  transact<T>(work: () => Promise<T>, light = false): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ work, light, resolve, reject });
      this.#arrivals++;
      this.#flushing ??= this.#flush();
    });
  }

  /** A waiting transaction that grows keeps the group open, as a new one does. */
  noteMoreWork(): void {
    this.#arrivals++;
  }

  /** Runs `task` between two groups. It writes with the function that it is given, and all others wait. */
  alone<T>(task: (transact: Transact) => Promise<T>): Promise<T> {
    const transact: Transact = (work) =>
      new Promise((resolve, reject) => void this.#write([{ work, light: false, resolve, reject }], false));
    return new Promise((resolve, reject) => {
      this.#tasks.push(() => task(transact).then(resolve, reject));
      this.#flushing ??= this.#flush();
    });
  }

  async idle(): Promise<void> {
    while (this.#flushing) await this.#flushing;
  }

  async #flush(): Promise<void> {
    while (this.#waiting.length || this.#tasks.length) {
      for (let turn = 0, seen = 1; turn < MAX_TURNS; turn++) {
        await new Promise(setImmediate);
        if (this.#arrivals === seen) break;
        seen = this.#arrivals;
      }
      this.#arrivals = 0;
      if (this.#waiting.length) await this.#write(this.#waiting.splice(0), true);
      if (this.#tasks.length) await this.#tasks.shift()?.();
    }
    this.#flushing = undefined;
  }

  async #write(group: Waiting[], mayRetry: boolean): Promise<void> {
    const { writer } = this;
    const answers: (() => void)[] = [];
    try {
      writer.run("begin immediate");
      // A savepoint copies each page that is changed under it, so light transactions go without one each.
      const light = group.filter((one) => one.light);
      if (light.length) await this.#apply(light, answers);
      for (const one of group) if (!one.light) await this.#apply([one], answers);
      await this.#commit(light.length === group.length);
      for (const answer of answers) answer();
    } catch (error) {
      const retries = mayRetry && error instanceof DiskFull;
      if (!retries) for (const { reject } of group) reject(error);
      if (writer.inTransaction()) writer.run("rollback");
      if (!retries) return;
      // If that fails, so does the write, with its own error.
      await writer.freeSpace().catch(() => {});
      await this.#write(group, false);
    }
  }

  /** Runs transactions as one. If one of several fails, each is run again by itself. */
  async #apply(members: Waiting[], answers: (() => void)[]): Promise<void> {
    const { writer } = this;
    // The first need no savepoint, since there is nothing before them to keep.
    const marked = answers.length > 0;
    if (marked) writer.run("savepoint members");
    try {
      const values: unknown[] = [];
      for (const { work } of members) values.push(await work());
      answers.push(() => {
        for (const [index, { resolve }] of members.entries()) resolve(values[index]);
      });
    } catch (error) {
      // A full disk or an I/O error ends the whole transaction, and with it the group.
      if (!writer.inTransaction() || error instanceof DiskFull) throw error;
      for (const sql of marked ? ["rollback to members"] : ["rollback", "begin immediate"]) writer.run(sql);
      if (members.length === 1) answers.push(() => members[0]?.reject(error));
      else for (const one of members) await this.#apply([one], answers);
    }
    if (marked) writer.run("release members");
  }

  /** Large writes and a slow disk do not hold up this thread. */
  async #commit(isLight: boolean): Promise<void> {
    const began = performance.now();
    if (!isLight || began < this.#asideUntil) return this.writer.runAside("commit");
    this.writer.run("commit");
    const ms = performance.now() - began;
    // A single slow commit may have been a checkpoint, so it takes two in a row.
    if (Math.min(ms, this.#lastMs) > QUICK_MS) this.#asideUntil = began + ms * ASIDE_FACTOR;
    this.#lastMs = ms;
  }
}
