"""The third stage: finding the table among a file's cells, by its titles, header and width."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, filterfalse, islice, pairwise

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.reading.answers import are_answer_lists, could_be_answer_lists
from classbook.reading.cells import SAMPLE_ROWS, Cells, Grid
from classbook.reading.delimited import ONE_COLUMN
from classbook.reading.frames import Table, column_names
from classbook.reading.messages import rows_named, warn
from classbook.reading.numbers import choose_decimal, is_blank, is_number
from classbook.reading.options import Hints, Reading

DECIMAL_CELLS = 10_000  # The decimal mark is sought in a sample of this many cells.
VOTING_COLUMNS = 300  # The last this many are enough to tell a header from data.
MAX_TITLE_LINES = 5  # A blank line within this many sets the rows above it apart.
LETTER = re.compile("(?i)[a-df-z]").search  # An e may be an exponent's.

Row = list[str]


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
    header = _has_header(source, top, sample, hints) if options.header is None else options.header
    names = column_names(source, sample[0] if header else [""] * len(sample[0]))
    if header or n_titles or not cells.delimiter:
        first = first[first.rows >= top + header]

    decimal = options.decimal or _decimal_mark(source, cells, first, sample[header:], hints)
    rows = _rows(source, chain([first], grids), names, hints.short_rows)
    if cells.fractions is not None and decimal != ".":
        rows = (_with_typed_numbers(chunk, cells.fractions) for chunk in rows)
    skipped = {"title row": n_titles}
    return Table(source, names, rows, header, decimal, skipped, cells.delimiter, cells.sheet)


def _below_the_titles(
    source: str, grid: Grid, options: Reading, hints: Hints
) -> tuple[int, int, list[Row]]:
    """Return the number of titles, the number of the row after them, and some rows from there."""
    row_numbers, sample = map(list, zip(*grid[grid.used > 0][:SAMPLE_ROWS], strict=True))
    n_titles = 0
    if options.skip_rows is None:
        n_titles = _usual_titles(source, row_numbers, sample, hints)
        n_titles = n_titles or _count_titles(row_numbers, sample, hints)
    top = row_numbers[n_titles]
    sample = sample[n_titles:]
    if options.header is not False and _has_row_names(sample):
        sample[0] = ["", *sample[0]]
    # Trailing delimiters leave empty columns, which do not count.
    width = min(len(sample[0]), grid.used[grid.rows >= top].max())
    if hints.headerless:  # The last of the model's own columns may be blank in every row.
        width = max(width, min(len(sample[0]), len(hints.inputs)))
    return n_titles, top, [(row + [""] * width)[:width] for row in sample]


def _has_row_names(sample: list[Row]) -> bool:
    """Say whether the header is one cell short, as when R starts each row with the row's name."""
    top, *below = sample
    is_one_short = all(len(row) == len(top) + 1 for row in below)
    is_full = 2 * sum(bool(row[-1]) for row in below) > len(below)  # It is no trailing delimiter.
    are_names = len({row[0] for row in below}) == len(below) > 1
    return is_one_short and is_full and are_names and not any(map(is_number, top))


def _decimal_mark(source: str, cells: Cells, grid: Grid, sample: list[Row], hints: Hints) -> str:
    """Return the table's decimal mark, "." or ",", as the first cells of its data show it.

    Two sorts of cell have no say: a number that a workbook stores as a number ("typed"), and a
    cell in a column of answer lists, such as 1,3,4.
    """
    known = hints.decimal if cells.delimiter in (hints.delimiter, ONE_COLUMN) else None
    filled = [list(filterfalse(is_blank, column)) for column in zip(*sample, strict=True)]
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
    # Cells such as 1,2 may be lists too, so they must not decide what another column's 2,455 means.
    unsure = {place for place, column in enumerate(filled) if could_be_answer_lists(column)}
    if cells.delimiter != ";" and any("," in cell for j in unsure for _, cell in by_column[j]):
        others = sorted(each for j, own in by_column.items() if j not in unsure for each in own)
        if any(_speaks_for_a_dot(cell, cells.delimiter) for _, cell in others):
            texts = others
    return choose_decimal(texts, cells.delimiter, source, known)


def _speaks_for_a_dot(cell: str, delimiter: str) -> bool:
    """Say whether a cell suggests that the decimal mark is a dot, as 0.5 and 2,455 do.

    The dot in 1.137 may set off thousands, so that cell counts only in a comma-separated file.
    """
    if not is_number(cell, "."):
        return False
    return "," in cell or ("." in cell and (delimiter == "," or not is_number(cell, ",")))


def _with_typed_numbers(chunk: pd.DataFrame, fractions: pd.DataFrame) -> pd.DataFrame:
    """Put a workbook's own floats back in place of their text, which is spelt with a dot."""
    numbers = fractions.loc[chunk.index].iloc[:, : chunk.shape[1]].set_axis(chunk.columns, axis=1)
    typed = numbers.dropna(axis=1, how="all")
    mixed = {name: chunk[name].astype(object).mask(own.notna(), own) for name, own in typed.items()}
    return chunk.assign(**mixed)


