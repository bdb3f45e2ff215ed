"""Choosing which of a table's cells may decide its decimal mark."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, filterfalse, islice

from classbook.reading.answers import are_answer_lists, could_be_answer_lists
from classbook.reading.cells import Cells, Grid
from classbook.reading.delimited import ONE_COLUMN
from classbook.reading.headers import Row
from classbook.reading.numbers import choose_decimal, is_blank, is_number, usual_decimal
from classbook.reading.options import Hints

DECIMAL_CELLS = 10_000  # The decimal mark is sought in a sample of this many cells.
# An unexpected mark must show in this many numbers, to change what another column's 1,200 means.
MIN_WITNESSES = 3

NumberedCells = list[tuple[int, str]]  # A column's cells each come with their row's number.


def decimal_mark(source: str, cells: Cells, grid: Grid, sample: list[Row], hints: Hints) -> str:
    """Return the table's decimal mark, "." or ",", as the first cells of its data show it."""
    known = hints.decimal if cells.delimiter in (hints.delimiter, ONE_COLUMN) else None

    def mark_of(columns: Iterable[NumberedCells]) -> str:
        return choose_decimal(sorted(chain(*columns)), cells.delimiter, source, known)

    by_place = _columns_with_a_say(cells, grid, sample)
    columns = list(by_place.values())
    if cells.float_cells is not None:
        # A workbook's texts were typed or pasted, so each column must settle its own doubts.
        for column in columns:
            mark_of([column])
    # Cells such as 1,2 may be lists too, so they must not decide what another column's 2,455 means.
    unsure = _columns_where(could_be_answer_lists, sample)
    if cells.delimiter != ";" and any("," in c for j in unsure for _, c in by_place.get(j, ())):
        others = [column for place, column in by_place.items() if place not in unsure]
        if any(_speaks_for_a_dot(cell, cells.delimiter) for _, cell in chain(*others)):
            columns = others
    mark = mark_of(columns)
    if mark == (known or usual_decimal(cells.delimiter)):
        return mark
    at_stake = [column for column in columns if any(_reads_both_ways(c) for _, c in column)]
    if at_stake and _count_witnesses(columns, mark) < MIN_WITNESSES:
        return mark_of(at_stake)
    return mark


def mark_after_commas(values: Iterable[object]) -> str:
    """Return the decimal mark of the strings among these values, such as a DataFrame's cells.

    It is for a model that was trained on decimal commas, so a tie goes to the comma. If no string
    is a number with a dot or a comma, the mark is a dot.
    """
    texts = [value.strip() for value in values if isinstance(value, str)]
    marked = [text for text in texts if is_number(text) and ("." in text or "," in text)]
    return choose_decimal(enumerate(marked), "", "", known=",") if marked else "."


def _columns_with_a_say(cells: Cells, grid: Grid, sample: list[Row]) -> dict[int, NumberedCells]:
    """Return the first cells, by the place of their column.

    Two sorts of cell have no say: a number that a workbook stores as a number ("typed"), and a
    cell in a column of answer lists, such as 1,3,4.
    """
    listed = _columns_where(are_answer_lists, sample)
    is_typed = None if cells.float_cells is None else cells.float_cells.notna().to_numpy()
    placed = ((row, place, cell) for row, each in grid for place, cell in enumerate(each))
    by_place: dict[int, NumberedCells] = {}
    for row, place, cell in islice(placed, DECIMAL_CELLS + len(sample[0]) if sample else 0):
        if place not in listed and (is_typed is None or not is_typed[row - 1, place]):
            by_place.setdefault(place, []).append((row, cell))
    return by_place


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


def _reads_both_ways(cell: str) -> bool:
    return ("." in cell or "," in cell) and is_number(cell, ".") and is_number(cell, ",")


def _count_witnesses(columns: Sequence[NumberedCells], mark: str) -> int:
    """Count the cells that fit only this mark. A number among words, as in a note, is none."""
    other = "." if mark == "," else ","
    count = 0
    for column in columns:
        filled = [cell for _, cell in column if not is_blank(cell)]
        numbers = [cell for cell in filled if is_number(cell, mark)]
        if 2 * len(numbers) > len(filled):
            count += sum(not is_number(cell, other) for cell in numbers)
    return count
