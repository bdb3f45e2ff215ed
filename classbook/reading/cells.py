"""A delimited file or a workbook, as chunks of text cells that nothing has interpreted yet.

A chunk's index holds row numbers as a spreadsheet shows them. A cell that a short row
lacks is NaN, whereas an empty one is "".
"""

import csv
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import pandas as pd

from classbook.errors import InputError
from classbook.reading.options import MAX_BYTES, MAX_COLUMNS, MAX_DOCUMENT_BYTES, Reading

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
CHUNK_ROWS = 5000
SAMPLE_ROWS = 200
ONE_COLUMN = "\x1f"  # a delimiter that text does not hold


def check_size(path: Path, size: int, columns: int = 0) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} holds {size / 2**30:.1f} GB; the limit is {MAX_BYTES >> 30} GB.")
    if columns > MAX_COLUMNS:
        raise InputError(f"{path} has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")


def read_cells(path: Path, options: Reading) -> tuple[Iterator[pd.DataFrame], str]:
    """Return the chunks, and the delimiter ("" for a workbook)."""
    check_size(path, path.stat().st_size)
    if path.suffix.lower() in WORKBOOKS:
        return iter([_read_sheet(path, options)]), ""
    if not path.is_file():
        raise InputError(f"{path} is not an ordinary file: save the table first.")
    csv.field_size_limit(MAX_DOCUMENT_BYTES)
    try:
        with path.open(encoding=options.codec, newline="") as file:
            lines = list(islice(iter(lambda: file.readline(MAX_DOCUMENT_BYTES), ""), SAMPLE_ROWS))
    except UnicodeError:
        raise options.wrong_encoding(path) from None
    if any("\0" in line for line in lines):
        raise options.wrong_encoding(path)
    delimiter = options.delimiter or _choose_delimiter(path, lines[options.skip_rows :], options)
    width = max(_field_counts(lines, delimiter, options), default=0)
    if width == 0:
        raise InputError(f"{path} is empty.")
    check_size(path, 0, width)
    return _read_delimited(path, delimiter, width, options), delimiter


def stripped(cells: pd.Series) -> pd.Series:
    return cells.str.strip(" \t\r\n\xa0\ufeff\u200b")


def as_text(column: pd.Series) -> pd.Series:
    """Return typed values as a CSV file would spell them: 3.0 as "3", and a blank as ""."""
    if isinstance(column.dtype, pd.StringDtype):
        return stripped(column.fillna("").astype("str"))
    values = column.astype(object).where(column.notna(), "")
    texts = [str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in values]
    return stripped(pd.Series(texts, column.index, "str", column.name))


def _dialect(delimiter: str, options: Reading) -> dict:
    quoting = csv.QUOTE_MINIMAL if options.quotes else csv.QUOTE_NONE
    return {"delimiter": delimiter, "skipinitialspace": True, "quoting": quoting}


def _field_counts(lines: list[str], delimiter: str, options: Reading) -> list[int]:
    counts: list[int] = []
    with suppress(csv.Error):  # the full read reports it
        rows = csv.reader(lines, **_dialect(delimiter, options))
        counts.extend(len(row) for row in rows if "".join(row).strip())
    return counts


def _choose_delimiter(path: Path, lines: list[str], options: Reading) -> str:
    """Return the delimiter that gives the most rows one width. A comma may be a decimal mark,
    so it loses ties."""

    def agreeing_rows(delimiter: str) -> int:
        counts = _field_counts(lines, delimiter, options)
        widths = Counter(count for count in counts if count > 1)
        return max(widths.values()) if 2 * widths.total() > len(counts) else 0

    spaced = path.suffix.lower() in (".dat", ".data", ".txt")
    for choices in ("\t;|,", " " * spaced):
        if agreeing_rows(best := max(choices, key=agreeing_rows, default=ONE_COLUMN)):
            return best
    return ONE_COLUMN


def _read_delimited(
    path: Path, delimiter: str, width: int, options: Reading
) -> Iterator[pd.DataFrame]:
    done = 0
    try:
        # Only the Python engine tells a short row from a blank cell, and refuses a stray quote
        # where the others would let it swallow rows. The spare column catches long rows.
        with (
            path.open(encoding=options.codec, newline="") as file,
            pd.read_csv(
                file,
                engine="python",
                header=None,
                names=range(width + 1),
                index_col=False,
                dtype="str",
                na_filter=False,
                skip_blank_lines=False,
                chunksize=CHUNK_ROWS,
                **_dialect(delimiter, options),
            ) as chunks,
        ):
            for chunk in chunks:
                chunk.index = pd.RangeIndex(done + 1, done + 1 + len(chunk))
                done += len(chunk)
                yield chunk.apply(stripped)
    except UnicodeError:
        raise options.wrong_encoding(path) from None
    except (pd.errors.ParserError, csv.Error) as error:
        raise InputError(
            f"{path} has a quotation mark out of place ({error}). "
            "If its quotation marks are ordinary text, pass --no-quotes."
        ) from None


def _read_sheet(path: Path, options: Reading) -> pd.DataFrame:
    from python_calamine import CalamineError

    try:
        if path.suffix.lower() != ".xls":
            with ZipFile(path) as archive:
                check_size(path, sum(part.file_size for part in archive.infolist()))
        sheets = pd.read_excel(
            path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    except (CalamineError, BadZipFile) as error:
        raise InputError(f"{path} is damaged, or is not a workbook: {error}") from None
    filled = [name for name, sheet in sheets.items() if sheet.size]
    if not filled:
        raise InputError(f"{path} is empty.")
    if options.sheet not in filled and (options.sheet or len(filled) > 1):
        raise InputError(f"{path} has the sheets {', '.join(filled)}: choose one with --sheet.")
    sheet = sheets[options.sheet or filled[0]]
    check_size(path, 0, sheet.shape[1])
    return sheet.apply(as_text).set_axis(sheet.index + 1)
