"""The small tables that an instructor works with: rosters, the markers' sheet, gradebooks."""

import csv
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from math import inf
from pathlib import Path

from xlsxwriter.utility import xl_col_to_name

from classbook.course.grading.wanted import letters
from classbook.course.students.sites import read_time
from classbook.errors import InputError
from classbook.files import as_cell, csv_text, printable
from classbook.reading.cells import as_text
from classbook.reading.options import Hints, Reading
from classbook.reading.tables import open_source
from classbook.reading.times import choose_order

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)")


class Sheet:
    """All cells are text, so that the ID 0042 keeps its zeros. Rows are numbered as in Excel."""

    def __init__(self, path: Path, options: Reading, headings: Collection[str]) -> None:
        """The header is the first row that has one of these `headings`."""
        if path.is_dir():
            raise InputError(f"{path} is a folder: name a CSV file or a workbook.")
        table = open_source(path, _for_this_file(path, options), Hints(names=headings))
        self.path, self.names, self.date_order = path, table.names, options.date_order
        self.delimiter, self.decimal = table.delimiter or ",", table.decimal
        chunks = (chunk.apply(as_text).to_dict("index") for chunk in table.chunks)
        self.rows = {n: row for rows in chunks for n, row in rows.items() if any(row.values())}
        self._letters = {name: letters(name) for name in self.names}

    def columns(self, *wanted: str) -> list[str]:
        """Return the columns that have these names, whatever their capitals and spaces."""
        found = []
        for name, bare in zip(wanted, map(letters, wanted), strict=True):
            alike = [column for column, own in self._letters.items() if own == bare]
            found += [name] if name in alike else alike
        return list(dict.fromkeys(found))

    def cells(self, row: int, *wanted: str) -> list[str]:
        """Return what a row holds in those columns, less blanks and the apostrophe of `as_cell`."""
        filled = filter(None, map(self.rows[row].get, self.columns(*wanted)))
        return [re.sub(r"^'(?=[=+\-@])", "", cell) for cell in filled]

    def cell(self, row: int, *wanted: str) -> str:
        return next(iter(self.cells(row, *wanted)), "")

    def number(self, row: int, column: str, least: float = -inf, most: float = inf) -> float:
        if not NUMBER.fullmatch(cell := self.cell(row, column).replace("\u2212", "-")):
            raise self.fault(row, column, f"{cell!r} is no number")
        if not least <= (value := float(cell.replace(",", "."))) <= most:
            fault = f"above the maximum, {most:g}" if value > most else f"below {least:g}"
            raise self.fault(row, column, f"{cell} is {fault}")
        return value

    def time(self, row: int, column: str) -> datetime:
        order = self.date_order or choose_order(self.cell(each, column) for each in self.rows)
        if time := read_time(cell := self.cell(row, column), order):
            return time
        remedy = "Write it as 2030-03-04 23:59, or pass --date-order"
        raise self.fault(row, column, f"{cell!r} is no time, or could be two. {remedy}")

    def fault(self, row: int, column: str, message: str) -> InputError:
        name = self.columns(column)[0]
        cell = f"{xl_col_to_name(self.names.index(name))}{row}"
        return InputError(f"{self.path}, row {row}, column {name} (cell {cell}): {message}.")


def _for_this_file(path: Path, options: Reading) -> Reading:
    """One --encoding serves several files, and must not garble those that a site wrote in UTF-8."""
    with suppress(UnicodeError):
        if options.encoding and path.is_file() and "\0" not in path.read_text("utf-8"):
            return replace(options, encoding=None)
    return options


def as_csv(names: Sequence[str], rows: Iterable[dict[str, str]], delimiter: str = ",") -> str:
    lines = [names, *([row.get(name, "") for name in names] for row in rows)]
    cells = [[as_cell(printable(cell)) for cell in line] for line in lines]
    return csv_text(lambda f, **style: csv.writer(f, delimiter=delimiter, **style).writerows(cells))
