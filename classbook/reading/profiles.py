"""What each feature held in training, and warnings when new data is far from it."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, TypedDict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from classbook.reading.frames import Columns
from classbook.reading.messages import MOST_LISTED, some, warn
from classbook.reading.options import MAX_CATEGORIES
from classbook.reading.words import words

MUCH = 0.1  # a warning needs this share of the rows that should have been fine,
CHANCE = 0.01  # and a count that luck would reach less often than this
COMMON_WORDS, SAMPLE_TEXTS = 300, 300


class Profile(TypedDict, total=False):
    rows: int  # 0 where only a vocabulary is known
    blank: int
    low: float
    high: float
    values: dict[str, int]  # how often each category came
    words: list[str]  # the commonest
    wordless: float  # the share of texts with none of them


def count_values(cells: Any) -> dict[str, int]:
    if isinstance(cells, np.ndarray):  # of a few records
        few = cells.tolist()
        return {cell: few.count(cell) for cell in few}
    values, sizes = pc.value_counts(pa.array(cells)).flatten()
    return dict(zip(values.to_pylist(), sizes.to_pylist(), strict=True))


def add_rows(profile: Profile, column: Any, kind: str) -> None:
    filled = column[~np.isnan(column) if kind == "number" else column != ""]
    profile["rows"] = profile.get("rows", 0) + len(column)
    profile["blank"] = profile.get("blank", 0) + len(column) - len(filled)
    if kind == "category":
        counts = Counter(profile.get("values", {})) + Counter(count_values(filled))
        profile["values"] = dict(counts.most_common(MAX_CATEGORIES))
    elif kind == "number" and len(filled):
        profile["low"] = min(float(filled.min()), profile.get("low", np.inf))
        profile["high"] = max(float(filled.max()), profile.get("high", -np.inf))
    elif kind == "text" and len(filled) and "words" not in profile:
        texts = _word_sets(_sample(filled))
        counts = Counter(word for text in texts for word in sorted(text))
        common = [word for word, count in counts.most_common(COMMON_WORDS) if count > 1]
        profile["words"] = common
        profile["wordless"] = float(np.mean([text.isdisjoint(common) for text in texts]))


class Drift:
    """Counts, batch by batch, the cells that are blank or unlike any in training."""

    def __init__(self, kinds: Mapping[str, str], profiles: Mapping[str, Profile]) -> None:
        self.kinds, self.profiles = kinds, profiles
        self.rows = 0
        self.blank: Counter[str] = Counter()
        self.checked: Counter[str] = Counter()
        self.odd: Counter[str] = Counter()
        self.examples: dict[str, list] = {}

    def add(self, rows: Columns) -> None:
        numbers = [name for name in self.profiles if self.kinds[name] == "number"]
        self.rows += len(next(iter(rows.values())))
        if numbers:
            self._add_numbers(numbers, np.array([rows[name] for name in numbers]))
        for name, profile in self.profiles.items():
            if self.kinds[name] != "number":
                self._count(name, *_compare(rows[name], self.kinds[name], profile))

    def report(self, source: str, column_of: Callable[[str], str]) -> None:
        found = {f: self._fault(f) for f in self.profiles if self.blank[f] or f in self.odd}
        faults = {column_of(feature): fault for feature, fault in found.items() if fault}
        for name in list(faults)[:MOST_LISTED]:
            warn(f"{source}: column {name!r} {faults.pop(name)}.")
        if faults:
            warn(f"{source}: the columns {some(faults)} are unlike the training data too.")

    def _add_numbers(self, names: list[str], X: np.ndarray) -> None:
        """X has a row for each name."""
        profiles = [self.profiles[name] for name in names]
        ends = np.array([(each.get("low", -np.inf), each.get("high", np.inf)) for each in profiles])
        low, high = ends[:, :1], ends[:, 1:]
        with np.errstate(over="ignore"):
            reach = np.where(high > low, high - low, np.maximum(1, np.abs(high)))
            far = (low - reach > X) | (high + reach < X)
        far |= (low >= 1) & (X > 0) & (low / 10 > X)  # a smaller unit may stay within reach
        blanks, odd = np.isnan(X).sum(axis=1).tolist(), far.any(axis=1).tolist()
        for j, name in enumerate(names):
            self._count(name, X.shape[1] - blanks[j], X[j, far[j]] if odd[j] else (), blanks[j])

    def _count(self, name: str, checked: int, odd: Any, blank: int) -> None:
        self.blank[name] += blank
        self.checked[name] += checked
        if len(odd):
            self.odd[name] += len(odd)
            self.examples.setdefault(name, pd.unique(np.array(odd, object))[:3].tolist())

    def _fault(self, name: str) -> str | None:
        profile, blank, odd = self.profiles[name], self.blank[name], self.odd[name]
        if odd and _is_much(odd, self.checked[name], _usually_odd(profile)):
            what = "values that training never saw"
            if "low" in profile:
                what = f"numbers far outside training's {profile['low']:g} to {profile['high']:g}"
            elif "words" in profile:
                what = "none of training's common words"
            share = odd / self.checked[name]
            return f"has {what} in {share:.0%} of its cells, such as {some(self.examples[name])}"
        if not profile["rows"]:
            return "is wholly blank" if blank == self.rows else None
        usual = profile["blank"] / profile["rows"]
        if _is_much(blank, self.rows, usual):
            return (
                f"is blank in {blank / self.rows:.0%} of the rows, against {usual:.0%} in training"
            )
        return None


def _word_sets(texts: Any) -> list[set[str]]:
    return [set(words(text[:1000])) for text in texts]


def _sample(texts: Any) -> Any:
    return texts[:: 1 + len(texts) // SAMPLE_TEXTS]


def _compare(column: Any, kind: str, profile: Profile) -> tuple[int, Any, int]:
    """Return how many cells were checked, the odd ones among them, and how many are blank."""
    if kind == "category":
        counts = count_values(column)
        blank, known = counts.pop("", 0), profile.get("values", counts)
        unknown = [value for value in counts if value not in known for _ in range(counts[value])]
        return len(column) - blank, unknown, blank
    filled = column[column != ""]
    sample = _sample(filled) if "words" in profile else filled[:0]
    odd = np.array([text.isdisjoint(profile["words"]) for text in _word_sets(sample)], bool)
    return len(sample), sample[odd], len(column) - len(filled)


def _usually_odd(profile: Profile) -> float:
    """New categories come about as often as training had ones seen once (Good and Turing)."""
    counts = list(profile.get("values", {}).values())
    return counts.count(1) / sum(counts) if counts else profile.get("wordless", 0.0)


def _is_much(count: int, rows: int, usual: float) -> bool:
    if count <= rows * (usual + MUCH * (1 - usual)):
        return False
    from scipy.special import bdtrc  # slow to import, and ordinary rows do without it

    return bdtrc(count - 1, rows, usual) < CHANCE
