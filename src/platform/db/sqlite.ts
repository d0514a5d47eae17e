import { accessSync, constants, existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CompiledQuery, QueryResult } from "kysely";
import Libsql from "libsql";
import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { DiskFull, messageOf, Outage, StartError } from "../../base/errors/errors.ts";
import { deniedAccess } from "../disk.ts";
import type { Backend, Space } from "./backend.ts";
import { execOffThread } from "./exec-off-thread.ts";
import { GroupCommit } from "./group-commit.ts";
import { kyselyOver } from "./single-queries.ts";
import { MAX_IDLE_LOG_BYTES, Reserve, SqliteSpace } from "./sqlite-space.ts";
import type { Queries, Work } from "./tables.ts";

const FULL = /^SQLITE_(FULL|IOERR_SHMSIZE)/;
const OUTAGE = /^SQLITE_(IOERR|BUSY|NOMEM)/;
/** The sign-in library writes outside a transaction. Any other query there, raw SQL too, is taken to be a read. */
const WRITES = new Set(["InsertQueryNode", "UpdateQueryNode", "DeleteQueryNode"]);

const OWN_FILES = ["palanca.lock", "palanca.db", "palanca.db-wal", "palanca.db-shm"];

const nearestExisting = (path: string): string =>
  existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));

const codeOf = (error: unknown) => (error as { code?: string }).code ?? "";

/** Sign-ins may use the reserve, because a user has to sign in before they can delete anything. */
const isSignIn = ({ query }: CompiledQuery) =>
  query.kind === "InsertQueryNode" && query.into?.table.identifier.name === "auth_sessions";

function rethrow(error: unknown): never {
  if (FULL.test(codeOf(error))) throw new DiskFull(messageOf(error), { cause: error });
  throw OUTAGE.test(codeOf(error)) ? new Outage(messageOf(error), { cause: error }) : error;
}

/** libsql aborts the whole process when it is handed a value that it cannot bind. */
function checkBindable(value: unknown): void {
  if (value === null || typeof value === "string" || typeof value === "number" || value instanceof Uint8Array) return;
  throw new TypeError(`SQLite cannot store a value of type ${typeof value}`);
}

/** libsql takes half as long to return a row as a list, because it makes the name of each field anew for each row. */
function runnerOf(statement: Libsql.Statement<unknown[]>): (parameters: readonly unknown[]) => QueryResult<unknown> {
  const names = statement.columns().map(({ name }) => name);
  if (!names.length) return (parameters) => ({ rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) });
  const blank = Object.fromEntries(names.map((name): [string, unknown] => [name, null]));
  function rowOf(values: unknown[]) {
    const row = { ...blank };
    for (let index = 0; index < names.length; index++) row[names[index] as string] = values[index];
    return row;
  }
  statement.raw();
  return (parameters) => ({ rows: (statement.all(parameters) as unknown[][]).map(rowOf) });
}

/** One connection, with its statements prepared once. */
function connect(file: string, pragmas: string) {
  const connection = new Libsql(file, { timeout: 5000 });
  try {
    connection.exec(pragmas);
  } catch (error) {
    rethrow(error);
  }
  const statements = new LRUCache<string, ReturnType<typeof runnerOf>>({ max: 500 });
  function prepare(sql: string) {
    const run = runnerOf(connection.prepare<unknown[]>(sql));
    // After this one, a `select *` may have other columns.
    if (/^\s*(alter|drop)\b/i.test(sql)) statements.clear();
    else statements.set(sql, run);
    return run;
  }
  function execute({ sql, parameters }: Pick<CompiledQuery, "sql" | "parameters">): QueryResult<unknown> {
    // libsql aborts the process when a closed connection is used, too.
    if (!connection.open) throw new Outage("the database has been closed");
    parameters.forEach(checkBindable);
    try {
      return (statements.get(sql) ?? prepare(sql))(parameters);
    } catch (error) {
      return rethrow(error);
    }
  }
  return { connection, execute };
}

