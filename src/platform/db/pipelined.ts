import type { CompiledQuery, QueryResult } from "kysely";
import type pg from "pg";
import { kyselyOver } from "./single-queries.ts";
import type { Work } from "./tables.ts";

/** One connection of the pool. */
export interface Lent {
  query(config: pg.QueryConfig): Promise<pg.QueryResult>;
  /** Holds back what is sent until the current turn of the event loop has no more to add. */
  gather(): void;
  release(): void;
}

/**
 * A named statement keeps its plan. One that was made while a table was nearly empty would read the whole table, and
 * go on doing so as it grows, until Postgres next analyses it. One that takes a list would be planned again each time.
 */
const BEGIN = "begin; set local enable_seqscan = off; set local plan_cache_mode = force_generic_plan";

/** By their text. Only `prepared` queries are named, so there are few. */
const names = new Map<string, string>();

function nameOf(text: string): string {
  const name = names.get(text) ?? `palanca_${names.size}`;
  names.set(text, name);
  return name;
}

/** Runs a transaction whose statements are sent without waiting for those before them, in as few packets as can be. */
export function pipelinedTransactions(borrow: () => Promise<Lent>) {
  // Building Kysely costs more than a short transaction, so these are used again.
  const idle: ReturnType<typeof newSession>[] = [];

  function newSession() {
    const session = { client: undefined as Lent | undefined, tx: kyselyOver("postgres", execute) };
    async function execute({ sql, parameters }: CompiledQuery, isPrepared?: boolean): Promise<QueryResult<unknown>> {
      if (!session.client) throw new Error("A query was sent after its transaction had ended.");
      session.client.gather();
      const name = isPrepared ? nameOf(sql) : undefined;
      const { rows, rowCount } = await session.client.query({ name, text: sql, values: parameters as unknown[] });
      return { rows, numAffectedRows: BigInt(rowCount ?? 0) };
    }
    return session;
  }

  return async <T>(work: Work<T>): Promise<T> => {
    const client = await borrow();
    const session = idle.pop() ?? newSession();
    session.client = client;
    try {
      client.gather();
      const [begun, done] = await Promise.allSettled([client.query({ text: BEGIN }), work(session.tx)]);
      if (begun.status === "rejected") throw begun.reason;
      if (done.status === "rejected") throw done.reason;
      // Postgres answers the commit of a transaction in which a statement has failed with a rollback, and no error.
      if ((await client.query({ text: "commit" })).command !== "COMMIT") throw new Error("The transaction had failed.");
      return done.value;
    } catch (error) {
      await client.query({ text: "rollback" }).catch(() => {});
      throw error;
    } finally {
      session.client = undefined;
      idle.push(session);
      client.release();
    }
  };
}
