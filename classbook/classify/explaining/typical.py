"""What each training column typically held, so that a model can be explained without its data.

Each column is summarised apart from the others, so no training row can be put together again.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import cycle, islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classbook.reading.frames import columns_of
from classbook.reading.words import readable_words

QUANTILES, WORDS = 100, 5000  # kept of a number or category, and of a text
SAMPLE_ROWS, SAMPLE_CHARACTERS = 5000, 1_000_000  # looked at; enough for that many of each
MOST_WORDS_DRAWN = 40  # in a made-up text


@dataclass
class Typical:
    rows: int = 0
    values: dict[str, list] = field(default_factory=dict)  # evenly spaced quantiles; blank is None
    words: dict[str, dict[str, float]] = field(default_factory=dict)  # -> how many texts hold it

    def add(self, rows: pd.DataFrame, kinds: dict[str, str]) -> None:
        """Take in a batch of typed rows, which counts by its share of all the rows so far."""
        share = len(rows) / (self.rows + len(rows))
        sample = rows.sample(min(len(rows), 1 + int(share * SAMPLE_ROWS)), random_state=0)
        for name, column in columns_of(sample).items():
            if kinds[name] == "text":
                self._add_words(name, sample[name], len(rows), share)
            else:
                self._add_values(name, np.asarray(column), len(rows))
        self.rows += len(rows)

    def draw(self, kinds: dict[str, str], count: int, rng: np.random.Generator) -> pd.DataFrame:
        """Return made-up rows. Each column covers its range evenly, in an order of its own."""
        columns = {}
        for name, kind in kinds.items():
            if kind == "text":
                columns[name] = pd.array(self._draw_texts(name, count, rng), "str")
            else:
                values = np.array(self.values[name], float if kind == "number" else str)
                columns[name] = rng.permutation(values[_spaced(np.ones(len(values)), count)])
        return pd.DataFrame(columns)

    def _add_values(self, name: str, sample: NDArray, rows: int) -> None:
        values, weights = sample, np.full(len(sample), rows / len(sample))
        if old := self.values.get(name):
            values = np.r_[np.array(old, sample.dtype), values]
            weights = np.r_[np.full(len(old), self.rows / len(old)), weights]
        order = values.argsort()
        chosen = values[order[_spaced(weights[order], min(QUANTILES, self.rows + rows))]]
        self.values[name] = [value if value == value else None for value in chosen.tolist()]

    def _add_words(self, name: str, sample: pd.Series, rows: int, share: float) -> None:
        affordable = np.searchsorted(sample.str.len().cumsum(), share * SAMPLE_CHARACTERS) + 1
        texts = readable_words(sample.iloc[:affordable].tolist())
        counts = Counter(self.words.get(name, {}))
        room = max(WORDS, len(counts))
        for word, count in Counter(word for text in texts for word in text).items():
            counts[word] += round(count * rows / len(texts))
        self.words[name] = dict(counts.most_common(room))

    def _draw_texts(self, name: str, count: int, rng: np.random.Generator) -> list[str]:
        words, counts = list(self.words[name]), np.array(list(self.words[name].values()))
        if not words:
            return [""] * count
        length = int(np.clip(np.ceil(counts.sum() / self.rows), 1, MOST_WORDS_DRAWN))
        drawn = rng.choice(len(words), (QUANTILES, length), p=counts / counts.sum())
        texts = [" ".join(words[j] for j in text) for text in drawn]
        return list(islice(cycle(texts), count))  # an encoder pays for each different text


def _spaced(weights: NDArray, count: int) -> NDArray:
    """Return the places of the items in the middle of `count` equal slices of the weight."""
    return np.searchsorted(weights.cumsum(), weights.sum() * (np.arange(count) + 0.5) / count)
