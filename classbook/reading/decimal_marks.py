"""Choosing which of a table's cells may decide its decimal mark."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import filterfalse, islice

from classbook.reading.answers import are_answer_lists, could_be_answer_lists
from classbook.reading.cells import Cells, Grid
from classbook.reading.delimited import ONE_COLUMN
from classbook.reading.headers import Row
from classbook.reading.numbers import choose_decimal, is_blank, is_number
from classbook.reading.options import Hints

DECIMAL_CELLS = 10_000  # The decimal mark is sought in a sample of this many cells.


def decimal_mark(source: str, cells: Cells, grid: Grid, sample: list[Row], hints: Hints) -> str:
    """Return the table's decimal mark, "." or ",", as the first cells of its data show it.

    Two sorts of cell have no say: a number that a workbook stores as a number ("typed"), and a
    cell in a column of answer lists, such as 1,3,4.
    """
    known = hints.decimal if cells.delimiter in (hints.delimiter, ONE_COLUMN) else None
    listed = _columns_where(are_answer_lists, sample)
    is_typed = None if cells.float_cells is None else cells.float_cells.notna().to_numpy()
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
    unsure = _columns_where(could_be_answer_lists, sample)
    if cells.delimiter != ";" and any("," in cell for j in unsure for _, cell in by_column[j]):
        others = sorted(each for j, own in by_column.items() if j not in unsure for each in own)
        if any(_speaks_for_a_dot(cell, cells.delimiter) for _, cell in others):
            texts = others
    return choose_decimal(texts, cells.delimiter, source, known)


def _columns_where(test: Callable[[Iterable[str]], bool], sample: list[Row]) -> set[int]:
    """Return the columns whose filled cells pass a test. Most fail at once, so none is copied."""
    columns = enumerate(zip(*sample, strict=True))
    return {place for place, column in columns if test(filterfalse(is_blank, column))}


def _speaks_for_a_dot(cell: str, delimiter: str) -> bool:
    """Say whether a cell suggests that the decimal mark is a dot, as 0.5 and 2,455 do.

    The dot in 1.137 may set off thousands, so that cell counts only in a comma-separated file.
    """
    if not is_number(cell, "."):
        return False
    return "," in cell or ("." in cell and (delimiter == "," or not is_number(cell, ",")))
