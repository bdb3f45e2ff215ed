"""What each feature held in training, and warnings when new data is far from it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TypedDict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import bdtrc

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


def add_rows(profile: Profile, column: pd.Series, kind: str) -> None:
    filled = _filled(column, kind)
    profile["rows"] = profile.get("rows", 0) + len(column)
    profile["blank"] = profile.get("blank", 0) + len(column) - len(filled)
    if kind == "category":
        counts = Counter(profile.get("values", {})) + Counter(filled.value_counts().to_dict())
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

    def add(self, rows: pd.DataFrame) -> None:
        self.rows += len(rows)
        for name, profile in self.profiles.items():
            checked, odd, blank = _compare(rows[name], self.kinds[name], profile)
            self.blank[name] += blank
            self.checked[name] += checked
            self.odd[name] += len(odd)
            if len(odd):
                self.examples.setdefault(name, pd.unique(np.asarray(odd))[:3].tolist())

    def report(self, source: str, column_of: Callable[[str], str]) -> None:
        found = {feature: self._fault(feature) for feature in self.profiles if self.rows}
        faults = {column_of(feature): fault for feature, fault in found.items() if fault}
        for name in list(faults)[:MOST_LISTED]:
            warn(f"{source}: column {name!r} {faults.pop(name)}.")
        if faults:
            warn(f"{source}: the columns {some(faults)} are unlike the training data too.")

    def _fault(self, name: str) -> str | None:
        profile, blank, odd = self.profiles[name], self.blank[name], self.odd[name]
        if _is_much(odd, self.checked[name], _usually_odd(profile)):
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


def _filled(column: pd.Series, kind: str) -> pd.Series:
    return column.dropna() if kind == "number" else column[column != ""]


def _word_sets(texts: pd.Series) -> list[set[str]]:
    return [set(words(text[:1000])) for text in texts]


def _sample(texts: pd.Series) -> pd.Series:
    return texts.iloc[:: 1 + len(texts) // SAMPLE_TEXTS]


def _compare(column: pd.Series, kind: str, profile: Profile) -> tuple[int, Sequence, int]:
    """Return how many cells were checked, the odd ones among them, and how many are blank."""
    if kind == "number":
        x = column.to_numpy()
        low, high = profile.get("low", -np.inf), profile.get("high", np.inf)
        reach = (high - low) or max(1, abs(high))
        far = (x < low - reach) | (x > high + reach)
        if low >= 1:  # a smaller unit shrinks numbers towards 0, which may be within reach
            far |= (x > 0) & (x < low / 10)
        blank = int(np.isnan(x).sum())
        return len(x) - blank, x[far], blank
    if kind == "category":
        values, sizes = pc.value_counts(pa.array(column.array)).flatten()
        counts = dict(zip(values.to_pylist(), sizes.to_pylist(), strict=True))
        blank, known = counts.pop("", 0), profile.get("values", counts)
        unknown = [value for value in counts if value not in known]
        return len(column) - blank, column[column.isin(unknown)] if unknown else [], blank
    filled = _filled(column, kind)
    sample = _sample(filled) if "words" in profile else filled[:0]
    odd = np.array([text.isdisjoint(profile["words"]) for text in _word_sets(sample)], bool)
    return len(sample), sample[odd], len(column) - len(filled)


def _usually_odd(profile: Profile) -> float:
    """New categories come about as often as training had ones seen once (Good and Turing)."""
    counts = list(profile.get("values", {}).values())
    return counts.count(1) / sum(counts) if counts else profile.get("wordless", 0.0)


def _is_much(count: int, rows: int, usual: float) -> bool:
    excess = count > rows * (usual + MUCH * (1 - usual))
    return excess and bdtrc(count - 1, rows, usual) < CHANCE
