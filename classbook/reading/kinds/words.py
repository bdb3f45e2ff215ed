"""Columns of words: text, whose words are learnt from, and categories, which are taken whole."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from classbook.reading.cells import as_text
from classbook.reading.columns import Column
from classbook.reading.kinds.base import DECIDING_SHARE, MANY_NUMBERS, Kind
from classbook.reading.kinds.numbers import near_miss
from classbook.reading.kinds.times import is_date
from classbook.reading.messages import format_list, warn
from classbook.reading.options import Reading

TEXT_NAME = re.compile(r"(?i)(text|message|body|document|sentence|review|comment|tweet)s?")
# These are Thai to Burmese, Khmer, Japanese and Chinese.
UNSPACED = "[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]"
TIMESTAMP = re.compile(r"(?=.{12,50}$)(?=.*\b\d{4}\b)(\S+ ){0,4}\S*\d:\d\d\S*( \S+){0,2}")
HEAD_CHARACTERS = 300  # So many are enough to show that a cell is long.


class Category(Kind):
    """Cells that are taken whole. Any column can be read so."""

    name = gives = "category"

    @classmethod
    def fits(cls, column: Column) -> bool:
        return True

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> Kind:
        if not column.chosen and (hint := _nearly(column)):
            warn(
                f"Column {column.name!r} {hint}, so it is read as {cls.name}. "
                f"If that is right, pass --column '{column.name}={cls.name}'."
            )
        return cls()

    def read(self, cell: str, options: Reading) -> str:
        # Spreadsheets and programming languages each spell these two their own way.
        cell = cell.lower() if cell.lower() in ("true", "false") else cell
        return "" if cell in options.missing else unicodedata.normalize("NFC", cell)


class Text(Category):
    """Cells whose words are learnt from."""

    name = gives = "text"

    @classmethod
    def fits(cls, column: Column) -> bool:
        words = 0 if column.plain is not None else column.mean(count_words)
        if not words or (words < 1.5 and near_miss(column)):
            return False
        if TEXT_NAME.fullmatch(column.name) or (column.alone and words > 1):
            return True
        # The longer the cells, the less they must vary to be text. A path's parts are its words.
        words += column.mean(
            lambda cell: len(re.findall("(?<=[^ /])/+[A-Za-z]", cell[:HEAD_CHARACTERS]))
        )
        sample = column.sample
        n = column.counts.total()
        n_distinct = len(column.counts)
        enough = {6: min(10, n / 2), 3: min(50, n / 2), 1.5: max(10, n / 2)}
        if any(words >= least and n_distinct > fewest for least, fewest in enough.items()):
            return True
        # Single words that vary so much are text, unless they are a numbering.
        if n_distinct > max(9, min(DECIDING_SHARE * n, max(50, n / 2))):
            stems = {re.sub("[0-9]", "", cell) for cell in sample}
            return len(stems) > (1 if n_distinct > DECIDING_SHARE * n else len(sample) / 4)
        # Texts, unlike names, put the same few words together in many ways.
        pieces = set(re.findall(rf"{UNSPACED}|\w+", " ".join(sample)))
        return words > 1.5 and len(sample) > max(10, len(pieces))

    def read(self, cell: str, options: Reading) -> str:
        return cell

    def parse(self, column: Column) -> Any:
        # This gives the same, without a copy in Python of every text.
        return as_text(column.raw).array


def _nearly(column: Column) -> str:
    """Say what keeps a column from being of a kind that would give more, if it nearly is."""
    if stray := near_miss(column):
        example = f"{format_list([stray])} in row {column.row_of(stray)}"
        return f"mixes numbers with words, such as {example}"
    is_varied = len(column.counts) > MANY_NUMBERS
    if is_varied and column.mean(re.compile(r"\[[ '\"]*-?[0-9.]+[^a-df-z]*\]").fullmatch) > 0.5:
        return "holds lists of numbers, of several lengths or cut short"
    if column.mean(lambda cell: TIMESTAMP.fullmatch(cell) or is_date(cell)) <= 0.5:
        return ""
    if stray := next((cell for cell in column.counts if not is_date(cell)), ""):
        return f"looks like dates, but {format_list([stray])} is in no known form"
    return ""


def count_words(cell: str) -> float:
    """Return the words at a cell's start. In a script without spaces, three characters make one."""
    return (
        len(cell[:HEAD_CHARACTERS].split()) + len(re.findall(UNSPACED, cell[:HEAD_CHARACTERS])) / 3
    )
