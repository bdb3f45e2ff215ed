"""The small tables that an instructor works with: rosters, the markers' sheet, gradebooks."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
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
        table = open_source(path, options, Hints(names=headings, sheet=tab))
        self.path = path
        self.delimiter = table.delimiter or ","
        self.decimal = table.decimal
        self.tab = table.sheet  # of a workbook
        self._date_order = options.date_order
        chunks = (chunk.apply(as_text) for chunk in table.chunks)
        rows = {n: cells for chunk in chunks for n, *cells in chunk.itertuples() if any(cells)}
        self.header_row = 0 if table.header else min(rows, default=0)
        header = [" ".join(cell.split()) for cell in rows.pop(self.header_row, table.names)]
        self.names = _distinct(header)
        self.headings = dict(zip(self.names, header, strict=True))  # as the file has them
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
        cell = self._as_shown(row, column)
        value = read_number(cell.removesuffix("%").strip())
        if value is None or (cell.endswith("%") and most == inf):
            raise self.fault(row, column, f"{cell!r} is no number")
        if cell.endswith("%"):
            value = round(value * most / 100, 2)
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

    def _as_shown(self, row: int, column: str) -> str:
        """Return a cell as a spreadsheet shows it. One that shows 85% holds only 0.85."""
        cell = self.cell(row, column)
        value = read_number(cell)
        if self.tab is None or not value:
            return cell
        if self._percent_cells is None:
            if abs(value) <= 1:
                remedy = "Save the sheet as .xlsx or .csv"
                raise self.fault(row, column, f"{cell} may be {value:.0%} here. {remedy}")
            return cell
        place = row, self.names.index(self.columns(column)[0]) + 1
        return f"{100 * value:.10g}%" if place in self._percent_cells else cell

    @cached_property
    def _percent_cells(self) -> set[tuple[int, int]] | None:
        """The rows and columns that are formatted as percentages. Only .xlsx files tell us."""
        from openpyxl import load_workbook

        with suppress(BadZipFile, KeyError, OSError), self.path.open("rb") as file:
            cells = [cell for row in load_workbook(file)[self.tab].iter_rows() for cell in row]
            # A sign that is quoted or escaped is only a label, and does not scale the number.
            formats = {cell: re.sub(r'".*?"|\\.', "", cell.number_format) for cell in cells}
            return {(cell.row, cell.column) for cell in cells if "%" in formats[cell]}
        return None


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
