"""The third stage: finding the table among a file's cells, by its titles, header and width."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, filterfalse, islice, pairwise

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.reading.answers import are_answer_lists
from classbook.reading.cells import SAMPLE_ROWS, Cells, Grid
from classbook.reading.delimited import ONE_COLUMN
from classbook.reading.frames import Table, column_names
from classbook.reading.messages import rows_named, warn
from classbook.reading.numbers import choose_decimal, is_blank, is_number
from classbook.reading.options import Hints, Reading

DECIMAL_CELLS = 10_000  # that are searched for the decimal mark
VOTING_COLUMNS = 300
LETTER = re.compile("(?i)[a-df-z]").search  # e is an exponent's

Row = list[str]


def find_table(source: str, cells: Cells, options: Reading, hints: Hints) -> Table:
    skip = options.skip_rows or 0
    grids = (grid[grid.rows > skip] for grid in cells.grids if grid.rows[-1] > skip)
    if cells.documents:
        return Table(source, ["text"], (g.frame(["text"]) for g in grids), False, documents=True)
    first = next(grids, None)
    if first is None or not first.used.any():
        raise InputError(f"{source} is empty.")
    numbers, sample = map(list, zip(*first[first.used > 0][:SAMPLE_ROWS], strict=True))
    titles = 0
    if options.skip_rows is None:
        titles = _usual_titles(source, numbers, sample, hints) or _count_titles(
            numbers, sample, hints
        )
    top = numbers[titles]
    sample = sample[titles:]
    if options.header is not False and _has_row_names(sample):
        sample[0] = ["", *sample[0]]
    # Trailing delimiters leave empty columns, which do not count.
    width = min(len(sample[0]), first.used[first.rows >= top].max())
    sample = [(row + [""] * width)[:width] for row in sample]
    header = _has_header(source, top, sample, hints) if options.header is None else options.header
    names = column_names(source, sample[0] if header else [""] * width)
    if header or titles or not cells.delimiter:
        first = first[first.rows >= top + header]

    known = hints.decimal if cells.delimiter in (hints.delimiter, ONE_COLUMN) else None
    decimal = options.decimal or _decimal_mark(source, cells, first, sample[header:], known)
    rows = _rows(source, chain([first], grids), names, hints.short_rows)
    if cells.fractions is not None and decimal != ".":
        rows = (_with_typed_numbers(chunk, cells.fractions) for chunk in rows)
    skipped = {"title row": titles}
    return Table(source, names, rows, header, decimal, skipped, cells.delimiter, cells.sheet)


def _has_row_names(sample: list[Row]) -> bool:
    """R starts each row with its name, and gives those no heading."""
    top, *below = sample
    is_one_short = all(len(row) == len(top) + 1 for row in below)
    is_full = 2 * sum(bool(row[-1]) for row in below) > len(below)  # It is no trailing delimiter.
    are_names = len({row[0] for row in below}) == len(below) > 1
    return is_one_short and is_full and are_names and not any(map(is_number, top))


def _decimal_mark(
    source: str, cells: Cells, grid: Grid, sample: list[Row], known: str | None
) -> str:
    """Typed numbers and lists of answers do not show the mark."""
    filled = (filterfalse(is_blank, column) for column in zip(*sample, strict=True))
    listed = {place for place, column in enumerate(filled) if are_answer_lists(column)}
    is_typed = None if cells.fractions is None else cells.fractions.notna().to_numpy()
    placed = ((row, place, cell) for row, each in grid for place, cell in enumerate(each))
    by_column = defaultdict(list)
    texts = []
    for row, place, cell in islice(placed, DECIMAL_CELLS + len(sample[0]) if sample else 0):
        if place not in listed and (is_typed is None or not is_typed[row - 1, place]):
            texts.append((row, cell))
            by_column[place].append((row, cell))
    if is_typed is not None:
        # A workbook's texts were typed or pasted, so each column must settle its own doubts.
        for own in by_column.values():
            choose_decimal(own, cells.delimiter, source, known)
    return choose_decimal(texts, cells.delimiter, source, known)


def _with_typed_numbers(chunk: pd.DataFrame, fractions: pd.DataFrame) -> pd.DataFrame:
    numbers = fractions.loc[chunk.index].iloc[:, : chunk.shape[1]].set_axis(chunk.columns, axis=1)
    typed = numbers.dropna(axis=1, how="all")
    mixed = {name: chunk[name].astype(object).mask(own.notna(), own) for name, own in typed.items()}
    return chunk.assign(**mixed)


def _rows(
    source: str, grids: Iterable[Grid], names: list[str], short_rows: bool
) -> Iterator[pd.DataFrame]:
    """Yield the table's rows. A row of empty cells is one; a line with nothing on it is one only
    in a table of one column, and never at the file's end."""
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
        bare = (grid.used == 0) & (grid.lengths < min(2, width))
        kept = grid.rows <= (np.inf if following else grid.rows[~bare].max(initial=0))
        if width > 1:
            gaps = gaps + grid.rows[kept & bare].tolist()
            kept = kept & ~bare
        if kept.any():
            yield grid[kept].frame(names)
    if gaps:
        warn(f"{source}, {rows_named(gaps)}: a line with nothing on it is not read as a row.")


