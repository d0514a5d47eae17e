import { Kysely, PostgresDialect, type PostgresPoolClient, sql } from "kysely";
import pg from "pg";
import type { Logger } from "pino";
import { DiskFull, messageOf, Outage, StartError } from "../../base/errors/errors.ts";
import { type Backend, MAX_SERVER } from "./backend.ts";
import { type Lent, pipelinedTransactions } from "./pipelined.ts";
import { PostgresPeers } from "./postgres-peers.ts";
import { SharedCommits } from "./shared-commits.ts";
import type { DbTables, Work } from "./tables.ts";

const UNIQUE_VIOLATION = "23505";
const DEADLOCK = "40P01";
const DISK_FULL = "53100";
const ATTEMPTS = 3;

const codeOf = (error: unknown) => (error instanceof pg.DatabaseError ? error.code : undefined);

/**
 * Turns into an `Outage` any error that did not come from the server, and the server's errors about connections,
 * resources and shutdowns.
 */
function rethrow(error: Error & { code?: string }): never {
  if (codeOf(error) === DISK_FULL) throw new DiskFull(error.message, { cause: error });
  const isOutage = /^(08|53|57P|58|25P03)/.test(codeOf(error) ?? "08") && !(error instanceof TypeError);
  throw isOutage ? new Outage(error.message || error.code, { cause: error }) : error;
}

/** A connection of the pool, with outages told apart from errors in a query. */
async function borrow(pool: pg.Pool): Promise<Lent> {
  const client = await pool.connect().catch(rethrow);
  const { stream } = (client as unknown as pg.Client).connection;
  let broken = false;
  return {
    query: (config) =>
      client.query(config).catch((error) => {
        broken ||= !(error instanceof pg.DatabaseError) || error.severity === "FATAL";
        return rethrow(error);
      }),
    gather() {
      if (stream.writableCorked) return;
      stream.cork();
      setImmediate(() => stream.uncork());
    },
    release: () => client.release(broken),
  };
}

/** The pool as Kysely uses it. */
function forKysely(pool: pg.Pool) {
  async function connect(): Promise<PostgresPoolClient> {
    const { query, release } = await borrow(pool);
    return {
      query: (text: string, values: unknown[]) => query({ text, values }),
      release,
    } as unknown as PostgresPoolClient;
  }
  return { connect, end: () => pool.end() };
}

export async function openPostgres(url: string, server: number, log: Logger): Promise<Backend> {
  // Our bigint columns and their sums hold times and counts, which a double keeps whole.
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  const pool = new pg.Pool({
    connectionString: url,
    types,
    max: 10,
    pipeline: true,
    connectionTimeoutMillis: 10_000,
    // A process that is frozen in the middle of a transaction must not keep its locks from the others.
    // It is set by a query, because a pooler refuses it as a parameter of the connection.
    onConnect: (client) => client.query("set idle_in_transaction_session_timeout = 5000"),
  });
  // The pool replaces a broken connection, and the query that was using it fails by itself.
  pool.on("error", (error) => log.warn(`lost a connection to Postgres: ${error.message}`));
  pool.on("connect", (client) => client.on("error", () => {}));
  const queries = new Kysely<DbTables>({ dialect: new PostgresDialect({ pool: forKysely(pool) }) });
  await sql`select 1`.execute(queries).catch(async (error) => {
    await queries.destroy();
    throw new StartError(
      `Postgres cannot be reached: ${messageOf(error)}. Check --database-url (PALANCA_DATABASE_URL).`,
    );
  });

  const peers = new PostgresPeers(url, server, log);
  await peers.connect();

  async function transact<T>(work: Work<T>, attempt = 1): Promise<T> {
    try {
      return await queries.transaction().execute(work);
    } catch (error) {
      if (codeOf(error) === DEADLOCK && attempt < ATTEMPTS) return transact(work, attempt + 1);
      throw error;
    }
  }

  const shared = new SharedCommits(
    pipelinedTransactions(() => borrow(pool)),
    transact,
  );

  return {
    dialect: "postgres",
    keepsOrder: false,
    queries,
    transact: (work) => (work.lane === undefined ? transact(work) : shared.transact(work.lane, work)),
    async lock(tx, name) {
      await sql`select pg_advisory_xact_lock(hashtextextended(${name}, 0))`.execute(tx);
    },
    exclusively: (name, work) => peers.exclusively(name, work),
    server,
    async isAlive(other) {
      const { rows } = await sql<{ free: boolean }>`select pg_try_advisory_xact_lock_shared(${other}) as free`.execute(
        queries,
      );
      return other === server || !peers.settled || !rows[0]?.free;
    },
    async countProcesses() {
      // Each process holds an advisory lock on its number. The locks of transactions have hashes, which are larger.
      const { rows } = await sql`select distinct pid from pg_locks
        where locktype = 'advisory' and mode = 'ExclusiveLock' and classid < ${MAX_SERVER / 2 ** 32}
          and database = (select oid from pg_database where datname = current_database())`.execute(queries);
      return Math.max(1, rows.length);
    },
    peers,
    isUniqueViolation: (error) => codeOf(error) === UNIQUE_VIOLATION,
    async close() {
      await peers.close();
      await queries.destroy();
    },
  };
}
