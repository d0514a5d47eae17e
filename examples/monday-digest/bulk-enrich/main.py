import json

import palanca
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

# A spreadsheet keeps 15 digits of a number.
LARGEST_EXACT = 10**15


def run(table_session, tool="company-lookup", fields=None, output="enriched.xlsx"):
    rows = palanca.tables.rows(table_session)
    arguments = [{name: row.get(name) for name in fields or row} for row in rows]
    answers = palanca.tools.map(tool, arguments, return_exceptions=True)
    _write(output, [row | _columns(answer, row) for row, answer in zip(rows, answers)])
    return {"rows": len(rows), "failed": sum(isinstance(answer, Exception) for answer in answers), "file": output}


def _columns(answer, row):
    if isinstance(answer, Exception):
        found = {"error": answer.message}
    else:
        body = answer["body"] if isinstance(answer, dict) and answer.keys() == {"status", "body"} else answer
        found = body if isinstance(body, dict) else {"result": body}
    return {f"found_{name}" if name in row else name: value for name, value in found.items()}


def _write(path, rows):
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Enriched")
    names = list(dict.fromkeys(name for row in rows for name in row))
    for values in [names, *([row.get(name) for name in names] for row in rows)]:
        sheet.append([_cell(sheet, value) for value in values])
    book.save(path)


def _cell(sheet, value):
    if isinstance(value, (dict, list)) or isinstance(value, int) and abs(value) >= LARGEST_EXACT:
        value = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", value))
    # Text that begins with = stays text.
    cell.data_type = "s"
    return cell
