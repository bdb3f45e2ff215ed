"""Columns that only tell rows apart. In a sorted file they would give the label away."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from classbook.reading.columns import Column
from classbook.reading.kinds.base import DECIDING_SHARE, Kind
from classbook.reading.kinds.numbers import stray_among_numbers
from classbook.reading.kinds.words import TEXT_NAME, Category, count_words
from classbook.reading.numbers import is_number, read_number

SUBJECT = (
    "account|case|client|customer|device|employee|household|member|order|participant|passenger|"
    "patient|person|record|respondent|sample|session|speaker|student|subj|subject|user|visit"
)
# This matches names such as "order_id", "Patient No.", "userID", "household" and "#".
ID_NAME = re.compile(
    rf"(?i:(.*[\W_])?(id|idx|uuid|guid|key|mrn|nr|no\.?)|id[\W_].*|index|#|unnamed\b.*"
    rf"|(row|{SUBJECT})[\W_]?(id|number|num|code|#)?)|.*[a-z]I[dD]"
)
MEASURE = (
    "age|amount|cost|count|day|depth|distance|dose|height|hour|income|length|minute|month|pay|"
    "price|rank|salary|score|size|speed|temp|temperature|value|week|weight|width|year"
)
MEASURE_NAME = re.compile(rf"(?i)(.*[\W_])?({MEASURE})s?([\W_].*)?")
# With fewer rows, numbers could be consecutive by chance.
MIN_ROWS_IF_FROM_0_OR_1 = 8
MIN_ROWS_IF_FIRST_COLUMN = 30
MIN_STEMS = 6  # Fewer are too few subjects to hold any out.


class Serial(Kind):
    """Whole numbers that hardly repeat, and are called an ID or count the rows."""

    name = "ID"
    gives = ""  # It gives no feature, so the column is left out.
    advice = "it looks like an ID. To keep it, pass --column '{}=text', =category or =number"

    @classmethod
    def fits(cls, column: Column) -> bool:
        if column.is_only_input or (column.plain_numbers is None and column.mean(is_number) < 1):
            return False
        if column.plain_numbers is None:
            values = np.array([read_number(c, column.decimal) for c in column.counts.elements()])
        else:
            values = column.plain_numbers[~np.isnan(column.plain_numbers)]
        if len(values) < 3 or not np.isfinite(values).all() or (values % 1).any():
            return False
        if len(pd.unique(values)) < DECIDING_SHARE * len(values):
            return False
        return bool(ID_NAME.fullmatch(column.name)) or _counts_the_rows(column, values)


def _counts_the_rows(column: Column, values: np.ndarray) -> bool:
    """Say whether values are nearly consecutive, and start at 0 or 1 or are the first column."""
    has_gaps = len(pd.unique(values)) < DECIDING_SHARE * (np.ptp(values) + 1)
    if has_gaps or MEASURE_NAME.fullmatch(column.name):
        return False
    if values.min() in (0, 1):
        return len(values) >= MIN_ROWS_IF_FROM_0_OR_1
    return column.name == column.chunk.columns[0] and len(values) >= MIN_ROWS_IF_FIRST_COLUMN


class Code(Serial):
    """Strings that hardly repeat, and are called an ID or differ only in their numbering.

    It inherits only the name and the advice, and that the column is left out.
    """

    @classmethod
    def fits(cls, column: Column) -> bool:
        n_cells = column.counts.total()
        n_distinct = len(column.counts)
        if column.is_only_input or TEXT_NAME.fullmatch(column.name):
            return False
        if n_distinct < max(3, DECIDING_SHARE * n_cells):
            return False
        if ID_NAME.fullmatch(column.name):
            return column.mean(count_words) < 3
        # With no name to go by, the cells must be single words that all but never repeat.
        if n_distinct < max(10, 0.95 * n_cells) or column.mean(count_words) > 1.5:
            return False
        if stray_among_numbers(column):
            return False
        share_alike = max(Counter(map(_words_without_numbers, column.sample)).values()) / len(
            column.sample
        )
        # The words of a URL, a path or an email address may matter, unless all cells share them.
        if column.mean(re.compile("[/@]").search) > 0.5:
            return share_alike == 1
        return share_alike >= DECIDING_SHARE or _last_numbers_rise(list(column.sample))

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> Kind:
        n_stems = len(set(map(_stem, column.counts)))
        return StemmedCode() if MIN_STEMS <= n_stems <= len(column.counts) / 2 else cls()


class StemmedCode(Category):
    """Codes such as S07_3, which number the rows of each subject. Only the stem, S07, is kept.

    Validation leaves that out too, unless the rows of one stem tend to share their label.
    """

    name = "ID with a stem"

    def parts(self) -> dict[str, str]:
        return {"stem": "category"}

    def part(self, values: Any, part: str) -> Any:
        return pd.array(list(map(_stem, values.tolist())), "str")


def _last_numbers_rise(cells: list[str]) -> bool:
    """Say whether the last number in each cell rises down the file, as in AX-7, BQ-8, CM-12."""
    numbers = [re.findall("[0-9]+", cell) for cell in cells]
    last_numbers = [float(own[-1]) if own else np.nan for own in numbers]
    return bool(np.mean(np.diff(last_numbers) > 0) >= DECIDING_SHARE)


def _stem(code: str) -> str:
    """Return what comes before a code's last number."""
    return re.sub(r"(?<![0-9])[0-9]+[^0-9]*$", "", code)


def _words_without_numbers(cell: str) -> tuple[str, ...]:
    """Return a cell's words of three letters or more, less its decimal and hexadecimal numbers."""
    return tuple(
        re.findall(r"[^\W_]{3,}", re.sub("[a-f]*+[0-9][0-9a-f]*", " ", cell[:200].lower()))
    )
