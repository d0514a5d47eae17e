import { connectionUnder } from "./single-queries.ts";
import type { Queries } from "./tables.ts";

interface Member<Values, Result> {
  values: Values;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * A write that many members of a shared commit on Postgres make at once, which then costs one statement for them all.
 * `many` returns their results in order. Batches are sent in the order in which each was first asked for. In any other
 * transaction, this is `one`.
 */
export function batched<Values, Result>(
  one: (tx: Queries, values: Values) => Promise<Result>,
  many: (tx: Queries, all: Values[]) => Promise<Result[]>,
) {
  const gathering = new WeakMap<Queries, Member<Values, Result>[]>();

  async function send(tx: Queries, members: Member<Values, Result>[]): Promise<void> {
    gathering.delete(tx);
    const all = members.map(({ values }) => values);
    try {
      const results = all.length === 1 ? [await one(tx, all[0] as Values)] : await many(tx, all);
      for (const [index, { resolve }] of members.entries()) resolve(results[index] as Result);
    } catch (error) {
      for (const { reject } of members) reject(error);
    }
  }

  return (tx: Queries, values: Values): Promise<Result> => {
    if (connectionUnder(tx)?.dialect !== "postgres") return one(tx, values);
    return new Promise((resolve, reject) => {
      const members = gathering.get(tx) ?? [];
      if (members.push({ values, resolve, reject }) > 1) return;
      gathering.set(tx, members);
      process.nextTick(send, tx, members);
    });
  };
}
