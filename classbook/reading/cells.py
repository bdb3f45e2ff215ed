"""The second stage: a delimited file or a workbook, as chunks of text cells.

A chunk's index holds row numbers as a spreadsheet shows them. A cell that a short row
lacks is NaN, whereas an empty one is "".

The parser is the standard library's, the only one that tells a short row from blank cells,
refuses an unclosed quotation mark, and finds one after a space. Arrow then holds the cells.
"""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from zipfile import ZipFile, is_zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from classbook.errors import InputError
from classbook.reading.messages import warn
from classbook.reading.options import MAX_DOCUMENT_BYTES, NO_HINTS, Hints, Reading
from classbook.reading.options import check_size as check_size
from classbook.reading.streams import Stream, faults_named, open_stream, read_lines

if TYPE_CHECKING:
    from _csv import Reader

CHUNK_ROWS = 30_000
CHUNK_BYTES, COLUMN_BYTES = (
    2**22,
    2**18,
)  # each column costs time per chunk, so wide chunks hold more
SAMPLE_ROWS = 200  # that show how a file is laid out
ONE_COLUMN = "\x1f"  # a delimiter that text does not hold
SPACES = " \t\r\n\xa0\ufeff\u200b"
RECORDS = pa.large_list(pa.large_string())
PLAIN_TEXT = ("", ".txt", ".text")  # endings that do not promise a table


@dataclass
class Cells:
    chunks: Iterator[pd.DataFrame]
    delimiter: str = ""  # none in a workbook
    sheet: str | None = None
    documents: bool = False  # each row is a whole line, and none is a header


def split_cells(stream: Stream, options: Reading, hints: Hints) -> Cells:
    if stream.format == "workbook":
        return _read_sheet(stream, options, hints)
    csv.field_size_limit(MAX_DOCUMENT_BYTES)
    lines = read_lines(stream, options)
    above = list(islice(lines, options.skip_rows or 0))
    sample = list(islice(lines, SAMPLE_ROWS))
    lines = chain(above, sample, lines)
    delimiter = options.delimiter or _choose_delimiter(sample, stream.suffix, options, hints)
    records = _parse_sample(sample, delimiter, options)
    if _holds_documents(records, delimiter, stream.suffix, options, hints):
        batches = iter(lambda: [[line] for line in islice(lines, SAMPLE_ROWS)], [])
        return Cells(_chunks((pa.array(batch, RECORDS) for batch in batches), 1), documents=True)
    if not records and not any(map(str.strip, sample)):
        raise InputError(f"{stream.source} is empty.")
    width = max(map(len, records), default=1)
    check_size(stream.source, 0, width)
    step = min(CHUNK_ROWS, SAMPLE_ROWS)  # Python's strings are large, so few are held at a time
    return Cells(_chunks(_blocks(stream, lines, delimiter, step, options), width), delimiter)


def read_cells(path: Path, options: Reading) -> tuple[Iterator[pd.DataFrame], str]:
    """Return all of a file's chunks, and its delimiter ("" for a workbook)."""
    with faults_named(str(path), options), ExitStack() as stack:
        cells = split_cells(open_stream(path, stack), options, NO_HINTS)
        return iter(list(cells.chunks)), cells.delimiter


def stripped(cells: pd.Series) -> pd.Series:
    return cells.str.strip(SPACES)


def as_text(column: pd.Series) -> pd.Series:
    """Return typed values as a CSV file would spell them: 3.0 as "3", and a blank as ""."""
    if isinstance(column.dtype, pd.StringDtype):
        cells = pc.utf8_trim(pa.array(column.array).fill_null(""), SPACES)
        return pd.Series(pd.array(cells, "str"), column.index, name=column.name, copy=False)
    values = column.astype(object).where(column.notna(), "")
    texts = [str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in values]
    return stripped(pd.Series(texts, column.index, "str", column.name))


def _parse(lines: Iterable[str], delimiter: str, options: Reading) -> "Reader":
    quoting: Literal[0, 3] = csv.QUOTE_NONE if options.quotes is False else csv.QUOTE_MINIMAL
    return csv.reader(
        lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True
    )


def _parse_sample(lines: list[str], delimiter: str, options: Reading) -> list[list[str]]:
    records: list[list[str]] = []
    parser = _parse(lines, delimiter, options)
    for _ in lines:
        with suppress(csv.Error):  # the full read reports it
            records.append(next(parser, []))
    return [record for record in records if "".join(record).strip()]


def _choose_delimiter(lines: list[str], suffix: str, options: Reading, hints: Hints) -> str:
    """Return the delimiter that gives the most rows one width. A comma may be a decimal mark,
    so it loses ties."""

    def agreeing_rows(delimiter: str) -> int:
        records = _parse_sample(lines, delimiter, options) if delimiter in text else []
        widths = Counter(len(record) for record in records if len(record) > 1)
        return max(widths.values()) if 2 * widths.total() > len(records) else 0

    text = "".join(lines)
    if hints.documents and lines and lines[0].strip(SPACES + '"') in hints.names:
        return ONE_COLUMN  # the column's name, over texts that may all hold commas
    spaced = suffix in (".dat", ".data", *PLAIN_TEXT) or hints.delimiter == " "
    for choices in ((hints.delimiter or "").strip(" ,") + "\t;|,", " " * spaced):
        if agreeing_rows(best := max(choices, key=agreeing_rows, default=ONE_COLUMN)):
            return best
    return ONE_COLUMN


