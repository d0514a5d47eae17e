interface Waiting {
  work(): Promise<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/**
 * Transactions that are ready in the same turn of the event loop share one commit, and so one sync to disk. Each runs
 * in its own savepoint, so one that fails takes no other with it. None is answered before the commit is on disk.
 */
export class GroupCommit {
  #waiting: Waiting[] = [];
  #flushing: Promise<void> | undefined;

  constructor(
    private readonly run: (sql: string) => void,
    private readonly commit: () => Promise<void>,
    private readonly inTransaction: () => boolean,
  ) {}

  transact<T>(work: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ work, resolve, reject });
      this.#flushing ??= this.#flush();
    });
  }

  async idle(): Promise<void> {
    while (this.#flushing) await this.#flushing;
  }

  async #flush(): Promise<void> {
    while (this.#waiting.length) {
      await new Promise(setImmediate);
      await this.#commit(this.#waiting.splice(0));
    }
    this.#flushing = undefined;
  }

  async #commit(group: Waiting[]): Promise<void> {
    const answers: (() => void)[] = [];
    try {
      this.run("begin immediate");
      for (const { work, resolve, reject } of group) {
        this.run("savepoint one");
        try {
          const value = await work();
          answers.push(() => resolve(value));
        } catch (error) {
          // A full disk or an I/O error ends the whole transaction, and with it the group.
          if (!this.inTransaction()) throw error;
          this.run("rollback to one");
          answers.push(() => reject(error));
        }
        this.run("release one");
      }
      await this.commit();
      for (const answer of answers) answer();
    } catch (error) {
      for (const { reject } of group) reject(error);
      if (this.inTransaction()) this.run("rollback");
    }
  }
}
