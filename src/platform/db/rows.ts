import { type Expression, sql } from "kysely";
import { batched } from "./batched.ts";
import { type Params, placeholder, prepared } from "./prepared.ts";
import type { DbTables, Queries } from "./tables.ts";

// Writes of whole rows on a hot path. Their columns hold text and numbers, and no bytes.

type Table = keyof DbTables;
type Given = { json: string; ids: string[] };

/** The bits that a number holds exactly. */
const MAX_COLUMNS = 53;

/** On Postgres, a JSON list of objects as rows with a table's columns. They go by the name `given`. */
export const givenRows = (table: Table, json: Expression<string>) =>
  sql<Record<string, never>>`json_populate_recordset(null::${sql.table(table)}, ${json})`.as("given");

/**
 * A prepared insert of a whole row. Every row given to it has the same columns as the first. Binding a value costs more
 * than storing it, and half of a new call's columns are null, so each pattern of nulls has a statement of its own.
 */
export function preparedInsert<Row extends object>(table: Table) {
  const byNulls = new Map<number, ReturnType<typeof prepared<Row, unknown>>>();
  let columns: (keyof Row & string)[] = [];

  function insertOne(tx: Queries, row: Row): Promise<unknown> {
    const nulls = columns.reduce((bits, name) => bits * 2 + Number(row[name] === null), 0);
    let insert = byNulls.get(nulls);
    if (!insert) {
      const values = columns.map((name) => [name, row[name] === null ? sql.lit(null) : placeholder(name)]);
      insert = prepared<Row, unknown>((db) => db.insertInto(table).values(Object.fromEntries(values)));
      byNulls.set(nulls, insert);
    }
    return insert(tx, row);
  }

  const insertMany = prepared((db, param: Params<Pick<Given, "json">>) =>
    db
      .insertInto(table)
      .columns(columns as never)
      .expression(db.selectFrom(givenRows(table, param("json"))).select(columns)),
  );

  const insert = batched(insertOne, async (tx, rows) => {
    await insertMany(tx, { json: JSON.stringify(rows) });
    return [];
  });

  return (tx: Queries, row: Row) => {
    if (!columns.length) columns = Object.keys(row) as (keyof Row & string)[];
    if (columns.length > MAX_COLUMNS) throw new Error(`A prepared insert takes at most ${MAX_COLUMNS} columns`);
    return insert(tx, row);
  };
}

/** A prepared update of these columns, in the row with the same `id`. */
export function preparedUpdate<Row extends { id: string }>(table: Table, columns: (keyof Row & string)[]) {
  const setting = (sourceOf: (name: keyof Row & string) => unknown) =>
    Object.fromEntries(columns.map((name) => [name, sourceOf(name)]));
  const id = sql.ref(`${table}.id`);

  const updateOne = prepared((db, param: Params<Row>) =>
    db.updateTable(table).set(setting(param)).where(id, "=", param("id")),
  );

  const updateMany = prepared((db, param: Params<Given>) =>
    db
      .updateTable(table)
      .from(givenRows(table, param("json")))
      .set(setting((name) => sql.ref(`given.${name}`)))
      .where(id, "=", sql.ref("given.id"))
      .where(isAmong(table, param("ids"))),
  );

  const fields = ["id", ...columns];
  return batched<Row, unknown>(updateOne, async (tx, rows) => {
    await updateMany(tx, { json: JSON.stringify(rows, fields), ids: rows.map((row) => row.id) });
    return [];
  });
}

/** For an update from `givenRows`. With the join alone, a plan made for a small table would read all of its index. */
export const isAmong = (table: Table, ids: Expression<string[]>) =>
  sql<boolean>`${sql.ref(`${table}.id`)} = any(${ids})`;
