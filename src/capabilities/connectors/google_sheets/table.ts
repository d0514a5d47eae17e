import { because } from "../../../base/errors/cause.ts";
import { invalidField, PalancaError } from "../../../base/errors/errors.ts";
import { didYouMean } from "../../../base/errors/suggest.ts";
import type { JsonObject } from "../../../base/json/json.ts";
import { withoutAccents } from "../../../base/text/text.ts";
import { firstAfterTitles, HEADER_DEPTH } from "../../tables/files/header.ts";
import { type Cell, lettersOf } from "./cells.ts";

// A tab's cells, as a header and the rows under it.

export interface Row {
  /** From 1, as Sheets shows it. */
  number: number;
  cells: (Cell | undefined)[];
}

export interface Column {
  index: number;
  /** Its key in a row. An empty or repeated header gets the column's letters. */
  name: string;
  header: string;
}

export interface Table {
  tab: string;
  /** 0 in an empty tab. */
  headerRow: number;
  columns: Column[];
  rows: Row[];
}

/** The same for two spellings of a name that differ in case, accents or spacing. */
export const looseName = (name: string) =>
  withoutAccents(name)
    .toLowerCase()
    .replace(/[\s_\-\p{Cf}]+/gu, "");

const textOf = (cell: Cell | undefined) =>
  String(cell?.value ?? "")
    .replace(/\s+/g, " ")
    .trim();

/** People fill a column with checkboxes far below their last row. */
const isBlank = ({ cells }: Row) => cells.every((cell) => cell?.value === false || !String(cell?.value ?? "").trim());

/** Several words in a row may be a title, or a header beside which people keep unnamed notes. */
function mayBeHeader({ cells }: Row): boolean {
  const filled = cells.filter(textOf);
  return filled.length > 1 && filled.every((cell) => typeof cell?.raw === "string" && !textOf(cell).endsWith(":"));
}

function findHeader(tab: string, rows: Row[], given: number | undefined): Row | undefined {
  if (given) {
    const row = rows.find(({ number }) => number === given);
    if (row) return row;
    const cause = because("sheet_header_row_empty", `is ${given}, and that row of "${tab}" is empty`, {
      row: given,
      tab,
    });
    throw invalidField("header_row", cause, "Give the number that Sheets shows beside the names of the columns.");
  }
  const top = rows
    .slice(0, HEADER_DEPTH)
    .map(({ number, cells }) => ({ number, cells: cells.map((cell) => textOf(cell) || null) }));
  const index = firstAfterTitles(top);
  const [above, header] = [rows[index - 1], rows[index]];
  if (above && above.number + 1 === header?.number && mayBeHeader(above)) {
    const params = { tab, above: above.number, row: header.number };
    const message = `Either row ${params.above} or row ${params.row} of "${tab}" could hold the names of the columns.`;
    const hint = "Set header_row, or give every column that is in use a name.";
    throw new PalancaError("invalid_input", because("sheet_header_ambiguous", message, params), hint);
  }
  // Years and months are common names of columns, but not of the first one.
  const first = header?.cells.find(textOf);
  if (!header || typeof first?.raw === "string") return header;
  const params = { tab, row: header.number, value: textOf(first) };
  const message = `Row ${params.row} of "${tab}" starts with ${params.value}, which looks like data and not like a column's name.`;
  throw new PalancaError(
    "invalid_input",
    because("sheet_header_looks_like_data", message, params),
    "Add a row of names above the data, or set header_row to the row that has them.",
  );
}

function columnsOf(header: Row, rows: Row[]): Column[] {
  const width = rows.reduce((widest, { cells }) => Math.max(widest, cells.length), header.cells.length);
  const headers = Array.from({ length: width }, (_, index) => textOf(header.cells[index]));
  const counts = new Map<string, number>();
  for (const text of headers) counts.set(text, (counts.get(text) ?? 0) + 1);
  return headers.flatMap((text, index) => {
    if (!text && !rows.some(({ cells }) => cells[index])) return [];
    if (text && counts.get(text) === 1) return { index, name: text, header: text };
    let name = text || "Column";
    do name += ` (${lettersOf(index)})`;
    while (counts.has(name));
    return { index, name, header: text };
  });
}

export function tableOf(tab: string, grid: Row[], headerRow?: number): Table {
  const filled = grid.filter((row) => !isBlank(row));
  const header = findHeader(tab, filled, headerRow);
  if (!header) return { tab, headerRow: 0, columns: [], rows: [] };
  const rows = filled.filter(({ number }) => number > header.number);
  return { tab, headerRow: header.number, columns: columnsOf(header, rows), rows };
}

/** Throws unless exactly one column has this name. `field` is the argument that gave it. */
export function columnNamed({ tab, columns, headerRow }: Table, name: string, field: string): Column {
  const exact = columns.find((column) => column.name === name);
  if (exact) return exact;
  const wanted = looseName(name);
  const found = columns.filter((column) => wanted && [column.name, column.header].map(looseName).includes(wanted));
  if (found.length === 1) return found[0] as Column;
  const names = (found.length ? found : columns).map((column) => column.name);
  const list = names.map((one) => `"${one}"`).join(", ");
  const params = { name, tab, names };
  if (found.length) {
    const cause = because("sheet_column_ambiguous", `"${name}" fits several columns of "${tab}": ${list}`, params);
    throw invalidField(field, cause, "Use one of those names, or rename a column in the sheet.");
  }
  const hint = headerRow
    ? `Its columns, from row ${headerRow}, are ${list}. Use one of them, add the column to the sheet, or set header_row.`
    : "The tab is empty: append a row first.";
  const cause = because("sheet_column_unknown", `"${tab}" has no column "${name}"`, params);
  throw invalidField(field, cause, `${didYouMean(name, names)} ${hint}`.trim());
}

/** Values by the index of their column. */
export type Placed = Map<number, unknown>;

/** Returns a function that puts an object's values in their columns. */
export function placer(table: Table): (values: JsonObject, field: string) => Placed {
  const known = new Map<string, Column>();
  return (values, field) => {
    const placed: Placed = new Map();
    for (const [name, value] of Object.entries(values)) {
      const column = known.get(name) ?? columnNamed(table, name, field);
      known.set(name, column);
      if (placed.has(column.index))
        throw invalidField(
          field,
          because("sheet_column_twice", `names the column "${column.name}" twice`, { name: column.name }),
          "Give each column once.",
        );
      placed.set(column.index, value);
    }
    return placed;
  };
}

export const objectOf = ({ columns }: Table, { cells }: Row): JsonObject =>
  Object.fromEntries(columns.map(({ name, index }) => [name, cells[index]?.value ?? null]));