def _is_named(row: Row, known: Collection[str]) -> bool:
    """Say whether a row holds a known name. Names that are numbers must all be there, in order."""
    cells = [" ".join(c.split()).casefold() for c in row]
    names = [n.casefold() for n in known]
    shared = set(cells) & set(names)
    if len(cells) >= max(2, len(names) - 1) and cells == [n for n in names if n in shared]:
        return True
    return not all(map(is_number, shared))


def _usual_titles(source: str, numbers: list[int], sample: list[Row], hints: Hints) -> int:
    """Count the rows that --skip-rows took off the training file, if this file has them too."""
    count = sum(number <= hints.skip_rows for number in numbers)
    if not 0 < count < len(sample):
        return 0
    if hints.headerless:
        skipped = rows_named(numbers[:count])
        warn(f"{source}, {skipped}: skipped, as in training. To read all, pass --skip-rows 0.")
    return count if hints.headerless or _is_named(sample[count], hints.names) else 0


def _count_titles(numbers: list[int], sample: list[Row], hints: Hints) -> int:
    """Count the leading rows that hold words, and are clearly narrower than the table."""
    filled = [len(row) - row.count("") for row in sample]
    gaps = np.diff(numbers) > 1
    usual = np.percentile(filled, 75, method="higher")
    count = 0
    while count < len(sample) - 1 and filled[count] < usual:
        row = sample[count]
        narrow = filled[count] == 1 or 2 * filled[count] < usual
        apart = gaps[count:][:5].any() or (row[0].startswith("#") and len(row) < usual)
        wordless = all(is_number(cell) or is_blank(cell) for cell in row)
        if not (narrow or apart) or wordless or _is_named(row, hints.names):
            break
        count += 1
    # Titles stand above a header. Above a row of data, a thin row is data too.
    padded = count and len(sample[0]) == len(sample[count]) and not gaps[:count].any()
    data = padded and (hints.headerless or (filled[0] > 1 and any(map(is_number, sample[count]))))
    return 0 if data else count


def _has_header(source: str, number: int, sample: list[Row], hints: Hints) -> bool:
    top, *below = sample
    if _is_named(top, hints.names) or (not hints.headerless and _has_default_names(top, below)):
        return True
    others = [row for row in below if row != top]  # two joined files have their header twice
    if len(below) > len(others) >= 4 * (len(sample) - len(others)):
        below = below if any(any(map(str.__eq__, row, top)) for row in others) else others
    as_name, as_data, as_new_category = _votes([row[-VOTING_COLUMNS:] for row in (top, *below)])
    if as_name > as_data or (as_name and as_new_category):
        return True
    if not as_name and (hints.headerless or as_data > 2 * as_new_category):
        return False
    if not as_data:
        return True
    raise InputError(
        f"{source}, row {number}: this row may hold column names or data. "
        "Say which, with --header or --no-header."
    )


def _has_default_names(top: Row, below: list[Row]) -> bool:
    """Say whether the first row is pandas' 0, 1, 2..., beside a named label."""
    counting = [cell for cell in top if cell.isdigit()]
    if len(counting) < 2 or counting != [str(j) for j in range(len(counting))]:
        return False
    others = [j for j, cell in enumerate(top) if cell and not cell.isdigit()]
    return bool(others) and not any(row[j] == top[j] for row in below for j in others)


def _votes(rows: list[Row]) -> tuple[int, int, int]:
    """Count the columns whose first cell is a word above numbers, is like the cells below it, and
    is a word that a column of few values does not repeat."""
    numbers = set(filter(is_number, set(chain(*rows))))
    # A later row without numbers may be the header again.
    later = [row for row in rows[1:] if not numbers or not numbers.isdisjoint(row)]
    as_name = as_data = as_new_category = 0
    for j, first in enumerate(rows[0]):
        if is_blank(first):
            continue
        below = [row[j] for row in later if not is_blank(row[j])]
        # Above bare numbers, 5K is a name.
        numeric = first in numbers and (not LETTER(first) or any(map(LETTER, below or [first])))
        if sum(cell in numbers for cell in below) > len(below) / 2 or (not below and numeric):
            as_data = as_data + numeric
            as_name = as_name + (not numeric)
        elif first in below:
            as_data += 1
        elif len(set(below)) <= len(below) / 4:
            as_new_category += 1
    return as_name, as_data, as_new_category
