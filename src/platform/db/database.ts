import { randomInt } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import type { ActionRequest } from "../../base/action.ts";
import { because } from "../../base/errors/cause.ts";
import { PalancaError } from "../../base/errors/errors.ts";
import { newId } from "../../base/ids.ts";
import { toJson } from "../../base/json/json.ts";
import { type Backend, MAX_SERVER } from "./backend.ts";
import { jsonColumn } from "./columns.ts";
import { preparedInsert } from "./rows.ts";
import { Signals } from "./signals.ts";
import type { Queries, Work } from "./tables.ts";

/** Among several processes a cached value also expires, in case a change was never signalled. */
const SHARED_CACHE_MS = 10_000;

/** A smaller write fits in the space that large ones leave, so it skips the free-space check. */
const LARGE_WRITE_BYTES = 256 * 1024;
/** The actions with which a user frees space, or stops whatever is using it up. */
const FREEING_ALIAS = /\.(delete|revoke|deactivate)$/;

const insertAudit = preparedInsert("audit");

/** One entry of the audit log. `audited` and `change` write the first; a change to several things adds the others. */
export async function audit(tx: Queries, { alias, caller, description }: ActionRequest, subject: string) {
  await insertAudit(tx, {
    id: newId(),
    owner_id: caller.userId,
    actor_id: caller.actorId,
    created_at: Date.now(),
    alias,
    subject: toJson(subject),
    token_id: caller.token?.id ?? null,
    description: jsonColumn(description),
  });
}

export class Database {
  /** For reads outside a transaction. */
  readonly read: Queries;
  readonly signals: Signals;

  constructor(readonly backend: Backend) {
    this.read = backend.queries;
    this.signals = new Signals(backend.peers);
  }

  /**
   * Runs `work` atomically and resolves once it is on disk. `work` awaits nothing but queries on `tx`: other
   * transactions wait for it, and on Postgres it runs again after a deadlock.
   */
  transact<T>(work: Work<T>): Promise<T> {
    return this.backend.transact(work);
  }

  /**
   * A transaction of a few rows, such as each call and run makes. `work` also runs again when another transaction in
   * its group fails.
   */
  record<T>(work: Work<T>): Promise<T> {
    return this.backend.transact(work, true);
  }

  /** A transaction that deletes, or leads to a deletion. It also works on a full disk. Call `tidy` after the last one. */
  reclaim<T>(work: Work<T>): Promise<T> {
    return this.backend.space ? this.backend.space.transact(work) : this.transact(work);
  }

  /** Returns the space that deletions have freed to a disk that is low on it. */
  async tidy(): Promise<void> {
    await this.backend.space?.tidy();
  }

  /** Refuses a large write that would fill the disk. Postgres's disk cannot be seen from here. */
  requireRoom(bytes: number, { inOneTransaction = false } = {}): void {
    const room = bytes > LARGE_WRITE_BYTES ? this.backend.space?.room(inOneTransaction) : undefined;
    if (room === undefined || bytes <= room) return;
    throw new PalancaError(
      "limit_exceeded",
      because("disk_nearly_full", `The server's disk has too little room left, so this was not stored.`),
      "Delete files, sessions or tables, or ask an admin to free some space.",
    );
  }

  /** A transaction that also records who did it to what, with which token, and why. */
  audited<T>(request: ActionRequest, subject: string, work: Work<T>): Promise<T> {
    return this.transact(async (tx) => {
      await audit(tx, request, subject);
      return work(tx);
    });
  }

  /** An audited change to a definition or a right. Every cache, on every server, forgets what it knew. */
  change<T>(request: ActionRequest, subject: string, work: Work<T>): Promise<T> {
    const audited: Work<T> = async (tx) => {
      await audit(tx, request, subject);
      return work(tx);
    };
    return this.changeUnaudited(audited, FREEING_ALIAS.test(request.alias));
  }

  /** For a further part of a change that has been audited already. */
  async changeUnaudited<T>(work: Work<T>, reclaims = false): Promise<T> {
    let mayHaveCommitted = false;
    const signalled: Work<T> = async (tx) => {
      const result = await work(tx);
      await this.signals.sendWith(tx, "changed", null);
      mayHaveCommitted = true;
      return result;
    };
    try {
      return await (reclaims ? this.reclaim(signalled) : this.transact(signalled));
    } finally {
      if (mayHaveCommitted) this.signals.sendHere("changed", null);
    }
  }

  /** Remembers what `load` found until the next `change`. Errors and `undefined` are not remembered. */
  cached<Key extends (string | number)[], Value>(load: (...key: Key) => Promise<Value>, max = 10_000) {
    const ttl = this.backend.peers ? SHARED_CACHE_MS : 0;
    const cache = new LRUCache<string, Promise<Value>>({ maxSize: max, sizeCalculation: () => 1, ttl });
    this.signals.on("changed", () => cache.clear());
    this.signals.on("missed", () => cache.clear());
    return (...parts: Key): Promise<Value> => {
      if (this.backend.peers?.listening === false) return load(...parts);
      const key = parts.join("\n");
      const known = cache.get(key);
      if (known) return known;
      const loading = load(...parts);
      const forget = () => cache.peek(key) === loading && cache.delete(key);
      cache.set(key, loading);
      loading.then((value) => value === undefined && forget(), forget);
      return loading;
    };
  }

  close(): Promise<void> {
    return this.backend.close();
  }
}

export async function openDatabase(where: { data: string; databaseUrl?: string }, log: Logger): Promise<Database> {
  const server = randomInt(MAX_SERVER);
  const backend = where.databaseUrl
    ? await (await import("./postgres.ts")).openPostgres(where.databaseUrl, server, log)
    : (await import("./sqlite.ts")).openSqlite(where.data, server, log);
  return new Database(backend);
}
