import { z } from "zod";
import { atOnce } from "../../../base/async/slices.ts";
import { because } from "../../../base/errors/cause.ts";
import { invalidField, PalancaError } from "../../../base/errors/errors.ts";
import { rule } from "../../../base/errors/zod-issues.ts";
import { type JsonObject, toJson, toText } from "../../../base/json/json.ts";
import { defineOperation } from "../connector.ts";
import { id } from "../fields.ts";
import { scope } from "../google/sign-in.ts";
import { keyOf, toCell } from "./cells.ts";
import { additionOf, change, editOf } from "./changes.ts";
import { byColumn, rowsWhere, where } from "./reading.ts";
import { PLACE_PICKERS, place } from "./spreadsheet.ts";
import { columnNamed, looseName, type Placed, placer, type Row, type Table } from "./table.ts";

const MAX_ROWS = 10_000;
const MAX_COLUMNS = 1000;
const USUAL_COLUMNS = 26;
const ROWS_IN_MESSAGE = 10;

const writing = {
  effect: "writes" as const,
  outside: "receipt" as const,
  scopes: [scope("spreadsheets")],
  recipients: null,
};

const newRow = byColumn.refine(
  (row) => Object.values(row).some((value) => toCell(value) !== ""),
  rule(because("sheet_row_empty", "must have a value in at least one column")),
);

const rows = z
  .array(newRow)
  .max(MAX_ROWS)
  .describe('Objects by column name: [{"Name": "Ana", "Total": 12.5}]. Text stays text, also "=1+1".');

const numbersOf = (found: Row[]) =>
  found
    .slice(0, ROWS_IN_MESSAGE)
    .map(({ number }) => number)
    .join(", ") + (found.length > ROWS_IN_MESSAGE ? "…" : "");

/** Puts rows in a tab's columns. An empty tab gets their names as its header, which `header` then holds. */
function placeRows(found: Table, given: JsonObject[]): { table: Table; header: Placed[]; placed: Placed[] } {
  const names = new Map<string, string>();
  for (const name of found.headerRow ? [] : given.flatMap(Object.keys))
    if (!names.has(looseName(name))) names.set(looseName(name), name);
  const columns = [...names.values()].map((name, index) => ({ index, name, header: name }));
  const table = found.headerRow ? found : { ...found, columns };
  const put = placer(table);
  const header = names.size ? [new Map([...names.values()].entries())] : [];
  return { table, header, placed: given.map((row, index) => put(row, `rows.${index}`)) };
}

export const append = defineOperation({
  name: "append",
  title: { en: "Append rows", es: "Añadir filas" },
  description:
    "Adds rows at the end of a tab of a Google spreadsheet, by column name. An empty tab gets the names as its header.",
  args: z.object({ ...place, rows }),
  output: z.object({ added: z.int() }),
  ...writing,
  pickers: PLACE_PICKERS,
  run: (args, api) =>
    change(api, args, "top", (found) => {
      const { table, header, placed } = placeRows(found, args.rows);
      return { addition: additionOf(table, [...header, ...placed]), output: { added: placed.length } };
    }),
});

export const update = defineOperation({
  name: "update",
  title: { en: "Update a row", es: "Actualizar una fila" },
  description:
    "Changes the named cells of the row of a Google spreadsheet that matches where. It fails if none does, or several do.",
  args: z.object({
    ...place,
    where,
    values: byColumn.describe("The new values by column. null empties a cell. Other cells stay as they are."),
    all: z.boolean().default(false).describe("Changes every row that matches, be it none or many."),
  }),
  output: z.object({ updated: z.int() }),
  ...writing,
  pickers: PLACE_PICKERS,
  run: (args, api) =>
    change(api, args, "all", (table) => {
      const put = placer(table);
      const [keys, placed] = [[...put(args.where, "where").keys()], put(args.values, "values")];
      // A pause here would give others longer to move the rows before the write.
      const found = atOnce(rowsWhere(table, args.where));
      const params = { tab: table.tab, where: toJson(args.where), rows: numbersOf(found) };
      if (!args.all && !found.length) {
        const cause = because("sheet_row_not_found", `No row of "${params.tab}" has ${params.where}.`, params);
        throw new PalancaError(
          "not_found",
          cause,
          "Check the values and their case. upsert adds a row that is missing.",
        );
      }
      if (!args.all && found.length > 1) {
        const cause = because("sheet_rows_ambiguous", `matches the rows ${params.rows} of "${params.tab}"`, params);
        throw invalidField("where", cause, "Name more columns, or set all to change each of them.");
      }
      return { edits: found.flatMap((row) => editOf(table, row, placed, keys)), output: { updated: found.length } };
    }),
});

