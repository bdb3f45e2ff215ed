"""Which near copies are joined into one case, and which are left to the test of their subject.

`copies.py` has the search itself.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from classbook.classify.findings import FindingKind
from classbook.classify.validation.agreement import Labels
from classbook.classify.validation.coded import (
    factorize_pairs,
    first_rows,
    most_varied,
)
from classbook.classify.validation.copies import (
    NearCopySearch,
    as_matrix,
    in_narrow_classes,
)
from classbook.classify.validation.distances import (
    CellDistances,
    StandardDistances,
    TextDistances,
    varied_cells,
)
from classbook.classify.validation.holding_out import does_worse_held_out
from classbook.classify.validation.oversampling import copies_differ_by_class
from classbook.classify.validation.remaining import Remaining
from classbook.classify.validation.subjects import (
    ENOUGH_SUBJECTS,
    agreement_within,
    could_name_subjects,
    likely_subjects,
)
from classbook.classify.validation.units import Unit
from classbook.reading.kinds.base import DECIDING_SHARE
from classbook.search.folds import MIN_ROWS_OF_COMMON_INPUT, log_chance
from classbook.search.plan import Plan

MAX_COPIES = 63  # Nobody oversamples by more copies of one row.
MAX_STOCK_WORDS = 9  # A longer text is a stock phrase only if a few such make up the data.
# A column counts as the cases' ID only if it has at least this many distinct values per case.
MIN_NAMED_SHARE = 2 / 3
MIN_PIECES_KAPPA = 0.5  # The pieces of one subject share its label at least this far beyond chance.
# Near copies are left to a subject's test only if its subjects have at most this many cases each,
# on average.
MAX_ROWS_PER_NAME = 10
MAX_TEXTS = 3  # This many columns of text are searched for near copies.


def join_near_copies(table: Remaining) -> None:
    """Join near copies into `table.cases`, searching by the cells and then by each text.

    The cells, dates aside, are searched twice: for rows that differ in a few cells, and for
    rows with a little noise in all of them. Alike texts make a case only in a table with one
    text and no such cells. Elsewhere they go into `text_units`, to be tested as subjects.
    """
    exact = table.cases
    texts = [column for column in table.columns if column.kind == "text"]
    if cells := varied_cells(table.columns):
        is_distinctive = log_chance(as_matrix(cells)) < -np.log(len(table.y))
        is_distinctive &= ~in_narrow_classes(cells, table.y)
        # A row that chance would repeat has no near copies.
        max_copies = np.where(is_distinctive, MAX_COPIES, 0)
        near = NearCopySearch(CellDistances(cells), table.y, exact, max_copies).cases()
        _join_unless(table, _are_parts_of_subjects, near)
        noisy = StandardDistances.of(cells)
        near = NearCopySearch(noisy, table.y, table.cases, max_copies, is_loose=True).cases()
        _join_unless(table, _lie_within_subjects, near)
    for column in most_varied(texts, MAX_TEXTS):
        words = TextDistances(table.examples.rows[column.name].tolist())
        # A stock phrase, such as "Where is my order?", recurs in new data too, and is no copy.
        # So a short text and its copies must be fewer than MIN_ROWS_OF_COMMON_INPUT. A long one
        # may have more, if enough cases would be left to make folds of.
        most_if_short = MIN_ROWS_OF_COMMON_INPUT - 2
        most_if_long = np.clip(exact.max() // ENOUGH_SUBJECTS, most_if_short, MAX_COPIES)
        max_copies = np.where(words.n_words > MAX_STOCK_WORDS, most_if_long, most_if_short)
        max_copies[~column.is_filled] = 0
        near = NearCopySearch(words, table.y, table.cases, max_copies).cases()
        if not cells and len(texts) == 1:
            table.cases = near
        elif _joins_some(near, table.cases):
            # The rows are no copies, but may be one subject's.
            table.text_units.append(Unit(FindingKind.SUBJECT, [column.name], near))
    table.has_near_copies = _joins_some(table.cases, exact)


def _join_unless(
    table: Remaining, belong_to_subjects: Callable[[Remaining, NDArray], bool], near: NDArray
) -> None:
    """Take the near copies for cases, unless they are better left to their subjects.

    Those of one class alone are taken, as oversampling copies a row's ID too. Only the user can
    tell them from one class's visits, by naming the groups.
    """
    groups = table.examples.groups
    if not _joins_some(near, table.cases):
        return
    if groups is not None:
        if _keeps_whole(groups, near):
            return
        near = _across_groups(near, table.cases, groups)
    firsts = first_rows(table.cases)
    if copies_differ_by_class(near[firsts], table.y[firsts]) or not belong_to_subjects(table, near):
        table.cases = near


def _across_groups(near: NDArray, cases: NDArray, groups: NDArray) -> NDArray:
    """Return the near copies, less those that lie within one group and so are its visits."""
    n_groups = np.bincount(near[first_rows(factorize_pairs(near, groups))])
    return factorize_pairs(near, np.where(n_groups[near] > 1, 0, cases + 1))


def _are_parts_of_subjects(table: Remaining, cases: NDArray) -> bool:
    """Say whether these near copies should be left to the test of subjects, and not joined.

    That is so if an ID column groups the rows much as these cases do, or if the cases lie
    within small subjects that leak. If only some of each patient's visits were joined, the
    rest would leak too little to show.
    """
    n_cases = cases.max() + 1
    for column in filter(could_name_subjects, table.columns):
        is_as_fine = len(column.values) >= MIN_NAMED_SHARE * n_cases
        if is_as_fine and _keeps_whole(column.codes, cases):
            return True
    plan = Plan(groups=table.examples.groups, times=table.examples.times, copies=table.cases)
    # Each case counts once here, or true copies would make any column look like a subject.
    labels = Labels(table.y, first_rows(cases))
    return any(
        n_cases / MAX_ROWS_PER_NAME <= subject.n_values < MIN_NAMED_SHARE * n_cases
        and _keeps_whole(subject.codes, cases)
        and agreement_within(subject, labels).kappa >= MIN_PIECES_KAPPA
        and does_worse_held_out(table.columns, table.y, plan, subject)
        for subject in likely_subjects(table.columns, labels)
    )


def _lie_within_subjects(table: Remaining, cases: NDArray) -> bool:
    """Say whether a likely subject holds these cases whole. Its own test then covers them."""
    subjects = likely_subjects(table.columns, Labels(table.y, np.arange(len(table.y))))
    return any(_keeps_whole(subject.codes, cases) for subject in subjects)


def _joins_some(cases: NDArray, earlier_cases: NDArray) -> bool:
    """Say whether there are fewer cases than before."""
    return bool(cases.max() < earlier_cases.max())


def _keeps_whole(groups: NDArray, cases: NDArray) -> bool:
    """Say whether these groups divide hardly any of the cases."""
    n_pieces = factorize_pairs(cases, groups).max() + 1
    return bool(DECIDING_SHARE * n_pieces <= cases.max() + 1)
