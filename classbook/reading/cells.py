"""The second stage: a delimited file or a workbook, as chunks of text cells.

A chunk's index holds row numbers as a spreadsheet shows them. A cell that a short row
lacks is NaN, whereas an empty one is "".
"""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from zipfile import ZipFile, is_zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import SheetVisibleEnum as Visibility

from classbook.errors import InputError
from classbook.reading.delimited import (
    RECORDS,
    choose_delimiter,
    holds_documents,
    parse_sample,
    split_lines,
)
from classbook.reading.options import MAX_DOCUMENT_BYTES, Hints, Reading, check_size, is_wide
from classbook.reading.streams import Stream, read_lines

CHUNK_ROWS = 50_000
CHUNK_BYTES = 2**22
COLUMN_BYTES = 2**19  # more for each column, since each costs time per chunk
BLOCK_CELLS = 30_000  # about this many are Python's strings at a time, which are large
GRID_CELLS = 4_000_000  # but a wide chunk of so many is kept as those, in one block
SAMPLE_ROWS = 200  # that show how a file is laid out
SPACES = " \t\r\n\xa0\ufeff\u200b"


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
    delimiter = options.delimiter or choose_delimiter(sample, stream.suffix, options, hints)
    records = parse_sample(sample, delimiter, options)
    if holds_documents(records, delimiter, stream.suffix, options, hints):
        batches = iter(lambda: [[line] for line in islice(lines, SAMPLE_ROWS)], [])
        return Cells(_chunks((pa.array(batch, RECORDS) for batch in batches), 1), documents=True)
    if not records and not any(map(str.strip, sample)):
        raise InputError(f"{stream.source} is empty.")
    width = max(map(len, records), default=1)
    check_size(stream.source, 0, width)
    step = min(CHUNK_ROWS, 1 + BLOCK_CELLS // (width + 10))
    return Cells(_chunks(split_lines(stream, lines, delimiter, step, options), width), delimiter)


def as_text(column: pd.Series) -> pd.Series:
    """Return typed values as a CSV file would spell them: 3.0 as "3", and a blank as ""."""
    if isinstance(column.dtype, pd.StringDtype):
        cells = pc.utf8_trim(pa.array(column.array).fill_null(""), SPACES)
        return pd.Series(pd.array(cells, "str"), column.index, name=column.name, copy=False)
    values = column.astype(object).where(column.notna(), "")
    return pd.Series(list(map(spell, values.tolist())), column.index, "str", column.name)


def spell(value: object) -> str:
    if isinstance(value, float):
        value = None if value != value else int(value) if value.is_integer() else value
    return "" if value is None else str(value).strip(SPACES)


def extract(cells: pd.Series, pattern: str) -> pd.DataFrame:
    """Return a column per named group, as `Series.str.extract` does but without a Python loop."""
    found = pc.extract_regex(pa.array(cells, pa.large_string()), pattern)
    columns = (pd.array(group, "str") for group in found.flatten())
    return pd.DataFrame(dict(zip(found.type.names, columns, strict=True)), cells.index)


def _chunks(blocks: Iterator[pa.Array], width: int) -> Iterator[pd.DataFrame]:
    held, done, rows, size = [], 0, 0, 0
    for block in blocks:
        held.append(block)
        rows, size = rows + len(block), size + block.get_total_buffer_size()
        if rows >= CHUNK_ROWS or size >= CHUNK_BYTES + COLUMN_BYTES * min(width, 150):
            yield _columns(pa.concat_arrays(held), width, first=done + 1)
            held, done, rows, size = [], done + rows, 0, 0
    if held:
        yield _columns(pa.concat_arrays(held), width, first=done + 1)


def _columns(records: pa.Array, width: int, first: int) -> pd.DataFrame:
    """Return `width` columns, and a spare one with all that a longer row holds beyond them."""
    cells, ends = pc.utf8_trim(records.values, SPACES), records.offsets.to_numpy()
    starts, lengths = ends[:-1], np.diff(ends)
    beyond = pc.binary_join(pc.list_slice(records, width), pa.scalar("", cells.type))
    spare = pc.if_else(lengths > width, pc.utf8_trim(beyond, SPACES), None)
    index, places = range(first, first + len(records)), np.arange(width)[:, None]
    if is_wide(len(records), width) and len(records) * width <= GRID_CELLS:
        grid = cells.take(pa.array((starts + places).ravel(), mask=(lengths <= places).ravel()))
        grid = np.r_[grid.to_numpy(zero_copy_only=False), spare.to_numpy(zero_copy_only=False)]
        return pd.DataFrame(grid.reshape(width + 1, -1).T, index, dtype=object)
    columns = [cells.take(pa.array(starts + j, mask=lengths <= j)) for j in range(width)]
    arrays = [pd.array(column, "str") for column in (*columns, spare)]
    return pd.DataFrame(dict(enumerate(arrays)), index, copy=False)


def _read_sheet(stream: Stream, options: Reading, hints: Hints) -> Cells:
    if is_zipfile(stream.file):
        check_size(stream.source, sum(part.file_size for part in ZipFile(stream.file).infolist()))
    stream.file.seek(0)
    with pd.ExcelFile(stream.file, engine="calamine") as workbook:
        sheets = pd.read_excel(workbook, None, header=None, dtype=object, na_filter=False)
        filled = [name for name, sheet in sheets.items() if sheet.size]
        if not filled:
            raise InputError(f"{stream.source} is empty.")
        hidden = [s.name for s in workbook.book.sheets_metadata if s.visible != Visibility.Visible]
        shown = [name for name in filled if name not in hidden] or filled
        usual = hints.sheet if hints.sheet in filled or len(shown) > 1 else shown[0]
        name = options.sheet or usual
        if name not in filled:
            raise InputError(
                f"{stream.source} has the sheets {', '.join(shown)}: choose one with --sheet."
            )
        merged = workbook.book.get_sheet_by_name(name).merged_cell_ranges or []
    check_size(stream.source, 0, sheets[name].shape[1])
    grid = sheets[name].to_numpy(object, copy=True)
    for (top, left), (bottom, _) in merged:  # only downwards: a merged title must stay narrow
        grid[top : bottom + 1, left : left + 1] = grid[top : top + 1, left : left + 1]
    sheet = pd.DataFrame(grid, range(1, len(grid) + 1), dtype=object)
    return Cells(iter([sheet.apply(as_text)]), sheet=name)
