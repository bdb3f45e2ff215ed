"""Columns of words: text, whose words are learnt from, and categories, which are taken whole."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from classbook.reading.cells import as_text
from classbook.reading.columns import Column
from classbook.reading.kinds.base import DECIDING_SHARE, MANY_NUMBERS, Kind
from classbook.reading.kinds.numbers import stray_among_numbers
from classbook.reading.kinds.times import is_date
from classbook.reading.messages import format_list, warn
from classbook.reading.options import Reading

TEXT_NAME = re.compile(r"(?i)(text|message|body|document|sentence|review|comment|tweet)s?")
# These scripts have no spaces between words: Thai, Lao, Tibetan, Burmese, Khmer, Japanese, Chinese.
UNSPACED = "[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]"
NUMBER_LIST = re.compile(r"\[[ '\"]*-?[0-9.]+[^a-df-z]*\]")  # For example, [0.1, 0.2, ...].
MIN_PHRASE_WORDS = 1.5  # With fewer words to a cell on average, the cells are single words.
# This matches a few words that hold a year and a time of day, in any form.
TIMESTAMP = re.compile(r"(?=.{12,50}$)(?=.*\b\d{4}\b)(\S+ ){0,4}\S*\d:\d\d\S*( \S+){0,2}")
HEAD_CHARACTERS = 300  # A cell's first characters are enough to show that it is long.


class Category(Kind):
    """Cells that are taken whole. Any column can be read so."""

    name = gives = "category"

    @classmethod
    def fits(cls, column: Column) -> bool:
        return True

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> Kind:
        if not column.chosen and (hint := _near_miss_reason(column)):
            warn(
                f"Column {column.name!r} {hint}, so it is read as {cls.name}. "
                f"If that is right, pass --column '{column.name}={cls.name}'."
            )
        return cls()

    def read(self, cell: str, options: Reading) -> str:
        # Spreadsheets and programming languages each spell true and false their own way.
        cell = cell.lower() if cell.lower() in ("true", "false") else cell
        return "" if cell in options.missing else unicodedata.normalize("NFC", cell)


class Text(Category):
    """Cells whose words are learnt from."""

    name = gives = "text"

    @classmethod
    def fits(cls, column: Column) -> bool:
        words = 0 if column.plain_numbers is not None else column.mean(count_words)
        if not words or (words < MIN_PHRASE_WORDS and stray_among_numbers(column)):
            return False
        if TEXT_NAME.fullmatch(column.name) or (column.is_only_input and words > 1):
            return True
        words += column.mean(_count_path_parts)
        if _is_long_and_varied(column, words):
            return True
        if _hardly_repeats(column):
            return not _is_a_numbering(column)
        return words > MIN_PHRASE_WORDS and _recombines_words(column)

    def read(self, cell: str, options: Reading) -> str:
        return cell

    def parse(self, column: Column) -> Any:
        # This gives what `Kind.parse` would, without a copy in Python of every text.
        return as_text(column.raw).array


def _count_path_parts(cell: str) -> int:
    """The parts of a path or an address count as its words."""
    return len(re.findall("(?<=[^ /])/+[A-Za-z]", cell[:HEAD_CHARACTERS]))


def _is_long_and_varied(column: Column, mean_words: float) -> bool:
    """The longer the cells, the fewer different ones it takes to make them text."""
    n_distinct = len(column.counts)
    mostly_differ = n_distinct > column.counts.total() / 2
    if mean_words >= 6:  # These are sentences, such as reviews.
        return n_distinct > 10 or mostly_differ
    if mean_words >= 3:  # These may be titles, or a few long answers to choose from.
        return n_distinct > 50 or mostly_differ
    return mean_words >= MIN_PHRASE_WORDS and n_distinct > 10 and mostly_differ


def _hardly_repeats(column: Column) -> bool:
    """Say whether ten cells or more differ, and those are many for the column's length.

    Many is nearly all the cells of a short column, 50 of a longer one, and half of a long one.
    """
    n_cells = column.counts.total()
    enough = min(DECIDING_SHARE * n_cells, max(50, n_cells / 2))
    return len(column.counts) > max(9, enough)


def _is_a_numbering(column: Column) -> bool:
    """Say whether the cells differ mostly in their digits, as shop1 and shop2 do."""
    n_patterns = len({re.sub("[0-9]", "", cell) for cell in column.sample})
    are_all_different = len(column.counts) > DECIDING_SHARE * column.counts.total()
    # If nearly all the cells differ, removing their digits must leave a single pattern. Otherwise
    # it must leave at most a quarter as many patterns as there are distinct cells.
    return n_patterns <= (1 if are_all_different else len(column.sample) / 4)


def _recombines_words(column: Column) -> bool:
    """Texts, unlike names, put the same few words together in many ways."""
    vocabulary = set(re.findall(rf"{UNSPACED}|\w+", " ".join(column.sample)))
    n_distinct = len(column.sample)
    return n_distinct > max(10, len(vocabulary))


def _near_miss_reason(column: Column) -> str:
    """Say why a column just missed being read as numbers, vectors or dates, if it did."""
    if stray := stray_among_numbers(column):
        example = f"{format_list([stray])} in row {column.row_of(stray)}"
        return f"mixes numbers with words, such as {example}"
    is_varied = len(column.counts) > MANY_NUMBERS
    if is_varied and column.mean(NUMBER_LIST.fullmatch) > 0.5:
        return "holds lists of numbers, of several lengths or cut short"
    if column.mean(lambda cell: TIMESTAMP.fullmatch(cell) or is_date(cell)) <= 0.5:
        return ""
    if stray := next((cell for cell in column.counts if not is_date(cell)), ""):
        return f"looks like dates, but {format_list([stray])} is in no known form"
    return ""


def count_words(cell: str) -> float:
    """Count the words at a cell's start. In a script without spaces, three characters make one."""
    return (
        len(cell[:HEAD_CHARACTERS].split()) + len(re.findall(UNSPACED, cell[:HEAD_CHARACTERS])) / 3
    )