def _rows(
    source: str, grids: Iterable[Grid], names: list[str], short_rows: bool
) -> Iterator[pd.DataFrame]:
    """Yield the table's rows. A row of empty cells is one.

    A line with nothing on it is one only in a table of one column, and never at the file's end.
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


def _is_named(row: Row, known: Collection[str]) -> bool:
    """Say whether a row holds a known name. Names that are numbers must all be there, in order."""
    cells = [" ".join(c.split()).casefold() for c in row]
    names = [n.casefold() for n in known]
    shared = set(cells) & set(names)
    if len(cells) >= max(2, len(names) - 1) and cells == [n for n in names if n in shared]:
        return True
    return not all(map(is_number, shared))


def _usual_titles(source: str, row_numbers: list[int], sample: list[Row], hints: Hints) -> int:
    """Count the rows that --skip-rows took off the training file, if this file has them too."""
    count = sum(number <= hints.skip_rows for number in row_numbers)
    if not 0 < count < len(sample):
        return 0
    if hints.headerless:
        skipped = rows_named(row_numbers[:count])
        warn(f"{source}, {skipped}: skipped, as in training. To read all, pass --skip-rows 0.")
    return count if hints.headerless or _is_named(sample[count], hints.names) else 0


def _count_titles(row_numbers: list[int], sample: list[Row], hints: Hints) -> int:
    """Count the leading rows that hold words, and are clearly narrower than the table."""
    n_filled = [len(row) - row.count("") for row in sample]
    steps = np.diff(row_numbers)
    spacing = min(steps[1:], default=1)  # In a double-spaced file, one blank line is no gap.
    has_gap_below = steps > spacing
    usual = int(np.percentile(n_filled, 75, method="higher"))
    count = 0
    while count < len(sample) - 1:
        is_set_apart = bool(has_gap_below[count:][:MAX_TITLE_LINES].any())
        if not _is_title(sample[count], usual, is_set_apart, hints):
            break
        count += 1
    # A padded row has as many cells as the table, though most are empty, and no gap below it.
    is_padded = len(sample[0]) == len(sample[count]) and not has_gap_below[:count].any()
    # Titles stand above a header. Above a row of data, a thin row is data too.
    is_above_data = hints.headerless or (n_filled[0] > 1 and any(map(is_number, sample[count])))
    return 0 if is_padded and is_above_data else count


def _is_title(row: Row, usual_width: int, is_set_apart: bool, hints: Hints) -> bool:
    n_filled = len(row) - row.count("")
    if n_filled >= usual_width or _is_named(row, hints.names):
        return False
    is_narrow = n_filled == 1 or 2 * n_filled < usual_width
    is_comment = row[0].startswith("#") and len(row) < usual_width
    has_words = not all(is_number(cell) or is_blank(cell) for cell in row)
    return has_words and (is_narrow or is_set_apart or is_comment)


def _has_header(source: str, number: int, sample: list[Row], hints: Hints) -> bool:
    """Say whether the sample's first row names the columns. Raise an InputError if it is unclear.

    A known name settles it. Otherwise each column votes, by how its first cell compares with those
    below. `number` is the row's number in the file.
    """
    top, *below = sample
    if _is_named(top, hints.names) or (not hints.headerless and _has_default_names(top, below)):
        return True
    below = _without_repeats_of(top, below)
    votes = _votes([row[-VOTING_COLUMNS:] for row in (top, *below)])
    # A word above numbers is a name, unless more columns say data and none has a new category.
    if votes.as_name > votes.as_data or (votes.as_name and votes.as_new_category):
        return True
    # A rare category may well come first, so such words alone cannot outvote many cells of data.
    if not votes.as_name and (hints.headerless or votes.as_data > 2 * votes.as_new_category):
        return False
    if not votes.as_data:  # Nothing speaks against a header, and most files have one.
        return True
    raise InputError(
        f"{source}, row {number}: this row may hold column names or data. "
        "Say which, with --header or --no-header."
    )


def _without_repeats_of(top: Row, below: list[Row]) -> list[Row]:
    """Return the rows below, less the copies of the top row if those look like a repeated header.

    They do if they are few and no other row shares a cell with them, as in files that were joined.
    """
    others = [row for row in below if row != top]
    is_seldom_repeated = len(others) >= 4 * (1 + len(below) - len(others))
    has_its_words = any(any(map(str.__eq__, row, top)) for row in others)
    return others if is_seldom_repeated and not has_its_words else below


def _has_default_names(top: Row, below: list[Row]) -> bool:
    """Say whether the first row is pandas' 0, 1, 2..., beside a named label."""
    counting = [cell for cell in top if cell.isdigit()]
    if len(counting) < 2 or counting != [str(j) for j in range(len(counting))]:
        return False
    others = [j for j, cell in enumerate(top) if cell and not cell.isdigit()]
    return bool(others) and not any(row[j] == top[j] for row in below for j in others)


@dataclass
class _Votes:
    """The number of columns in which the first cell is of each sort."""

    as_name: int = 0  # It is a word above numbers.
    as_data: int = 0  # It is like the cells below it.
    as_new_category: int = 0  # It is a word that a column of few values never repeats.


def _votes(rows: list[Row]) -> _Votes:
    numbers = set(filter(is_number, set(chain(*rows))))
    # A later row without numbers may be the header again.
    later = [row for row in rows[1:] if not numbers or not numbers.isdisjoint(row)]
    votes = _Votes()
    for j, first in enumerate(rows[0]):
        if is_blank(first):
            continue
        below = [row[j] for row in later if not is_blank(row[j])]
        # Above bare numbers, 5K is a name.
        numeric = first in numbers and (not LETTER(first) or any(map(LETTER, below or [first])))
        if sum(cell in numbers for cell in below) > len(below) / 2 or (not below and numeric):
            votes.as_data += numeric
            votes.as_name += not numeric
        elif first in below:
            # A tick box is exported as its column's name or a blank, which shows nothing.
            is_tick_box = set(below) == {first} and len(below) < len(later)
            votes.as_data += not is_tick_box
        elif len(set(below)) <= len(below) / 4:
            votes.as_new_category += 1
    return votes
