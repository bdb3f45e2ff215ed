"""Undoing oversampling: each search for synthetic rows in turn, and a refusal if some remain."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from classbook.classify.findings import Finding, FindingKind
from classbook.classify.recurring import RecurringRows
from classbook.classify.validation.clumping import clumped_classes
from classbook.classify.validation.coarse_repeats import surplus_repeats
from classbook.classify.validation.coded import (
    factorize_pairs,
    factorize_rows,
    first_rows,
    set_apart,
)
from classbook.classify.validation.copies import NearCopySearch
from classbook.classify.validation.distances import StandardDistances, varied_cells
from classbook.classify.validation.interpolation import interpolated_rows
from classbook.classify.validation.joining import MAX_COPIES, MAX_ROWS_PER_NAME, join_near_copies
from classbook.classify.validation.kinship import classes_without_kin
from classbook.classify.validation.off_grid import rows_off_the_grid
from classbook.classify.validation.originals import synthetic_rows
from classbook.classify.validation.oversampling import oversampled_classes
from classbook.classify.validation.remaining import Remaining
from classbook.classify.validation.subjects import could_name_subjects, subjects_of
from classbook.classify.validation.thinning import surplus_rows
from classbook.errors import InputError
from classbook.reading.batches import Examples
from classbook.reading.messages import format_list


def undo_oversampling(table: Remaining, balanced_classes: list[int]) -> list[int]:
    """Leave out the rows that each search finds to be made up, and return their classes.

    The surest search goes first, so that each later one sees fewer made rows.
    """
    with_added_rows = _leave_out_added_rows(table, balanced_classes)
    coarsely_repeated = _leave_out(table, surplus_repeats(table.columns, table.y, balanced_classes))
    interpolated = _leave_out_interpolated_rows(table, with_added_rows | coarsely_repeated)
    known = with_added_rows | coarsely_repeated | interpolated
    repeated, noisy = _leave_out_copies(table, known)

    # Added rows and exact copies are found for certain. The other searches can miss some rows,
    # so their classes are thinned until they are no more clumped than the rest.
    table.drop_rows(surplus_rows(table.columns, table.y, (interpolated | noisy) - with_added_rows))

    # Unless the file shows which rows were added, those that stay only stand for the originals. If
    # the file is one part of a split, they also stand for originals that went to the other part.
    oversampled = known | repeated
    table.unsure_classes = tuple(sorted(oversampled - with_added_rows))
    return sorted(oversampled)


def _leave_out(table: Remaining, rows: NDArray) -> set[int]:
    """Drop these rows, and return their classes."""
    classes = set(table.y[rows].tolist())
    table.drop_rows(rows)
    return classes


def _leave_out_added_rows(table: Remaining, balanced_classes: list[int]) -> set[int]:
    """Drop the rows that their place or their decimals give away, and return their classes."""
    groups = table.examples.groups
    # Large groups, such as sites, do not explain why a row is so like one other row.
    subjects = groups if groups is not None and _are_small(groups) else None
    rows = synthetic_rows(table.examples.rows, table.columns, table.y, balanced_classes, subjects)
    return _leave_out(table, rows)


def _leave_out_interpolated_rows(table: Remaining, known: set[int]) -> set[int]:
    """Drop the rows that lie between others, as SMOTE makes them, and return their classes.

    Earlier searches have shown that the `known` classes were oversampled.
    """
    classes: set[int] = set()
    # With fewer made rows among their neighbours, more of the rest show their lines.
    while (rows := _interpolated_in_any_way(table, known | classes)).size:
        classes |= _leave_out(table, rows)
    return classes


def _leave_out_copies(table: Remaining, known: set[int]) -> tuple[set[int], set[int]]:
    """Return the classes that were enlarged by copies, and those of them whose copies had noise.

    Earlier searches have shown that the `known` classes were oversampled.
    """
    join_near_copies(table)
    repeated = _classes_with_most_copies(table)
    if not repeated:
        return set(), set()
    _leave_out_equal_rows(table, repeated)
    # Near copies that are no commoner there than in other classes are real, as visits are.
    noisy = [k for k in _classes_with_most_copies(table) if k in repeated]
    # Real rows clump here and there too, as the houses of one estate do. Only a class in which most
    # cases have near copies is surely oversampled.
    if doubtful := [k for k in noisy if k not in known and _are_mostly_single(table, k)]:
        raise _cannot_be_undone(table, doubtful)
    if noisy:
        _leave_out_near_copies(table, noisy)
    return set(repeated), set(noisy)


def _interpolated_in_any_way(table: Remaining, known: set[int]) -> NDArray:
    """Return the rows that lie on a line, their copies, and the rows that are off the grid.

    Both searches see the same rows. Those that one of them finds are often the other's best proof.
    A class that is not yet `known` to be oversampled keeps its rows if they show no kinship.
    """
    on_lines = interpolated_rows(table.columns, table.y, first_rows(table.cases))
    with_copies = np.flatnonzero(np.isin(table.cases, table.cases[on_lines]))
    rows = np.union1d(with_copies, rows_off_the_grid(table.columns, table.y))
    suspects = set(table.y[rows].tolist())
    if suspects <= known:
        return rows
    cleared = set(classes_without_kin(table.columns, table.y, suspects)) - known
    return rows[~np.isin(table.y[rows], list(cleared))]


def _classes_with_most_copies(table: Remaining) -> list[int]:
    return oversampled_classes(table.examples.rows, table.columns, table.y, table.cases)


def _are_mostly_single(table: Remaining, k: int) -> bool:
    _, rows_per_case = np.unique(table.cases[table.y == k], return_counts=True)
    return bool(np.median(rows_per_case) == 1)


def _leave_out_equal_rows(table: Remaining, oversampled: list[int]) -> None:
    """Keep one of the equal rows of each case."""
    # In an oversampled class, even the repeats that chance could explain are likelier copies.
    cases = np.where(np.isin(table.y, oversampled), 0, table.cases)
    labelled_rows = factorize_pairs(factorize_rows(table.columns), table.y)
    table.keep_rows(first_rows(factorize_pairs(labelled_rows, cases)))


def _leave_out_near_copies(table: Remaining, oversampled: list[int]) -> None:
    """Keep one row of each case, in these classes alone."""
    is_oversampled = np.isin(table.y, oversampled)
    # These classes are known to have noisy copies, so a second search needs no test of that.
    if cells := varied_cells(table.columns):
        max_copies = np.where(is_oversampled, MAX_COPIES, 0)
        search = NearCopySearch(StandardDistances.of(cells), table.y, table.cases, max_copies)
        table.cases = search.joined()
    table.keep_rows(first_rows(set_apart(factorize_pairs(table.cases, table.y), ~is_oversampled)))


def refuse_crowded_classes(
    table: Remaining, balanced_classes: list[int], undone: list[int]
) -> None:
    """Refuse the table if a class looks oversampled, but its synthetic rows are not found."""
    rows = _one_row_of_each_subject(table)
    columns = [column.take(rows) for column in table.columns]
    if crowded := clumped_classes(columns, table.y[rows], balanced_classes, undone):
        raise _cannot_be_undone(table, crowded)


def _cannot_be_undone(table: Remaining, classes: list[int]) -> InputError:
    return InputError(
        f"The data seems to have been oversampled and then shuffled: the rows of "
        f"{format_list(table.classes[k] for k in classes)} lie in far tighter clumps than "
        "another class's. The real ones cannot be told from the others, so any score "
        "would be too good. Pass the table as it was before, with --metric balanced to "
        "favour a rare class. If each clump is one subject's, name their column with "
        "--group. If every row is a case of its own, pass --independent."
    )


def _one_row_of_each_subject(table: Remaining) -> NDArray:
    """Return the rows that repeat no earlier subject, as a subject's rows clump by nature."""
    names = [subjects_of(column) for column in filter(could_name_subjects, table.columns)]
    subjects = list(filter(_are_small, names))
    if table.examples.groups is not None:
        subjects.append(table.examples.groups)
    return reduce(np.intersect1d, map(first_rows, subjects), np.arange(len(table.y)))


def _are_small(groups: NDArray) -> bool:
    return len(groups) <= MAX_ROWS_PER_NAME * len(np.unique(groups))


def note_oversampling(table: Remaining, classes: list[int], whole: Examples) -> None:
    """Record the finding, the classes' true shares, and the rows of `whole` that were left out."""
    n_rows = len(whole.rows)
    is_left_out = ~np.isin(np.arange(n_rows), table.places)
    kinds = table.schema.undated or table.schema.kinds
    table.recurring = RecurringRows.learn(whole.rows, kinds, whole.labels, is_left_out)
    table.true_shares = [(table.classes[k], float(np.mean(table.y == k))) for k in classes]
    message = (
        f"The data was oversampled: {format_list(table.classes[k] for k in classes)} has many "
        f"rows that repeat others, or were made from them. Those {is_left_out.sum():,} of "
        f"{n_rows:,} rows were left out of the fit and its scores. "
    )
    if table.unsure_classes:
        message += "The true shares of the classes can only be estimated, so intervals are wider. "
    if table.recurring:
        message += "In case they recur by nature, a new row that repeats one gets its class. "
    message += "To take every row as it stands, pass --independent."
    table.findings.append(Finding(FindingKind.OVERSAMPLING, [], message))