/** The given rows by key. Of two with one key, the later one's values win. */
function mergedByKey(placed: Placed[], index: number, name: string): Map<string, Placed> {
  const merged = new Map<string, Placed>();
  for (const [at, row] of placed.entries()) {
    const key = keyOf(row.get(index));
    if (!key) {
      const cause = because("sheet_key_missing", `has no value for the key "${name}"`, { name });
      throw invalidField(`rows.${at}`, cause, "Give every row its key.");
    }
    merged.set(key, new Map([...(merged.get(key) ?? []), ...row]));
  }
  return merged;
}

function planUpsert(found: Table, args: { key: string; rows: JsonObject[] }) {
  if (!args.rows.length) return { output: { added: 0, updated: 0 } };
  const { table, header, placed } = placeRows(found, args.rows);
  const { index, name } = columnNamed(table, args.key, "key");
  const given = mergedByKey(placed, index, name);
  const existing = new Map<string, Row>();
  for (const row of table.rows) {
    const key = keyOf(row.cells[index]?.value);
    const twin = existing.get(key);
    if (given.has(key)) existing.set(key, row);
    if (!twin) continue;
    const params = { tab: table.tab, rows: numbersOf([twin, row]), value: toText(row.cells[index]?.value) };
    const message = `is not unique: the rows ${params.rows} of "${params.tab}" both have ${params.value}`;
    throw invalidField(
      "key",
      because("sheet_key_repeated", message, params),
      "Delete one of them, or use another key.",
    );
  }
  const edits = [...existing].flatMap(([key, row]) => {
    const values = [...(given.get(key) ?? [])].filter(([column]) => column !== index);
    return editOf(table, row, new Map(values), [index]);
  });
  const added = [...given].flatMap(([key, row]) => (existing.has(key) ? [] : [row]));
  return {
    edits,
    addition: additionOf(table, [...header, ...added]),
    output: { added: added.length, updated: existing.size },
  };
}

export const upsert = defineOperation({
  name: "upsert",
  title: { en: "Update or append rows", es: "Actualizar o añadir filas" },
  description:
    "For each row, changes the named cells of the row of a Google spreadsheet that has the same key, or adds it if there is none. Keys match in the same case.",
  args: z.object({ ...place, key: id.describe("The column that identifies a row, such as Email."), rows }),
  output: z.object({ added: z.int(), updated: z.int() }),
  ...writing,
  idempotent: true,
  pickers: { ...PLACE_PICKERS, key: "columns" },
  run: (args, api) => change(api, args, "all", (table) => planUpsert(table, args)),
});

export const create = defineOperation({
  name: "create",
  title: { en: "Create a spreadsheet", es: "Crear una hoja de cálculo" },
  description: "Creates a Google spreadsheet in the account's My Drive, with one tab and its header.",
  args: z.object({ title: id, tab: id.optional(), columns: z.array(id).max(MAX_COLUMNS).default([]) }),
  output: z.object({ id: z.string(), url: z.string(), tab: z.string() }),
  ...writing,
  async run({ title, tab, columns }, api) {
    const gridProperties = {
      frozenRowCount: columns.length ? 1 : 0,
      rowCount: 1000,
      columnCount: Math.max(columns.length, USUAL_COLUMNS),
    };
    const values = columns.map((stringValue) => ({ userEnteredValue: { stringValue } }));
    const made = await api.json<{
      spreadsheetId: string;
      spreadsheetUrl: string;
      sheets: [{ properties: { title: string } }];
    }>({
      url: "https://sheets.googleapis.com/v4/spreadsheets",
      json: {
        properties: { title },
        sheets: [{ properties: { title: tab, gridProperties }, data: [{ rowData: [{ values }] }] }],
      },
    });
    return { id: made.spreadsheetId, url: made.spreadsheetUrl, tab: made.sheets[0].properties.title };
  },
});
