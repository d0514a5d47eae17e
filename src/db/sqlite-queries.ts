import {
  type CompiledQuery,
  type DatabaseConnection,
  DefaultQueryExecutor,
  type Dialect,
  DummyDriver,
  Kysely,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from "kysely";
import type { Queries, Tables } from "./tables.ts";

type Execute = (query: CompiledQuery) => QueryResult<unknown> | Promise<QueryResult<unknown>>;

const dialect: Dialect = {
  createAdapter: () => new SqliteAdapter(),
  createQueryCompiler: () => new SqliteQueryCompiler(),
  createIntrospector: (db) => new SqliteIntrospector(db),
  createDriver: () => new DummyDriver(),
};

/** Kysely's builders, for single queries. Transactions are `Database.transact`'s. */
export function kyselyOver(execute: Execute): Queries {
  const connection: DatabaseConnection = {
    executeQuery: async <Row>(query: CompiledQuery) => execute(query) as QueryResult<Row>,
    streamQuery() {
      throw new Error("Read in pages, in place of a stream");
    },
  };
  const executor = new DefaultQueryExecutor(dialect.createQueryCompiler(), dialect.createAdapter(), {
    provideConnection: (use) => use(connection),
  });
  // There is no pool, and going through the motions of one takes a dozen promises a query.
  executor.executeQuery = connection.executeQuery;
  const driver = dialect.createDriver();
  driver.beginTransaction = () => Promise.reject(new Error("Use Database.transact for a transaction"));
  return new Kysely<Tables>({ config: { dialect }, dialect, driver, executor });
}
