import { type Compilable, type CompiledQuery, type Expression, type QueryResult, sql } from "kysely";
import { connectionUnder } from "./single-queries.ts";
import type { Queries } from "./tables.ts";

class Slot {
  constructor(readonly name: string) {}
}

/** Gives the placeholder for one of a prepared query's values. */
export type Params<Values> = <Name extends keyof Values & string>(name: Name) => Expression<Values[Name]>;

export const placeholder = <Value>(name: string) => sql.val(new Slot(name)).$castTo<Value>();

/** A query on a hot path, built and compiled once. */
export function prepared<Values extends object, Row>(build: (db: Queries, param: Params<Values>) => Compilable<Row>) {
  const compiled: { sqlite?: CompiledQuery<Row>; postgres?: CompiledQuery<Row> } = {};
  return async (db: Queries, values: Values): Promise<QueryResult<Row>> => {
    const direct = connectionUnder(db);
    const dialect = direct?.dialect ?? "postgres";
    compiled[dialect] ??= build(db, placeholder).compile();
    const query = compiled[dialect];
    const parameters = query.parameters.map((value) =>
      value instanceof Slot ? values[value.name as keyof Values] : value,
    );
    const bound = { query: query.query, queryId: query.queryId, sql: query.sql, parameters };
    return direct ? (direct.execute(bound, true) as QueryResult<Row>) : db.executeQuery<Row>(bound);
  };
}