def _holds_documents(
    records: list[list[str]], delimiter: str, suffix: str, options: Reading, hints: Hints
) -> bool:
    """Say whether each line is a text: a text model's plain file is, unless it shows a table."""
    if options.lines is not None:
        return options.lines
    if not hints.documents or suffix not in PLAIN_TEXT or options.delimiter or options.header:
        return False
    if not records:
        return True
    top = {cell.strip().casefold() for cell in records[0]}
    named = top & {name.casefold() for name in hints.names}
    if delimiter == " ":
        return len(named) < len(records[0])
    columns = zip(*records, strict=False) if delimiter != ONE_COLUMN else []
    labelled = any({cell.strip() for cell in column} <= set(hints.classes) for column in columns)
    return not (named or labelled or delimiter == "\t")


def _blocks(
    stream: Stream, lines: Iterator[str], delimiter: str, step: int, options: Reading
) -> Iterator[pa.Array]:
    """Yield lists of cells, `step` rows at a time."""
    done = 0
    broken: dict[int, bool] = {}  # row of several lines -> whether each line looks like a row
    while batch := list(islice(lines, step)):
        if delimiter not in (" ", ONE_COLUMN) and '"' not in "".join(batch):
            # There is nothing to parse, and splitting is four times as fast.
            yield pc.split_pattern(pa.array(batch, pa.large_string()), delimiter)
        else:
            parser = _parse(chain(batch, lines), delimiter, options)
            records: list[list[str]] = []
            try:
                records.extend(islice(parser, len(batch)))
            except csv.Error as error:
                raise InputError(
                    f"{stream.source}, row {done + len(records) + 1}: a quotation mark is out of "
                    f"place ({error}). If such marks are ordinary text, pass --no-quotes."
                ) from None
            if parser.line_num > len(records) and options.quotes is None:
                broken |= _broken_rows(records, delimiter, first=done + 1)
            yield pa.array(records, RECORDS)
            batch = batch[: len(records)]
        done += len(batch)
    _check_quotes(stream, broken, delimiter)


def _broken_rows(records: list[list[str]], delimiter: str, first: int) -> dict[int, bool]:
    broken = {}
    for row, record in enumerate(records, first):
        lines = [line for line in delimiter.join(record).split("\n") if line.strip()]
        if len(lines) > 1:
            broken[row] = all(line.count(delimiter) == len(record) - 1 for line in lines)
    return broken


def _check_quotes(stream: Stream, broken: dict[int, bool], delimiter: str) -> None:
    """Name a stray quotation mark that pairs with a later one, and swallows the rows between."""
    rows = [row for row, like_rows in broken.items() if like_rows]
    if not rows or (delimiter == ONE_COLUMN and stream.suffix == ".csv"):
        return
    message = (
        f"{stream.source}, row {rows[0]}: a quotation mark joins several lines into one cell, "
        "though each looks like a row. If they are rows, pass --no-quotes; if not, --quotes."
    )
    if delimiter == "\t":
        raise InputError(message)
    if len(rows) == len(broken):  # in prose, commas fall that way now and then by chance
        warn(message)


def _chunks(blocks: Iterator[pa.Array], width: int) -> Iterator[pd.DataFrame]:
    held, done, rows, size = [], 0, 0, 0
    for block in blocks:
        held.append(block.cast(RECORDS))
        rows, size = rows + len(block), size + block.get_total_buffer_size()
        if rows >= CHUNK_ROWS or size >= CHUNK_BYTES + COLUMN_BYTES * min(width, 300):
            yield _columns(pa.concat_arrays(held), width, first=done + 1)
            held, done, rows, size = [], done + rows, 0, 0
    if held:
        yield _columns(pa.concat_arrays(held), width, first=done + 1)


def _columns(records: pa.Array, width: int, first: int) -> pd.DataFrame:
    """Return `width` columns, and a spare one with all that a longer row holds beyond them."""
    cells, ends = pc.utf8_trim(records.values, SPACES), records.offsets.to_numpy()
    starts, lengths = ends[:-1], np.diff(ends)
    columns = [cells.take(pa.array(starts + j, mask=lengths <= j)) for j in range(width)]
    beyond = pc.binary_join(pc.list_slice(records, width), pa.scalar("", cells.type))
    spare = pc.if_else(lengths > width, pc.utf8_trim(beyond, SPACES), None)
    arrays = [pd.array(column, "str") for column in (*columns, spare)]
    return pd.DataFrame(dict(enumerate(arrays)), range(first, first + len(records)), copy=False)


def _read_sheet(stream: Stream, options: Reading, hints: Hints) -> Cells:
    if is_zipfile(stream.file):
        check_size(stream.source, sum(part.file_size for part in ZipFile(stream.file).infolist()))
    stream.file.seek(0)
    with pd.ExcelFile(stream.file, engine="calamine") as workbook:
        sheets = pd.read_excel(workbook, None, header=None, dtype=object, na_filter=False)
        filled = [name for name, sheet in sheets.items() if sheet.size]
        if not filled:
            raise InputError(f"{stream.source} is empty.")
        name = options.sheet or (filled[0] if len(filled) == 1 else hints.sheet)
        if name not in filled:
            raise InputError(
                f"{stream.source} has the sheets {', '.join(filled)}: choose one with --sheet."
            )
        merged = workbook.book.get_sheet_by_name(name).merged_cell_ranges or []
    check_size(stream.source, 0, sheets[name].shape[1])
    grid = sheets[name].to_numpy(object, copy=True)
    for (top, left), (bottom, _) in merged:  # only downwards: a merged title must stay narrow
        grid[top : bottom + 1, left : left + 1] = grid[top : top + 1, left : left + 1]
    sheet = pd.DataFrame(grid, range(1, len(grid) + 1), dtype=object)
    return Cells(iter([sheet.apply(as_text)]), sheet=name)
