"""The third stage: finding the table among a file's cells, by its titles, header and width."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.reading.cells import SAMPLE_ROWS, Cells, Grid
from classbook.reading.decimal_marks import decimal_mark
from classbook.reading.frames import Table, column_names
from classbook.reading.headers import Row, count_titles, has_header, has_row_names, usual_titles
from classbook.reading.messages import rows_named, warn
from classbook.reading.options import Hints, Reading


def find_table(source: str, cells: Cells, options: Reading, hints: Hints) -> Table:
    """Return the table that lies below any titles, with its names and its decimal mark."""
    skip = options.skip_rows or 0
    grids = (grid[grid.rows > skip] for grid in cells.grids if grid.rows[-1] > skip)
    if cells.documents:
        return Table(source, ["text"], (g.frame(["text"]) for g in grids), False, documents=True)
    first = next(grids, None)
    if first is None or not first.used.any():
        raise InputError(f"{source} is empty.")
    # `top` is the number of the first row below the titles, where the sample starts.
    n_titles, top, sample = _below_the_titles(source, first, options, hints)
    header = has_header(source, top, sample, hints) if options.header is None else options.header
    names = column_names(source, sample[0] if header else [""] * len(sample[0]))
    if header or n_titles or not cells.delimiter:
        first = first[first.rows >= top + header]

    decimal = options.decimal or decimal_mark(source, cells, first, sample[header:], hints)
    rows = _rows(source, chain([first], grids), names, hints.short_rows)
    if cells.float_cells is not None and decimal != ".":
        rows = (_with_typed_numbers(chunk, cells.float_cells) for chunk in rows)
    skipped = {"title row": n_titles}
    return Table(source, names, rows, header, decimal, skipped, cells.delimiter, cells.sheet)


def _below_the_titles(
    source: str, grid: Grid, options: Reading, hints: Hints
) -> tuple[int, int, list[Row]]:
    """Return the number of titles, the number of the row after them, and some rows from there."""
    row_numbers, sample = map(list, zip(*grid[grid.used > 0][:SAMPLE_ROWS], strict=True))
    n_titles = 0
    if options.skip_rows is None:
        n_titles = usual_titles(source, row_numbers, sample, hints)
        is_headerless = hints.headerless or options.header is False
        own_hints = replace(hints, headerless=is_headerless)
        n_titles = n_titles or count_titles(row_numbers, sample, own_hints)
    top = row_numbers[n_titles]
    sample = sample[n_titles:]
    if options.header is not False and has_row_names(sample):
        sample[0] = ["", *sample[0]]
    # Trailing delimiters leave empty columns, which do not count.
    width = min(len(sample[0]), grid.used[grid.rows >= top].max())
    if hints.headerless:  # The last of the model's own columns may be blank in every row.
        width = max(width, min(len(sample[0]), len(hints.inputs)))
    return n_titles, top, [(row + [""] * width)[:width] for row in sample]


def _with_typed_numbers(chunk: pd.DataFrame, float_cells: pd.DataFrame) -> pd.DataFrame:
    """Put a workbook's own floats back in place of their text, which is spelt with a dot."""
    numbers = float_cells.loc[chunk.index].iloc[:, : chunk.shape[1]].set_axis(chunk.columns, axis=1)
    typed = numbers.dropna(axis=1, how="all")
    mixed = {name: chunk[name].astype(object).mask(own.notna(), own) for name, own in typed.items()}
    return chunk.assign(**mixed)


def _rows(
    source: str, grids: Iterable[Grid], names: list[str], short_rows: bool
) -> Iterator[pd.DataFrame]:
    """Yield the table's rows in chunks. A line that holds only delimiters counts as a row.

    An empty line counts as a row only in a table of one column, and never at the file's end.
    """
    width = len(names)
    gaps: list[int] = []
    for grid, following in pairwise(chain(grids, [None])):
        assert grid is not None
        wrong = grid.used > width
        if not short_rows:
            wrong |= (grid.used > 0) & (grid.lengths < width)
        if wrong.any():
            amount = "more" if grid.used[wrong][0] > width else "fewer"
            raise InputError(
                f"{source}, row {grid.rows[wrong][0]}: it has {amount} cells than the table's "
                f"{width} columns. Mend it, or say how to read it with --delimiter or --skip-rows."
            )
        # `grid.lengths` counts a row's cells, and `grid.used` counts them up to the last filled
        # one. A bare row is a line with nothing on it, not even a delimiter.
        bare = (grid.used == 0) & (grid.lengths < min(2, width))
        kept = grid.rows <= (np.inf if following else grid.rows[~bare].max(initial=0))
        if width > 1:
            gaps += grid.rows[kept & bare].tolist()
            kept &= ~bare
        if kept.any():
            yield grid[kept].frame(names)
    if gaps:
        warn(f"{source}, {rows_named(gaps)}: a line with nothing on it is not read as a row.")
