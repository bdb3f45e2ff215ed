"""What the training data was like. It serves `explain` and `--why`, and shows when new rows differ.

Each column is summarised apart from the others, so no training row can be put together again.
A rare number is blurred, and a rare word or category is known only by its key.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import cycle, islice
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.privacy import MIN_HOLDERS
from classbook.privacy.numbers import blurred
from classbook.privacy.terms import TermCounts
from classbook.reading.frames import columns_of
from classbook.reading.options import MAX_CATEGORIES
from classbook.reading.spellings import count_values
from classbook.search.text.words import readable_words

QUANTILES = 100  # This many are kept of a number.
WORDS = 5000  # This many are kept of a text.
SAMPLE_ROWS = 5000  # A sample of this many rows, and this many characters, is enough to find those.
SAMPLE_CHARACTERS = 1_000_000
TERM_FIELDS = ("counts", "words")
MAX_WORDS_DRAWN = 40  # A made-up text has at most this many.


@dataclass
class Profile:
    """Each dict is by column."""

    rows: int = 0
    blanks: dict[str, int] = field(default_factory=dict)
    # Each number has evenly spaced quantiles, in which a blank is None.
    values: dict[str, list] = field(default_factory=dict)
    # These two take in all of its values.
    ends: dict[str, list[float]] = field(default_factory=dict)
    # These count each column's categories.
    counts: dict[str, TermCounts] = field(default_factory=dict)
    # These count the texts that hold each word.
    words: dict[str, TermCounts] = field(default_factory=dict)
    # This many texts had mostly unknown words.
    strange: dict[str, float] = field(default_factory=dict)
    # This many rows hold the commonest text.
    repeated: dict[str, int] = field(default_factory=dict)
    counted: bool = True  # If not, it shows which values occurred, and not how often.

    def add(self, rows: pd.DataFrame, kinds: dict[str, str]) -> None:
        """Take in a batch of typed rows, which counts by its share of all the rows so far."""
        share = len(rows) / (self.rows + len(rows))
        sample = np.random.RandomState(0).permutation(len(rows))[: 1 + int(share * SAMPLE_ROWS)]
        for name, column in columns_of(rows).items():
            filled = column[column == column if kinds[name] == "number" else column != ""]
            self.blanks[name] = self.blanks.get(name, 0) + len(column) - len(filled)
            if kinds[name] == "number":
                self._add_numbers(name, filled, column[sample], len(rows))
            elif kinds[name] == "category":
                self.counts.setdefault(name, TermCounts()).add(count_values(filled), MAX_CATEGORIES)
            else:
                self._add_texts(name, pd.Series(column[sample]), len(rows), share)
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

    def _add_numbers(self, name: str, filled: NDArray, sample: NDArray, rows: int) -> None:
        old = np.array(self.values.get(name, ()), float)
        old_ends = self.ends.get(name, [])
        values = np.r_[old, sample]
        old_weight = self.rows / max(1, len(old))
        weights = np.repeat([old_weight, rows / len(sample)], [len(old), len(sample)])
        order = values.argsort()
        quantiles = values[order[_spaced(weights[order], min(QUANTILES, self.rows + rows))]]
        ends = [*old_ends, filled.min(), filled.max()] if len(filled) else old_ends
        # The earlier numbers were blurred already, so they count as common ones.
        earlier = np.repeat([*old, *old_ends], MIN_HOLDERS)
        column = np.r_[earlier, sample, np.setdiff1d(ends, sample)]
        moved = blurred([*ends, *quantiles], column).tolist()
        self.values[name] = [value if value == value else None for value in moved[len(ends) :]]
        if ends:
            self.ends[name] = [min(moved[: len(ends)]), max(moved[: len(ends)])]

    def _add_texts(self, name: str, sample: pd.Series, rows: int, share: float) -> None:
        affordable = np.searchsorted(sample.str.len().cumsum(), share * SAMPLE_CHARACTERS) + 1
        copies = Counter(sample.iloc[:affordable].tolist())
        texts = dict(zip(copies, readable_words(copies), strict=True))
        stands_for = rows / copies.total()
        held = Counter(word for text in copies.elements() for word in texts[text])
        words = self.words.setdefault(name, TermCounts())
        words.add(held, max(WORDS, len(words.rows)), stands_for)

        # A text would have known the words that are kept without the counts of its own copies.
        counts = {word: words[word] for word in held}
        least = 1 if all(counts.values()) else min(words.rows.values())
        strange = 0
        for text, count in copies.items():
            enough = least + round(count * stands_for)
            known = {word for word in texts[text] if counts[word] >= enough}
            strange += count * is_strange(texts[text], known)
        self.strange[name] = self.strange.get(name, 0) + strange * stands_for
        commonest = max((count for text, count in copies.items() if text), default=0)
        self.repeated[name] = self.repeated.get(name, 0) + round(commonest * stands_for)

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


def _spaced(weights: NDArray, count: int) -> NDArray:
    """Return the places of the items in the middle of `count` equal slices of the weight."""
    return np.searchsorted(weights.cumsum(), weights.sum() * (np.arange(count) + 0.5) / count)
