"""The second stage: a delimited file or a workbook, as chunks of text cells."""

import csv
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any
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
# Each column costs a fixed time in each chunk. So a chunk holds this many more bytes for each
# column, up to a number of columns that bounds the memory.
COLUMN_BYTES = 2**19
MAX_COUNTED_COLUMNS = 150
ROW_OVERHEAD_CELLS = 10  # A row's own list takes about the memory of this many cells.
BLOCK_CELLS = 30_000  # Lines are split about this many cells at a time, as Python strings are big.
# A wide chunk of up to this many cells becomes one array of Python strings, not one per column.
MAX_WIDE_CELLS = 4_000_000
SAMPLE_ROWS = 200  # The first rows are enough to show how a file is laid out.
SPACES = " \t\r\n\xa0\ufeff\u200b"


@dataclass
class Grid:
    """Rows of any length, whose cells lie end to end in one array."""

    cells: pa.Array
    rows: np.ndarray  # Each row has its number, as a spreadsheet shows it.
    starts: np.ndarray
    lengths: np.ndarray
    used: np.ndarray  # This counts each row's cells up to the last that holds anything.

    def __getitem__(self, chosen: Any) -> "Grid":
        parts = self.rows, self.starts, self.lengths, self.used
        return Grid(self.cells, *(part[chosen] for part in parts))

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        for row, start, length in zip(self.rows.tolist(), self.starts, self.lengths, strict=True):
            yield row, self.cells[start : start + length].to_numpy(zero_copy_only=False).tolist()

    def frame(self, names: Sequence) -> pd.DataFrame:
        """Return the first columns, with a blank for each cell that a row lacks."""
        places = np.arange(len(names))[:, None]
        n_rows = len(self.rows)
        if is_wide(n_rows, len(names)) and n_rows * len(names) <= MAX_WIDE_CELLS:
            block = self._columns_at(places).to_numpy(zero_copy_only=False)
            return pd.DataFrame(block.reshape(len(names), -1).T, self.rows, names, dtype=object)
        arrays = (pd.array(self._columns_at(place), "str") for place in places)
        return pd.DataFrame(dict(zip(names, arrays, strict=True)), self.rows, copy=False)

    def _columns_at(self, places: np.ndarray) -> pa.Array:
        """Return the cells of the columns at these places, one column after another."""
        positions = pa.array((self.starts + places).ravel(), mask=(self.lengths <= places).ravel())
        return self.cells.take(positions).fill_null("")


@dataclass
class Cells:
    """A file's cells in chunks, before its titles and header are known."""

    grids: Iterator[Grid]
    delimiter: str = ""  # A workbook has none.
    sheet: str | None = None
    documents: bool = False  # Each row is a whole line, and none is a header.
    # These are the cells that a workbook stores as floats, by row and column. The others are NaN.
    float_cells: pd.DataFrame | None = None


def split_cells(stream: Stream, options: Reading, hints: Hints) -> Cells:
    """Return the cells of a delimited file or a workbook."""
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
        return Cells(_grids((pa.array(batch, RECORDS) for batch in batches), 1), documents=True)
    width = max(map(len, records), default=1)
    check_size(stream.source, 0, width)
    step = min(CHUNK_ROWS, 1 + BLOCK_CELLS // (width + ROW_OVERHEAD_CELLS))
    return Cells(_grids(split_lines(stream, lines, delimiter, step, options), width), delimiter)


def as_text(column: pd.Series) -> pd.Series:
    """Return typed values as a CSV file would spell them: 3.0 as "3", and a blank as ""."""
    if isinstance(column.dtype, pd.StringDtype):
        cells = pc.utf8_trim(pa.array(column.array).fill_null(""), SPACES)
        return pd.Series(pd.array(cells, "str"), column.index, name=column.name, copy=False)
    values = column.astype(object).where(column.notna(), "")
    return pd.Series(list(map(spell, values.tolist())), column.index, "str", column.name)


def spell(value: object) -> str:
    """Return one value as a CSV file would spell it."""
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        if value.is_integer():
            value = int(value)
    return str(value).strip(SPACES)


def _grids(blocks: Iterator[pa.Array], width: int) -> Iterator[Grid]:
    held = []
    done = 0
    rows = 0
    size = 0
    for block in blocks:
        held.append(block)
        rows += len(block)
        size += block.get_total_buffer_size()
        if rows >= CHUNK_ROWS or size >= CHUNK_BYTES + COLUMN_BYTES * min(
            width, MAX_COUNTED_COLUMNS
        ):
            yield _grid(pa.concat_arrays(held), first=done + 1)
            held = []
            done += rows
            rows = 0
            size = 0
    if held:
        yield _grid(pa.concat_arrays(held), first=done + 1)


def _grid(records: pa.Array, first: int) -> Grid:
    cells = pc.utf8_trim(records.values, SPACES)
    ends = records.offsets.to_numpy()
    sizes = pc.binary_length(cells).to_numpy()
    starts = ends[:-1]
    lengths = np.diff(ends)
    used = lengths
    if not (lengths.all() and sizes[ends[1:] - 1].all()):  # Some row ends with an empty cell.
        # Find the last filled cell before each row's end. For an empty row it lies before the
        # row's start, so the count is clipped to 0.
        filled = np.r_[-1, np.flatnonzero(sizes)]
        used = (1 + filled[np.searchsorted(filled, ends[1:]) - 1] - starts).clip(min=0)
    return Grid(cells, first + np.arange(len(records)), starts, lengths, used)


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
        name = options.sheet or hints.sheet
        if not options.sheet and name not in filled and len(shown) == 1:
            name = shown[0]
        if name not in filled:
            raise InputError(
                f"{stream.source} has the sheets {', '.join(shown)}: choose one with --sheet."
            )
        merged = workbook.book.get_sheet_by_name(name).merged_cell_ranges or []
    check_size(stream.source, 0, sheets[name].shape[1])
    grid = sheets[name].to_numpy(object, copy=True)
    # A merged cell is copied only downwards. Copied sideways, a title would look like a header.
    for (top, left), (bottom, _) in merged:
        grid[top : bottom + 1, left : left + 1] = grid[top : top + 1, left : left + 1]
    records = pa.array([list(map(spell, row)) for row in grid.tolist()], RECORDS)
    is_fraction = np.vectorize(isinstance, otypes=[bool])(grid, float)
    float_cells = pd.DataFrame(
        np.where(is_fraction, grid, np.nan), range(1, len(grid) + 1), dtype=float
    )
    return Cells(iter([_grid(records, first=1)]), sheet=name, float_cells=float_cells)
