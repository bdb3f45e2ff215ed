"""What the training data was like. It serves `explain` and `--why`, and shows when new rows differ.

Each column is summarised apart from the others, so no training row can be put together again.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import cycle, islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.reading.frames import columns_of
from classbook.reading.options import MAX_CATEGORIES
from classbook.reading.spellings import count_values
from classbook.search.text.words import readable_words

QUANTILES, WORDS = 100, 5000  # kept of a number, and of a text
SAMPLE_ROWS, SAMPLE_CHARACTERS = 5000, 1_000_000  # looked at; enough for that many of each
MOST_WORDS_DRAWN = 40  # in a made-up text


@dataclass
class Profile:
    """Each dict is by column."""

    rows: int = 0
    blanks: dict[str, int] = field(default_factory=dict)
    values: dict[str, list] = field(default_factory=dict)  # evenly spaced quantiles; blank is None
    ends: dict[str, list[float]] = field(default_factory=dict)  # the least and greatest number
    counts: dict[str, dict[str, int]] = field(default_factory=dict)  # of each category
    words: dict[str, dict[str, float]] = field(default_factory=dict)  # -> how many texts hold it
    strange: dict[str, float] = field(default_factory=dict)  # texts of mostly unknown words
    repeated: dict[str, int] = field(default_factory=dict)  # rows that hold the commonest text
    counted: bool = True  # if not, it shows which values occurred, and not how often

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
                counts = Counter(self.counts.get(name, {})) + Counter(count_values(filled))
                self.counts[name] = dict(counts.most_common(MAX_CATEGORIES))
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
                counts = sorted([("", self.blanks[name]), *self.counts[name].items()])
                values, weights = map(np.array, zip(*counts, strict=True))
            columns[name] = rng.permutation(values[_spaced(weights, count)])
        return pd.DataFrame(columns)

    def _add_numbers(self, name: str, filled: NDArray, sample: NDArray, rows: int) -> None:
        if len(filled):
            ends = [float(filled.min()), float(filled.max()), *self.ends.get(name, ())]
            self.ends[name] = [min(ends), max(ends)]
        values, weights = sample, np.full(len(sample), rows / len(sample))
        if old := self.values.get(name):
            values = np.r_[np.array(old, float), values]
            weights = np.r_[np.full(len(old), self.rows / len(old)), weights]
        order = values.argsort()
        chosen = values[order[_spaced(weights[order], min(QUANTILES, self.rows + rows))]]
        self.values[name] = [value if value == value else None for value in chosen.tolist()]

    def _add_texts(self, name: str, sample: pd.Series, rows: int, share: float) -> None:
        affordable = np.searchsorted(sample.str.len().cumsum(), share * SAMPLE_CHARACTERS) + 1
        copies = Counter(sample.iloc[:affordable].tolist())
        texts = dict(zip(copies, readable_words(copies), strict=True))
        stands_for, counts = rows / copies.total(), Counter(self.words.get(name, {}))
        room = max(WORDS, len(counts))
        held = Counter(word for text in copies.elements() for word in texts[text])
        counts.update({word: round(count * stands_for) for word, count in held.items()})
        kept = counts.most_common(room)
        self.words[name] = dict(kept)

        # A text would have known the words that are kept without the counts of its own copies.
        least, strange = kept[-1][1] if len(counts) > room else 1, 0
        for text, count in copies.items():
            enough = least + round(count * stands_for)
            known = {word for word in texts[text] if counts[word] >= enough}
            strange += count * is_strange(texts[text], known)
        self.strange[name] = self.strange.get(name, 0) + strange * stands_for
        commonest = max((count for text, count in copies.items() if text), default=0)
        self.repeated[name] = self.repeated.get(name, 0) + round(commonest * stands_for)

    def _draw_texts(self, name: str, count: int, rng: np.random.Generator) -> list[str]:
        words, counts = list(self.words[name]), np.array(list(self.words[name].values()))
        if not words:
            return [""] * count
        length = int(np.clip(np.ceil(counts.sum() / self.rows), 1, MOST_WORDS_DRAWN))
        drawn = rng.choice(len(words), (QUANTILES, length), p=counts / counts.sum())
        texts = [" ".join(words[j] for j in text) for text in drawn]
        return list(islice(cycle(texts), count))  # an encoder pays for each different text


def is_strange(words: list[str], known: Collection[str]) -> bool:
    """Say whether most of a text's words are unknown."""
    return 2 * sum(word in known for word in words) < len(words)


def _spaced(weights: NDArray, count: int) -> NDArray:
    """Return the places of the items in the middle of `count` equal slices of the weight."""
    return np.searchsorted(weights.cumsum(), weights.sum() * (np.arange(count) + 0.5) / count)
