"""Writing a table of results in the format that a file's ending names."""

import gzip
import io
import json
import re
from collections.abc import Callable
from datetime import date, time, timedelta
from decimal import Decimal
from functools import partial
from numbers import Number
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from classbook.datasets.challenge import predictions_line
from classbook.errors import InputError
from classbook.files import as_cell, csv_text, write_whole

# These endings name formats that are not written, so they are refused. Any unknown ending gets CSV.
NOT_WRITTEN = (
    ".xls",
    ".xlsm",
    ".ods",
    ".zip",
    ".bz2",
    ".xz",
    ".feather",
    ".arrow",
    ".arff",
    ".pdf",
)
# These are Excel's limits.
SHEET_ROWS = 2**20 - 1
CELL_CHARACTERS = 2**15 - 1
EXACT_DIGITS = 15
SHEET_COLUMNS = 2**14
FIRST_SHEET_YEAR = 1900
# The writers of CSV, JSON and workbooks know these types of cell.
PLAIN_TYPES = (str, Number, np.generic, date, time, timedelta, list, tuple, dict, np.ndarray)


def check_ending(path: str | Path | None) -> None:
    """Refuse, before any long work, a format that `write_table` does not write."""
    if path is not None and ending(path) in NOT_WRITTEN:
        raise InputError(f"{path}: a table can be written as {', '.join(WRITERS)}.")


def write_table(path: str | Path, table: pd.DataFrame) -> None:
    """Write a table in the format that the path's ending names."""
    content = WRITERS.get(ending(path), as_csv)(table)
    content = content.encode() if isinstance(content, str) else content
    write_whole(path, gzip.compress(content, mtime=0) if _is_packed(path) else content)


def ending(path: str | Path) -> str:
    """Return the ending that names the format: ".csv" of "list.csv.gz"."""
    return Path(Path(path).stem if _is_packed(path) else path).suffix.lower()


def as_csv(predictions: pd.DataFrame, delimiter: str = ",") -> str:
    """Return delimited text, in which a spreadsheet finds nothing to run."""
    cells = _with_plain_cells(predictions).rename(columns=as_cell)
    for name, column in cells.items():
        if not is_numeric_dtype(column):
            codes, texts = pd.factorize(column.astype("str"))  # A blank's code is -1.
            safe = pd.Series([*map(as_cell, texts), ""], dtype=object)
            cells[name] = safe.take(codes).set_axis(cells.index)
    return csv_text(partial(cells.to_csv, sep=delimiter, index=False))


def as_line(predictions: pd.DataFrame) -> str:
    """Return the course's one-line form."""
    labels = predictions.get("prediction", predictions.iloc[:, 0])
    labels = labels.astype(object).where(labels.notna(), "").map(as_cell)
    for label in labels.unique():
        if re.search(r"[,\r\n]", label):
            raise InputError(f"The label {label!r} cannot go in a .dat line: write a .csv file.")
    return predictions_line(labels)


def _as_workbook(table: pd.DataFrame) -> bytes:
    cells = _with_plain_cells(table).astype(object).map(_sheet_cell, na_action="ignore")
    longest = cells.map(lambda cell: len(str(cell))).to_numpy().max(initial=0)
    if len(cells) > SHEET_ROWS or cells.shape[1] > SHEET_COLUMNS or longest > CELL_CHARACTERS:
        raise InputError(
            f"A workbook holds {SHEET_ROWS:,} rows, {SHEET_COLUMNS:,} columns and "
            f"{CELL_CHARACTERS:,} characters in a cell, and this table has more: write a .csv or "
            ".parquet file."
        )
    # In memory, the only write that can fail is that of the finished file.
    settings = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    options = {"options": settings}
    with pd.ExcelWriter(buffer := io.BytesIO(), "xlsxwriter", engine_kwargs=options) as book:
        cells.to_excel(book, index=False, freeze_panes=(1, 0))
    return buffer.getvalue()


def _sheet_cell(value: object) -> object:
    """Return as text what a sheet would change, such as a long ID or a time with a zone."""
    if isinstance(value, int):
        would_change = abs(value) >= 10**EXACT_DIGITS
    elif isinstance(value, Decimal):
        would_change = Decimal(f"{value:.{EXACT_DIGITS}g}") != value
    elif isinstance(value, date) and value.year < FIRST_SHEET_YEAR:
        would_change = True
    else:
        would_change = isinstance(value, timedelta) or bool(getattr(value, "tzinfo", None))
    return str(value) if would_change else value


def _with_plain_cells(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with text in place of each cell of another type, such as a UUID."""
    table = table.copy()
    for name, cells in table.items():
        if cells.dtype == object or isinstance(cells.dtype, pd.PeriodDtype):
            plain = [_plain_cell(cell) for cell in cells]
            table[name] = pd.Series(plain, cells.index, dtype=object)
    return table


def _plain_cell(value: object) -> object:
    if isinstance(value, bytes):
        return value.hex()
    is_plain = isinstance(value, PLAIN_TYPES) or pd.isna(value) is True
    return value if is_plain else str(value)


def _as_parquet(table: pd.DataFrame) -> bytes:
    """A Parquet column has one type, so numbers beside a word such as "reject" become text."""
    mixed = [name for name, cells in table.items() if cells.dropna().map(type).nunique() > 1]
    return table.astype(dict.fromkeys(mixed, "str")).to_parquet(index=False)


def _as_json(table: pd.DataFrame, lines: bool) -> str:
    records = json.loads(_with_plain_cells(table).to_json(orient="records", date_format="iso"))
    # pandas rounds to ten decimal places, which would turn a small probability into 0.
    for name, cells in table.select_dtypes("float").items():
        for record, number in zip(records, cells.tolist(), strict=True):
            if record[str(name)] is not None:
                record[str(name)] = number
    spell = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))
    return "".join(f"{spell(record)}\n" for record in records) if lines else spell(records)


def _is_packed(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".gz"


WRITERS: dict[str, Callable[[pd.DataFrame], str | bytes]] = {
    ".csv": as_csv,
    ".tsv": partial(as_csv, delimiter="\t"),
    ".xlsx": _as_workbook,
    ".parquet": _as_parquet,
    ".json": partial(_as_json, lines=False),
    ".jsonl": partial(_as_json, lines=True),
    ".dat": as_line,
}
