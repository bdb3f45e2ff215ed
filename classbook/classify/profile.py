"""What the training data was like. It serves `explain` and `--why`, and shows when new rows differ.

Each column is summarised apart from the others, so no training row can be put together again.
A value is rare if under MIN_HOLDERS rows hold it. A rare number is blurred, which moves it a
little, and a rare word or category is known only by its key, which is a hash.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import cycle, groupby, islice
from math import isnan
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.columnwise import take_each
from classbook.privacy import MIN_HOLDERS
from classbook.privacy.numbers import blurred_each
from classbook.privacy.terms import TermCounts
from classbook.reading.frames import columns_of
from classbook.reading.options import MAX_CATEGORIES
from classbook.reading.spellings import count_values
from classbook.search.text.words import readable_words

QUANTILES = 100  # A column of numbers is summarised by this many quantiles.
WORDS = 5000  # A column of text is summarised by its commonest words.
SAMPLE_ROWS = 5000  # A sample of this many rows, and this many characters, is enough to find those.
SAMPLE_CHARACTERS = 1_000_000
BLOCK_COLUMNS = 128  # This many columns of numbers are summarised together.
NO_ENDS = (np.nan, np.nan)
TERM_FIELDS = ("counts", "words")
MAX_WORDS_DRAWN = 40  # A made-up text has at most this many words.


@dataclass
class Profile:
    """Each dict is by column."""

    rows: int = 0
    blanks: dict[str, int] = field(default_factory=dict)
    # Each number has evenly spaced quantiles, in which a blank is None.
    values: dict[str, list] = field(default_factory=dict)
    # Each number also has a low and a high end, between which all its values lie.
    ends: dict[str, list[float]] = field(default_factory=dict)
    # These count each column's categories.
    counts: dict[str, TermCounts] = field(default_factory=dict)
    # These count the texts that hold each word.
    words: dict[str, TermCounts] = field(default_factory=dict)
    # This many texts had mostly unknown words.
    strange: dict[str, float] = field(default_factory=dict)
    # This many rows hold the commonest text.
    repeated: dict[str, int] = field(default_factory=dict)
    counted: bool = True  # A file of format 1 shows only which values occurred, and not how often.

    def add(self, rows: pd.DataFrame, kinds: dict[str, str]) -> None:
        """Take in a batch of typed rows, which counts by its share of all the rows so far."""
        share = len(rows) / (self.rows + len(rows))
        sample = np.random.RandomState(0).permutation(len(rows))[: 1 + int(share * SAMPLE_ROWS)]
        numbers = {}
        for name, column in columns_of(rows).items():
            is_blank = np.isnan(column) if kinds[name] == "number" else column == ""
            self.blanks[name] = self.blanks.get(name, 0) + int(is_blank.sum())
            if kinds[name] == "number":
                numbers[name] = column
            elif kinds[name] == "category":
                counts = count_values(column[~is_blank])
                self.counts.setdefault(name, TermCounts()).add(counts, MAX_CATEGORIES)
            else:
                self._add_texts(name, pd.Series(column[sample]), len(rows), share)
        for block in self._blocks(numbers):
            self._add_numbers({name: numbers[name] for name in block}, sample, len(rows))
        self.rows += len(rows)

    def draw(self, kinds: dict[str, str], count: int, rng: np.random.Generator) -> pd.DataFrame:
        """Return made-up rows. Each column covers its range evenly, in an order of its own."""
        columns = {}
        for name, kind in kinds.items():
            if kind == "text":
                columns[name] = pd.array(self._draw_texts(name, count, rng), "str")
                continue
            if kind == "number":
                values = np.array(self.values[name], float)
                weights = np.ones(len(values))
            else:
                counts = sorted(
                    [("", self.blanks[name]), *self.counts[name].with_stand_ins().items()]
                )
                values, weights = map(np.array, zip(*counts, strict=True))
            columns[name] = rng.permutation(values[_spaced(weights, count)])
        return pd.DataFrame(columns)

    def state(self) -> dict[str, Any]:
        state = dict(vars(self))
        for name in TERM_FIELDS:
            state[name] = {column: terms.state() for column, terms in state[name].items()}
        return state

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        state = dict(state)
        for name in TERM_FIELDS:
            state[name] = {column: TermCounts.restore(each) for column, each in state[name].items()}
        return cls(**state)

    def _blocks(self, names: Iterable[str]) -> Iterator[list[str]]:
        """Yield groups of columns that have equally many quantiles, as an old file's may not."""
        for _, alike in groupby(names, lambda name: len(self.values.get(name, ()))):
            while block := list(islice(alike, BLOCK_COLUMNS)):
                yield block

    def _add_numbers(self, columns: dict[str, NDArray], sample: NDArray, n_rows: int) -> None:
        """Take in d columns of numbers together. Each array here has a line for each column."""
        old = np.array([self.values.get(name, ()) for name in columns], float)
        old_ends = np.array([self.ends.get(name, NO_ENDS) for name in columns], float)
        new = np.array([column[sample] for column in columns.values()], float)
        new_ends = np.array([_ends(column) for column in columns.values()], float)

        # Each old quantile and each sampled value stands for its share of the rows.
        n_old = old.shape[1]
        weights = np.repeat([self.rows / max(1, n_old), n_rows / len(sample)], [n_old, len(sample)])
        values = np.hstack([old, new])
        count = min(QUANTILES, self.rows + n_rows)
        places = np.array([order[_spaced(weights[order], count)] for order in values.argsort()])
        quantiles = take_each(values, places)

        # Blurring moves each number that is rare among the `known` ones. The earlier numbers were
        # blurred already, so they are repeated until they are common. A new end is added to the
        # known ones only if the sample lacks it, so that it is there and counts once.
        earlier = np.hstack([old, old_ends]).repeat(MIN_HOLDERS, axis=1)
        is_sampled = np.any(new_ends[:, :, None] == new[:, None, :], axis=2)
        known = np.hstack([earlier, new, np.where(is_sampled, np.nan, new_ends)])
        ends = np.hstack([old_ends, new_ends])
        moved = blurred_each(np.hstack([ends, quantiles]), known)
        ends, quantiles = np.hsplit(moved, [ends.shape[1]])
        lowest, highest = _ends(ends)
        for j, name in enumerate(columns):
            self.values[name] = [None if isnan(each) else each for each in quantiles[j].tolist()]
            if not isnan(lowest[j]):
                self.ends[name] = [float(lowest[j]), float(highest[j])]

    def _add_texts(self, name: str, sample: pd.Series, rows: int, share: float) -> None:
        """Count the words, the strange texts and the commonest text in a sample of one column.

        The sample is from a batch of `rows` rows, which is this `share` of all the rows so far.
        Each sampled text stands for `row_weight` rows of the batch.
        """
        affordable = np.searchsorted(sample.str.len().cumsum(), share * SAMPLE_CHARACTERS) + 1
        copies = Counter(sample.iloc[:affordable].tolist())
        texts = dict(zip(copies, readable_words(copies), strict=True))
        row_weight = rows / copies.total()
        held = Counter(word for text in copies.elements() for word in texts[text])
        words = self.words.setdefault(name, TermCounts())
        words.add(held, max(WORDS, len(words.rows)), row_weight)

        # Drift needs to know how often a new text is mostly unknown words. So each text is left out
        # in turn: a word is known if, without that text's copies, it would still have been kept.
        counts = {word: words[word] for word in held}
        # If every word was kept, a count of 1 is enough. Otherwise it takes the lowest one kept.
        lowest_kept = 1 if all(counts.values()) else min(words.rows.values())
        strange = 0
        for text, count in copies.items():
            enough = lowest_kept + round(count * row_weight)
            known = {word for word in texts[text] if counts[word] >= enough}
            strange += count * is_strange(texts[text], known)
        self.strange[name] = self.strange.get(name, 0) + strange * row_weight
        commonest = max((count for text, count in copies.items() if text), default=0)
        self.repeated[name] = self.repeated.get(name, 0) + round(commonest * row_weight)

    def _draw_texts(self, name: str, count: int, rng: np.random.Generator) -> list[str]:
        common = self.words[name].common()
        words = list(common)
        counts = np.array(list(common.values()))
        if not words:
            return [""] * count
        length = int(np.clip(np.ceil(counts.sum() / self.rows), 1, MAX_WORDS_DRAWN))
        drawn = rng.choice(len(words), (QUANTILES, length), p=counts / counts.sum())
        texts = [" ".join(words[j] for j in text) for text in drawn]
        # The texts repeat, as an encoder pays for each different one.
        return list(islice(cycle(texts), count))


def is_strange(words: list[str], known: Collection[str]) -> bool:
    """Say whether most of a text's words are unknown."""
    return 2 * sum(word in known for word in words) < len(words)


def _ends(numbers: NDArray) -> tuple[NDArray, NDArray]:
    """Return the lowest and the highest along the last axis, which are NaN if all are blank."""
    return np.fmin.reduce(numbers, axis=-1), np.fmax.reduce(numbers, axis=-1)


def _spaced(weights: NDArray, count: int) -> NDArray:
    """Return the places of the items in the middle of `count` equal slices of the weight."""
    return np.searchsorted(weights.cumsum(), weights.sum() * (np.arange(count) + 0.5) / count)
