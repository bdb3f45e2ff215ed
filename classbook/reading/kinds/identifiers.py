"""Columns that only tell rows apart. In a sorted file they would give the label away."""

import re

import numpy as np
import pandas as pd

from classbook.reading.columns import Column
from classbook.reading.kinds.base import MOST, LeftOut
from classbook.reading.kinds.numbers import holds_numbers, near_miss
from classbook.reading.kinds.words import TEXT_NAME, words_per_cell
from classbook.reading.numbers import apply_frames

SUBJECT = (
    "account|case|client|customer|device|employee|household|member|order|participant|passenger|"
    "patient|person|record|respondent|sample|session|speaker|student|subject|user|visit"
)
ID_NAME = re.compile(
    rf"(?i:(.*[\W_])?(id|idx|uuid|guid|key|nr|no\.?)|id[\W_].*|index|#|unnamed\b.*"
    rf"|(row|{SUBJECT})[\W_]?(id|number|num|code|#)?)|.*[a-z]I[dD]"
)
MEASURE = (
    "age|amount|cost|count|day|depth|distance|dose|height|hour|income|length|minute|month|pay|"
    "price|rank|salary|score|size|speed|temp|temperature|value|week|weight|width|year"
)
MEASURE_NAME = re.compile(rf"(?i)(.*[\W_])?({MEASURE})s?([\W_].*)?")


class Identifier(LeftOut):
    name = "ID"
    advice = "it looks like an ID. To keep it, pass --column '{}=number', =category or =text"


class Serial(Identifier):
    """Whole numbers that hardly repeat, and are called an ID or count the rows."""

    @classmethod
    def fits(cls, column: Column) -> bool:
        values = column.plain
        if column.alone or (values is None and not holds_numbers(column)):
            return False
        values = (
            apply_frames(*column.split).to_numpy() if values is None else values[values == values]
        )
        n = len(values)
        if n < 3 or not np.isfinite(values).all() or (values % 1).any():
            return False
        if (distinct := len(pd.unique(values))) < MOST * n:
            return False
        gapless = distinct >= MOST * (np.ptp(values) + 1)
        from_the_start, leading = values.min() in (0, 1), column.name == column.chunk.columns[0]
        counts_rows = gapless and ((from_the_start and n >= 8) or (leading and n >= 30))
        measures = MEASURE_NAME.fullmatch(column.name)
        return bool(ID_NAME.fullmatch(column.name) or (counts_rows and not measures))


class Code(Identifier):
    """Strings that hardly repeat, and are called an ID or differ only in their numbering."""

    @classmethod
    def fits(cls, column: Column) -> bool:
        n, sample = len(column.filled), column.sample
        if column.alone or column.distinct < max(3, MOST * n) or TEXT_NAME.fullmatch(column.name):
            return False
        if ID_NAME.fullmatch(column.name):
            return words_per_cell(sample) < 3
        if column.distinct < max(10, 0.95 * n) or words_per_cell(sample) > 1.5:
            return False
        # What is left of a cell without its digits, hexadecimal ones too, and any short prefix.
        wordings = sample.str.lower().str.replace("[0-9a-f]*[0-9][0-9a-f]*", " ", regex=True)
        wordings = wordings.str.findall(r"[^\W_]{3,}").str.join(" ")
        alike = wordings.value_counts(normalize=True).iloc[0]
        if sample.str.contains("[/@]").mean() > 0.5:  # an address, whose rarer words may matter
            return alike == 1
        numbers = sample.str.extract(r"([0-9]+)[^0-9]*$")[0].astype(float)
        return (alike >= MOST or (numbers.diff() > 0).mean() >= MOST) and near_miss(column).empty
