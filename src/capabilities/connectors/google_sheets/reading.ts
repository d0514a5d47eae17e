import { z } from "zod";
import { inSlices, mapEach, type Sliced } from "../../../base/async/slices.ts";
import { because } from "../../../base/errors/cause.ts";
import { rule } from "../../../base/errors/zod-issues.ts";
import { type JsonObject, toText } from "../../../base/json/json.ts";
import { jsonObject } from "../../../base/schema/fields.ts";
import { defineOperation } from "../connector.ts";
import { limit, matching, more } from "../fields.ts";
import { scope } from "../google/sign-in.ts";
import { type Cell, keyOf } from "./cells.ts";
import { PLACE_PICKERS, place, readTable } from "./spreadsheet.ts";
import { objectOf, placer, type Row, type Table } from "./table.ts";

export const READ_SCOPES = [scope("spreadsheets.readonly")];
const MAX_ROWS = 50_000;

/** An object of values by column name. */
export const byColumn = jsonObject.refine(
  (values) => Object.keys(values).length > 0,
  rule(because("sheet_no_columns", "must name at least one column")),
);

export const where = byColumn.describe(
  'Values by column, which must all match: {"Status": "new"}. null is an empty cell.',
);

function testOf(wanted: unknown, contains: boolean): (cell: Cell | undefined) => boolean {
  const key = keyOf(wanted);
  if (!contains || !key) return (cell) => keyOf(cell?.value) === key;
  const holds = matching(toText(wanted));
  return (cell) => holds(String(cell?.value ?? ""));
}

export function* rowsWhere(table: Table, conditions: JsonObject, contains = false): Sliced<Row[]> {
  const tests = [...placer(table)(conditions, "where")].map(([index, wanted]) => ({
    index,
    test: testOf(wanted, contains),
  }));
  const fits = yield* mapEach(table.rows, ({ cells }) => tests.every(({ index, test }) => test(cells[index])));
  return table.rows.filter((_, at) => fits[at]);
}

const paging = { limit: limit(100, MAX_ROWS), offset: z.int().min(0).default(0).describe("How many rows to skip.") };

const output = z.object({
  tab: z.string(),
  columns: z.array(z.string()),
  rows: z
    .array(jsonObject)
    .describe("By column name. Dates are ISO 8601, on the spreadsheet's clock. An empty cell is null."),
  total: z.int(),
  more,
});

const pageOf = (table: Table, rows: Row[], { limit, offset }: { limit: number; offset: number }) => ({
  tab: table.tab,
  columns: table.columns.map(({ name }) => name),
  rows: rows.slice(offset, offset + limit).map((row) => objectOf(table, row)),
  total: rows.length,
  more: rows.length > offset + limit,
});

// A sheet is often filled by a form or by an automation, from what strangers wrote.
const reading = {
  output,
  effect: "reads",
  outside: "anyone",
  scopes: READ_SCOPES,
  recipients: null,
  pickers: PLACE_PICKERS,
} as const;

export const read = defineOperation({
  name: "read",
  title: { en: "Read rows", es: "Leer filas" },
  description: "Reads the rows of a tab of a Google spreadsheet, as objects by column name. Empty rows are left out.",
  args: z.object({ ...place, ...paging }),
  ...reading,
  async run(args, api) {
    const table = await readTable(api, args);
    return pageOf(table, table.rows, args);
  },
});

export const find = defineOperation({
  name: "find",
  title: { en: "Find rows", es: "Buscar filas" },
  description: "Finds the rows of a Google spreadsheet that have given values in given columns.",
  args: z.object({
    ...place,
    where,
    contains: z
      .boolean()
      .default(false)
      .describe("Matches part of a cell, in any case. Otherwise all of it, in the same case."),
    ...paging,
  }),
  ...reading,
  async run(args, api) {
    const table = await readTable(api, args);
    return pageOf(table, await inSlices(rowsWhere(table, args.where, args.contains)), args);
  },
});
