"""Columns of words: text, whose words are learnt from, and categories, which are taken whole."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from classbook.reading.cells import as_text, spell
from classbook.reading.columns import Column
from classbook.reading.kinds.base import MOST, Kind
from classbook.reading.kinds.numbers import near_miss, vector_lengths
from classbook.reading.messages import some, warn
from classbook.reading.options import Reading

TEXT_NAME = re.compile(r"(?i)(text|message|body|document|sentence|review|comment|tweet)s?")
UNSPACED = "[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]"  # Thai to Burmese, Khmer, Japanese, Chinese


class Words(Kind):
    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> Kind:
        if not column.chosen and len(strays := near_miss(column)):
            warn(
                f"Column {column.name!r} mixes numbers with words, such as {some(strays.head(1))} "
                f"in row {strays.index[0]}, so it is not read as numbers."
            )
        elif not column.chosen and (sizes := vector_lengths(column))[0] < sizes.total() / 2:
            warn(
                f"Column {column.name!r} holds lists of numbers that differ in length, so it is "
                "not read as numbers."
            )
        return cls()


class Text(Words):
    name = gives = "text"

    @classmethod
    def fits(cls, column: Column) -> bool:
        if column.plain is not None:
            return False
        sample, n, distinct = column.sample, len(column.filled), column.distinct
        if words_per_cell(sample) < 1.5 and len(near_miss(column)):
            return False
        if TEXT_NAME.fullmatch(column.name) or (column.alone and words_per_cell(sample) > 1):
            return True
        # The longer the cells, the less they must vary to be text. A path's parts are its words.
        length = words_per_cell(sample) + sample.str.count("[^ /]/+[^ /]").mean()
        enough = {6: min(10, n / 2), 3: min(50, n / 2), 1.5: max(10, n / 2)}
        if any(length >= words and distinct > fewest for words, fewest in enough.items()):
            return True
        if distinct > max(9, min(MOST * n, max(50, n / 2))):  # single words, unless a numbering
            stems = sample.str.replace("[0-9]", "", regex=True).nunique()
            return stems > (1 if distinct > MOST * n else len(sample) / 4)
        # Texts, unlike names, put the same few words together in many ways.
        pieces = set(re.findall(rf"{UNSPACED}|\w+", " ".join(sample.unique())))
        return length > 1.5 and sample.nunique() > max(10, len(pieces))

    def parse(self, column: Column) -> Any:
        return as_text(column.raw).array

    def parse_few(self, cells: list, options: Reading) -> np.ndarray:
        return np.array(list(map(spell, cells)), object)


class Category(Words):
    name = gives = "category"

    @classmethod
    def fits(cls, column: Column) -> bool:
        return True

    def parse(self, column: Column) -> Any:
        cells = pa.array(column.raw if column.raw.dtype == "str" else as_text(column.raw))
        distinct = pc.unique(cells)
        spelt = pa.array(self.parse_few(distinct.to_pylist(), column.options), cells.type)
        if not spelt.equals(distinct):
            cells = spelt.take(pc.index_in(cells, distinct))
        return pd.array(cells, "str")

    def parse_few(self, cells: list, options: Reading) -> np.ndarray:
        return np.array([_category(spell(cell), options) for cell in cells], object)


def words_per_cell(cells: pd.Series) -> float:
    """In a script without spaces, about three characters make a word."""
    return 1 + cells.str.count(r"\s+").mean() + cells.str.count(UNSPACED).mean() / 3


def _category(cell: str, options: Reading) -> str:
    # Spreadsheets and programming languages each spell these two their own way.
    cell = cell.lower() if cell.lower() in ("true", "false") else cell
    return "" if cell in options.missing else unicodedata.normalize("NFC", cell)
