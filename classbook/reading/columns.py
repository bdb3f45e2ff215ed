"""What a column holds: numbers, dates, durations, categories, text, or nothing to learn from."""

import re
from collections import Counter
from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from classbook.reading.frames import Table
from classbook.reading.messages import some, warn
from classbook.reading.numbers import BLANKS, is_blank, is_number, plain_numbers, to_numbers
from classbook.reading.options import DATE_ORDERS, Reading
from classbook.reading.times import to_dates, to_durations
from classbook.reading.values import cells_of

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
TEXT_NAME = re.compile(r"(?i)(text|message|body|document|sentence|review|comment|tweet)s?")
UNSPACED = "[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]"  # Thai to Burmese, Khmer, Japanese, Chinese
UNIT = re.compile(r"[-+]?[\d.,]+(?![eE]\d)\s*([^\d\s.,%$€£¥₹]{1,8}[23]?)")
MOST = 0.9  # of a column's cells decide what it holds
MANY_NUMBERS = 12  # with more different ones, a column measures something
SAMPLE_CELLS = 1000


def guess_kind(column: pd.Series, table: Table, options: Reading, alone: bool) -> str:
    """Return "number", "category", "text", "dates" or "duration"; or "ID" or "empty".

    A column that is `alone` beside the label is never taken for an ID.
    """
    name = str(column.name)
    if is_numeric_dtype(column) and not is_bool_dtype(column):
        return kind_of_numbers(name, column.dropna().to_numpy(float), table, alone)
    cells = cells_of(column, options)
    coded = isinstance(column.dtype, pd.CategoricalDtype)
    with suppress(ValueError):
        values = plain_numbers(cells, table.decimal).dropna().to_numpy()
        kind = kind_of_numbers(name, values, table, alone)
        return "category" if coded and kind == "number" else kind
    cells = cells[~is_blank(cells)]
    if cells.empty:
        return "empty"
    numeric = is_number(cells)  # with either decimal mark: `convert` reports the wrong one
    if _is_numeric(cells, numeric):
        values = to_numbers(cells, table.decimal).to_numpy()
        return "category" if coded else kind_of_numbers(name, values, table, alone)
    if measure := _kind_of_measure(cells):
        return measure
    if numeric.mean() > 0.5 and not ID_NAME.fullmatch(name):
        warn(
            f"Column {name!r} mixes numbers with words, such as {some(cells[~numeric].head(1))} "
            f"in row {(~numeric).idxmax()}, so it is read as categories."
        )
        return "category"
    return _kind_of_words(name, cells, alone)


def common_unit(cells: pd.Series) -> str:
    """Return the unit, such as kg, that follows the number in most of the cells, or else ""."""
    found = [UNIT.fullmatch(cell) for cell in cells.tolist() if cell.lower() not in BLANKS]
    units = Counter(match[1] for match in found if match)
    return next((unit for unit, count in units.items() if count >= MOST * len(found)), "")


def _is_numeric(cells: pd.Series, numeric: pd.Series) -> bool:
    """Tell measurements with stray words from categories such as 2, 4, "more", and from codes."""
    words = cells[~numeric]
    if len(words) <= max(1, len(cells) // 20):
        return len(words) < numeric.sum()
    few_words = words.nunique() <= 3 or numeric.mean() >= MOST
    return few_words and cells[numeric].nunique() > MANY_NUMBERS


def kind_of_numbers(name: str, values: np.ndarray, table: Table, alone: bool) -> str:
    """Whole numbers that hardly repeat are an ID if they are called one, or count the rows."""
    if (n := len(values)) == 0:
        return "empty"
    whole = np.isfinite(values).all() and not (values % 1).any()
    if alone or n < 3 or not whole or (distinct := len(pd.unique(values))) < MOST * n:
        return "number"
    gapless = distinct >= MOST * (np.ptp(values) + 1)
    from_the_start, leading = values.min() in (0, 1), name == table.names[0]
    counts_rows = gapless and ((from_the_start and n >= 8) or (leading and n >= 30))
    is_id = ID_NAME.fullmatch(name) or (counts_rows and not MEASURE_NAME.fullmatch(name))
    return "ID" if is_id else "number"


def _kind_of_measure(cells: pd.Series) -> str | None:
    sample = cells.iloc[:: 1 + len(cells) // SAMPLE_CELLS]
    if sample.str.contains("[0-9]").mean() < MOST:
        return None
    if any(to_dates(sample, order).notna().mean() >= MOST for order in DATE_ORDERS):
        return "dates"
    unit = common_unit(sample)
    varied = sample.nunique() > MANY_NUMBERS
    # One letter proves little: 2 m may be a length, and 3D a kind of film.
    doubtful = unit.lower() == "m" or (not varied and sample.str.fullmatch("(?i)[0-9]+[a-z]").all())
    if not doubtful and to_durations(sample).notna().mean() >= MOST:
        return "duration"
    return "number" if unit and varied else None


def _kind_of_words(name: str, cells: pd.Series, alone: bool) -> str:
    n, distinct = len(cells), cells.nunique()
    sample = cells.iloc[:: 1 + n // SAMPLE_CELLS]
    # In a script without spaces, about three characters make a word.
    length = 1 + sample.str.count(r"\s+").mean() + sample.str.count(UNSPACED).mean() / 3
    if TEXT_NAME.fullmatch(name) or (alone and length > 1):
        return "text"
    if ID_NAME.fullmatch(name) and distinct >= max(3, MOST * n) and length < 3 and not alone:
        return "ID"
    # The longer the cells, the less they must vary to be text.
    enough = {6: min(10, n / 2), 3: min(50, n / 2), 1.5: max(10, n / 2)}
    if any(length >= words and distinct > fewest for words, fewest in enough.items()):
        return "text"
    # Texts, unlike names, put the same few words together in many ways.
    pieces = set(re.findall(rf"{UNSPACED}|\w+", " ".join(sample.unique())))
    if length > 1.5 and sample.nunique() > max(10, len(pieces)):
        return "text"
    return "ID" if distinct >= max(10, 0.95 * n) and not alone else "category"
