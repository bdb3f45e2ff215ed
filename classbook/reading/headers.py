"""Telling a table's titles and its header from its data, by a sample of its first rows."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain

import numpy as np

from classbook.errors import InputError
from classbook.reading.messages import rows_named, warn
from classbook.reading.numbers import is_blank, is_number
from classbook.reading.options import Hints

VOTING_COLUMNS = 300  # The last this many are enough to tell a header from data.
MAX_TITLE_LINES = 5  # A blank line within this many sets the rows above it apart.
LETTER = re.compile("(?i)[a-df-z]").search  # An e may be an exponent's.

Row = list[str]


def has_row_names(sample: list[Row]) -> bool:
    """Say whether the header is one cell short, as when R starts each row with the row's name."""
    top, *below = sample
    is_one_short = all(len(row) == len(top) + 1 for row in below)
    is_full = 2 * sum(bool(row[-1]) for row in below) > len(below)  # It is no trailing delimiter.
    are_names = len({row[0] for row in below}) == len(below) > 1
    return is_one_short and is_full and are_names and not any(map(is_number, top))


def _is_named(row: Row, known: Collection[str]) -> bool:
    """Say whether a row holds a known name. Names that are numbers must all be there, in order."""
    cells = [" ".join(c.split()).casefold() for c in row]
    names = [n.casefold() for n in known]
    shared = set(cells) & set(names)
    if len(cells) >= max(2, len(names) - 1) and cells == [n for n in names if n in shared]:
        return True
    return not all(map(is_number, shared))


def usual_titles(source: str, row_numbers: list[int], sample: list[Row], hints: Hints) -> int:
    """Count the rows that --skip-rows took off the training file, if this file has them too."""
    count = sum(number <= hints.skip_rows for number in row_numbers)
    if not 0 < count < len(sample):
        return 0
    if hints.headerless:
        skipped = rows_named(row_numbers[:count])
        warn(f"{source}, {skipped}: skipped, as in training. To read all, pass --skip-rows 0.")
    return count if hints.headerless or _is_named(sample[count], hints.names) else 0


def count_titles(row_numbers: list[int], sample: list[Row], hints: Hints) -> int:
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
    # pandas leaves the name of the first column blank, so a header of two columns may have one.
    lacks_first_name = not row[0] and n_filled == len(row) - 1
    is_narrow = (n_filled == 1 and not lacks_first_name) or 2 * n_filled < usual_width
    is_comment = row[0].startswith("#") and len(row) < usual_width
    has_words = not all(is_number(cell) or is_blank(cell) for cell in row)
    return has_words and (is_narrow or is_set_apart or is_comment)


def has_header(source: str, number: int, sample: list[Row], hints: Hints) -> bool:
    """Say whether the sample's first row names the columns. Raise an InputError if it is unclear.

    A known name settles it. Otherwise each column votes, by how its first cell compares with those
    below. `number` is the row's number in the file.
    """
    top, *below = sample
    if _is_named(top, hints.names) or (not hints.headerless and _has_default_names(top, below)):
        return True
    below = _without_repeats_of(top, below)
    votes = _votes([row[-VOTING_COLUMNS:] for row in (top, *below)])
    # The row is a header if more columns vote for a name than for data, or if one column votes
    # for a name and another for a new category.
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