/** The operating system drops this lock when the process ends, however it ends. */
function lockFolder(folder: string): Libsql.Database {
  try {
    // A recursive mkdir reports a read-only disk as a missing folder.
    accessSync(nearestExisting(folder), constants.W_OK);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // SQLite opens what it cannot write without complaint, and fails only at the first write.
    for (const path of OWN_FILES.map((name) => join(folder, name)).filter((one) => existsSync(one)))
      accessSync(path, constants.R_OK | constants.W_OK);
    const lock = new Libsql(join(folder, "palanca.lock"));
    lock.exec("pragma journal_mode = off; begin exclusive");
    return lock;
  } catch (error) {
    throw (
      deniedAccess(error) ??
      new StartError(
        codeOf(error) === "SQLITE_BUSY"
          ? `Another Palanca process is using ${folder}. Stop it, or give this one its own folder with --data.`
          : `The data folder ${folder} cannot be used: ${messageOf(error)}. Choose another with --data.`,
      )
    );
  }
}

function spaceOf(disk: SqliteSpace, group: GroupCommit, tx: Queries, log: Logger): Space {
  return {
    isFull: () => disk.isFull,
    room: (inOneTransaction) => disk.room(inOneTransaction),
    transact: (work) =>
      group
        .transact(() => work(tx))
        .catch((error) => {
          if (!(error instanceof DiskFull)) throw error;
          return group.alone((transact) => disk.withReserve(() => transact(() => work(tx))));
        }),
    tidy: () =>
      group
        .alone(async () => (disk.needsCompacting ? disk.compact() : disk.fillReserve()))
        .catch((err) => log.warn({ err }, "could not give free space back to the disk")),
  };
}

export function openSqlite(folder: string, server: number, log: Logger): Backend {
  const lock = lockFolder(folder);
  const reserve = new Reserve(folder);
  const borrowed = reserve.releaseIfFull();
  const file = join(folder, "palanca.db");
  const writer = connect(
    file,
    `pragma journal_mode = wal; pragma synchronous = full; pragma journal_size_limit = ${MAX_IDLE_LOG_BYTES}`,
  );
  // Reads have a connection of their own, so that they see only what is committed.
  const reader = connect(file, "pragma query_only = on");
  const runAside = async (sql: string) => {
    if (!writer.connection.open) throw new Outage("the database has been closed");
    await execOffThread(writer.connection, sql).catch(rethrow);
  };
  const pragma = (name: string) =>
    Number(Object.values(reader.execute({ sql: `pragma ${name}`, parameters: [] }).rows[0] as object)[0]);
  const disk = new SqliteSpace({ folder, file, reserve, pragma, run: runAside });
  const group = new GroupCommit({
    run: (sql) => writer.execute({ sql, parameters: [] }),
    runAside,
    freeSpace: () => disk.freeLog(),
    inTransaction: () => writer.connection.open && writer.connection.inTransaction,
  });
  const tx = kyselyOver("sqlite", writer.execute);
  const space = spaceOf(disk, group, tx, log);
  return {
    dialect: "sqlite",
    keepsOrder: true,
    queries: kyselyOver("sqlite", (query) => {
      if (!WRITES.has(query.query.kind)) return reader.execute(query);
      const write = async () => writer.execute(query);
      return isSignIn(query) ? space.transact(write) : group.transact(write);
    }),
    space,
    transact: <T>(work: Work<T>, light?: boolean) => group.transact(() => work(tx), light),
    noteMoreWork: () => group.noteMoreWork(),
    // Transactions already run one at a time.
    lock: async () => {},
    exclusively: (_, work) => work(),
    server,
    countProcesses: async () => 1,
    isAlive: async (other) => other === server,
    copyBeforeMigration(version) {
      const copy = `${file}.schema-${version}`;
      rmSync(copy, { force: true });
      // The migration is one transaction, so it is safe without a copy. Only the way back to the earlier release is
      // lost.
      if (!disk.hasRoomForCopy) return log.warn("the disk has no room for a copy of the database before its upgrade");
      const source = new Libsql(file);
      source.prepare("vacuum into ?").run([copy]);
      source.close();
    },
    isUniqueViolation: (error) => /^SQLITE_CONSTRAINT_(UNIQUE|PRIMARYKEY)$/.test(codeOf(error)),
    async close() {
      await group.idle();
      try {
        writer.connection.exec("pragma wal_checkpoint(truncate)");
      } catch (error) {
        // The log then stays, and the next start reads it.
        if (!FULL.test(codeOf(error))) throw error;
      }
      if (borrowed) disk.fillReserve();
      lock.exec("rollback");
      for (const connection of [reader.connection, writer.connection, lock]) connection.close();
    },
  };
}
