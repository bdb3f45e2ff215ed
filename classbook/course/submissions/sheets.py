"""The small tables that an instructor works with: rosters, the markers' sheet, gradebooks."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from io import BytesIO
from math import inf
from pathlib import Path
from zipfile import BadZipFile

from xlsxwriter.utility import xl_col_to_name

from classbook.course.submissions.expected import letters
from classbook.course.submissions.sites import read_time
from classbook.errors import InputError
from classbook.reading.cells import as_text
from classbook.reading.options import Hints, Reading
from classbook.reading.tables import open_source
from classbook.reading.times import choose_order

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)")


def read_number(cell: str) -> float | None:
    """Return a cell's number, which may have a decimal comma, or None if it holds none."""
    cell = cell.replace("\u2212", "-")
    return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else None


class Sheet:
    """All cells are text, so that the ID 0042 keeps its zeros. Rows are numbered as in Excel."""

    def __init__(
        self, path: Path, options: Reading, headings: Collection[str], tab: str | None = None
    ) -> None:
        """The header is the first row with one of these `headings`. `tab` is the usual sheet."""
        if path.is_dir():
            raise InputError(f"{path} is a folder: name a CSV file or a workbook.")
        # The header is read as a row, since the sites repeat headings and a table may not.
        options = replace(_for_this_file(path, options), header=False)
        table = open_source(path, options, Hints(names=headings, sheet=tab, short_rows=True))
        self.path = path
        self.delimiter = table.delimiter or ","
        self.decimal = table.decimal
        self.tab = table.sheet  # Only a workbook has one.
        self._date_order = options.date_order
        chunks = (chunk.apply(as_text) for chunk in table.chunks)
        shown = _shown_cells(path, self.tab) if self.tab else {}
        self._hides_formats = shown is None
        rows = {
            row: [(shown or {}).get((row, place), cell) for place, cell in enumerate(cells)]
            for chunk in chunks
            for row, *cells in chunk.itertuples()
            if any(cells)
        }
        self.header_row = 0 if table.header else min(rows, default=0)
        header = [" ".join(cell.split()) for cell in rows.pop(self.header_row, table.names)]
        self.names = _distinct(header)
        # Each heading is spelt as the file has it.
        self.headings = dict(zip(self.names, header, strict=True))
        self.rows = {n: dict(zip(self.names, cells, strict=True)) for n, cells in rows.items()}
        self._by_letters = defaultdict(list)
        for name, heading in self.headings.items():
            self._by_letters[letters(heading)].append(name)

    def columns(self, *wanted: str) -> list[str]:
        """Return the columns that have these headings, whatever their capitals and spaces."""
        found = []
        for name in wanted:
            found += [name] if name in self.headings else self._by_letters.get(letters(name), [])
        return list(dict.fromkeys(found))

    def cells(self, row: int, *wanted: str) -> list[str]:
        """Return what a row holds in those columns, less blanks and the apostrophe of `as_cell`."""
        filled = filter(None, map(self.rows[row].get, self.columns(*wanted)))
        return [re.sub(r"^'(?=[=+\-@])", "", cell) for cell in filled]

    def cell(self, row: int, *wanted: str) -> str:
        return next(iter(self.cells(row, *wanted)), "")

    def number(self, row: int, column: str, least: float = -inf, most: float = inf) -> float:
        """Return a cell's number. Where there is a `most`, a percentage is a share of it."""
        cell = self.cell(row, column)
        value = read_number(cell.removesuffix("%").strip())
        if value is None or (cell.endswith("%") and most == inf):
            remedy = ". Open and save the workbook, so that it is worked out"
            is_formula = self.tab and cell.startswith("=")
            raise self.fault(row, column, f"{cell!r} is no number{remedy if is_formula else ''}")
        if cell.endswith("%"):
            value = round(value * most / 100, 2)
        self._require_no_hidden_percentage(row, column, value)
        if value > most:
            raise self.fault(row, column, f"{cell} is above the maximum, {most:g}")
        if value < least:
            raise self.fault(row, column, f"{cell} is below {least:g}")
        return value

    def time(self, row: int, column: str) -> datetime:
        cell = self.cell(row, column)
        if time := read_time(cell, self.date_order(column)):
            return time
        remedy = "Write it as 2030-03-04 23:59, or pass --date-order"
        raise self.fault(row, column, f"{cell!r} is no time, or could be two. {remedy}")

    def date_order(self, *columns: str) -> str | None:
        """Return whether the day or the month comes first in a column, if anything shows it."""
        return self._date_order or choose_order(self.cell(row, *columns) for row in self.rows)

    def fault(self, row: int, column: str, message: str) -> InputError:
        name = self.columns(column)[0]
        cell = f"{xl_col_to_name(self.names.index(name))}{row}"
        return InputError(f"{self.path}, row {row}, column {name} (cell {cell}): {message}.")

    def _require_no_hidden_percentage(self, row: int, column: str, value: float) -> None:
        """A cell that shows 85% holds 0.85, and only an .xlsx file tells us how it is shown."""
        if self._hides_formats and 0 < abs(value) <= 1:
            remedy = "Save the sheet as .xlsx or .csv"
            raise self.fault(row, column, f"{value:g} may be {value:.0%} here. {remedy}")


def _shown_cells(path: Path, tab: str) -> dict[tuple[int, int], str] | None:
    """Return, by row and place in the row, the cells whose bare values would mislead.

    Those are percentages, errors such as #REF!, and formulas that no program has worked out. A
    workbook that is not .xlsx gives None.
    """
    from openpyxl import load_workbook

    try:
        content = path.read_bytes()
        values = load_workbook(BytesIO(content), data_only=True)[tab]
        formulas = load_workbook(BytesIO(content))[tab]
    except (BadZipFile, KeyError, OSError):
        return None
    shown = {}
    for cell in (cell for row in values.iter_rows() for cell in row):
        place = cell.row, cell.column - 1
        # A sign that is quoted or escaped is only a label, and does not scale the number.
        is_percentage = "%" in re.sub(r'".*?"|\\.', "", cell.number_format)
        if cell.data_type == "e":
            shown[place] = cell.value
        elif cell.data_type == "n" and cell.value is None:
            shown[place] = str(formulas[cell.coordinate].value or "")
        elif cell.data_type == "n" and is_percentage:
            shown[place] = f"{100 * cell.value:.10g}%"
    return {place: text for place, text in shown.items() if text}


def _distinct(headings: list[str]) -> list[str]:
    """Return a name for each column, with a number after a heading that came before."""
    names = []
    seen = Counter[str]()
    for place, heading in enumerate(headings, 1):
        seen[heading] += 1
        name = heading if seen[heading] == 1 else f"{heading} [{seen[heading]}]"
        names.append(name if heading else f"column {place}")
    return names


def _for_this_file(path: Path, options: Reading) -> Reading:
    """One --encoding serves several files, and must not garble those that a site wrote in UTF-8."""
    with suppress(UnicodeError):
        if options.encoding and path.is_file():
            path.read_text("utf-8")
            return replace(options, encoding=None)
    return options
