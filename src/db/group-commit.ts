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
}

/** Handing a commit to another thread and back takes about a tenth of this. */
const QUICK_MS = 1;

/**
 * Transactions that are ready at the same time share one commit, and so one sync to disk. One that fails takes no other
 * with it. None is answered before the commit is on disk.
 */
export class GroupCommit {
  #waiting: Waiting[] = [];
  #flushing: Promise<void> | undefined;
  /** The last commit was quick, and of one transaction. */
  #calm = false;

  constructor(private readonly writer: Writer) {}

  transact<T>(work: () => Promise<T>, light = false): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ work, light, resolve, reject });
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
    const { writer } = this;
    const answers: (() => void)[] = [];
    try {
      writer.run("begin immediate");
      // A savepoint copies each page that is changed under it, and light transactions change the same few.
      const light = group.filter((one) => one.light);
      if (light.length) await this.#apply(light, answers);
      for (const one of group) if (!one.light) await this.#apply([one], answers);
      const began = performance.now();
      if (this.#calm && group.length === 1 && light.length === 1) writer.run("commit");
      else await writer.runAside("commit");
      this.#calm = group.length === 1 && performance.now() - began < QUICK_MS;
      for (const answer of answers) answer();
    } catch (error) {
      for (const { reject } of group) reject(error);
      if (writer.inTransaction()) writer.run("rollback");
    }
  }

  /** Runs transactions under one savepoint. If one of several fails, each is run again under its own. */
  async #apply(members: Waiting[], answers: (() => void)[]): Promise<void> {
    const { writer } = this;
    writer.run("savepoint members");
    try {
      const values: unknown[] = [];
      for (const { work } of members) values.push(await work());
      answers.push(() => {
        for (const [index, { resolve }] of members.entries()) resolve(values[index]);
      });
    } catch (error) {
      // A full disk or an I/O error ends the whole transaction, and with it the group.
      if (!writer.inTransaction()) throw error;
      writer.run("rollback to members");
      if (members.length === 1) answers.push(() => members[0]?.reject(error));
      else for (const one of members) await this.#apply([one], answers);
    }
    writer.run("release members");
  }
}
