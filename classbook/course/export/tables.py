"""Writing a table as CSV or as a workbook, in which text stays text."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

from classbook.course.submissions.sheets import Sheet
from classbook.files import as_cell, csv_text, printable

TAB = "grades"  # This names a new workbook's only sheet.
MIN_COLUMN_WIDTH = 10  # A width is counted in characters.
MAX_COLUMN_WIDTH = 40

Cell = str | float | None
Row = Mapping[str, Cell]


class Verbatim(str):
    """A text that goes back to the site which wrote it, and so must not be changed."""


def is_workbook(path: Path) -> bool:
    """Say whether a path names an Excel workbook."""
    return path.suffix.lower() == ".xlsx"


def spelt(cell: Cell, decimal: str = ".") -> str:
    """Return a cell as a CSV file holds it."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    return f"{cell:.10g}".replace(".", decimal)


def as_csv(
    names: Sequence[str],
    rows: Iterable[Row],
    headings: Mapping[str, str] | None = None,
    delimiter: str = ",",
    decimal: str = ".",
) -> str:
    """Return a table as text. A column's heading is its name, unless `headings` has another."""
    lines = [[(headings or {}).get(name, name) for name in names]]
    lines += [[spelt(row.get(name), decimal) for name in names] for row in rows]
    cells = [
        [c if isinstance(c, Verbatim) else as_cell(printable(c)) for c in line] for line in lines
    ]
    return csv_text(lambda f, **style: csv.writer(f, delimiter=delimiter, **style).writerows(cells))


def as_file(path: Path, names: Sequence[str], rows: Sequence[Row]) -> str | bytes:
    """Return a table in the form that the ending of a file's name asks for."""
    if not is_workbook(path):
        return as_csv(names, rows)
    from openpyxl import Workbook

    book = Workbook()
    tab = book.active
    tab.title = TAB
    tab.freeze_panes = "B2"
    _fill(tab, names, dict(enumerate([{name: name for name in names}, *rows], 1)))
    for column in tab.columns:
        longest = max(len(spelt(cell.value)) for cell in column)
        width = min(max(longest + 2, MIN_COLUMN_WIDTH), MAX_COLUMN_WIDTH)
        tab.column_dimensions[column[0].column_letter].width = width
    return _saved(book)


def with_rows(sheet: Sheet, changed: Mapping[int, Row]) -> str | bytes:
    """Return a sheet's file with new cells in these rows. New columns go at the end."""
    added = [name for row in changed.values() for name in row if name not in sheet.names]
    names = [*sheet.names, *dict.fromkeys(added)]
    if sheet.tab is None:
        rows: dict[int, Row] = {**sheet.rows}
        rows |= {number: {**rows.get(number, {}), **row} for number, row in changed.items()}
        return as_csv(names, rows.values(), sheet.headings, sheet.delimiter, sheet.decimal)
    from openpyxl import load_workbook

    book = load_workbook(sheet.path)  # Its formulas, formats and other sheets stay.
    _fill(book[sheet.tab], names, {sheet.header_row: {name: name for name in added}, **changed})
    return _saved(book)


def _fill(tab: Any, names: Sequence[str], rows: Mapping[int, Row]) -> None:
    columns = {name: number for number, name in enumerate(names, 1)}
    for number, row in rows.items():
        for name, value in row.items():
            cell = tab.cell(number, columns[name])
            cell.value = (printable(value) or None) if isinstance(value, str) else value
            if isinstance(cell.value, str):
                cell.data_type = "s"  # Otherwise a text that starts with = is a formula.


def _saved(book: Any) -> bytes:
    book.save(buffer := BytesIO())
    return buffer.getvalue()
