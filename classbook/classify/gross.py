"""Changes in a column that point to a broken export, and not to ordinary drift.

Each change describes a set of cells, such as those that equal -999. Their share is put to the same
test as any drift, at a far stricter level. There are four changes:

- every cell is blank;
- many cells hold one odd number, which is a code for "unknown" (`sentinels`);
- many numbers are several times too large or too small (`in_other_units`);
- every cell holds the same number (`with_one_value`).
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classbook.classify.excess import DriftFinding
from classbook.classify.validation.series import TIME_NAME
from classbook.classify.watched import WatchedRows
from classbook.reading.kinds.base import DECIDING_SHARE, MANY_NUMBERS
from classbook.reading.kinds.identifiers import ID_NAME

MIN_ROWS = 20  # A smaller batch is not tested, as its rows may all be one odd customer's.
MIN_CELLS = 3  # A change must show in at least this many cells.
# This is the chance of any refusal, in rows that are drawn as training's were.
FALSE_REFUSAL_RATE = 1e-3
# If a blank or one value filled at least this share of training, a batch full of it is normal.
MAX_TRAINING_SHARE = 0.5
# A column with fewer different values in training is not tested for other units or for one value.
MIN_MEASURED_VALUES = 4

# `in_other_units` uses these. A number's *size* is its absolute value.
MIN_BEYOND_SHARE = 0.25  # At least this share of the sizes must lie beyond training's.
MIN_FACTOR = 2  # The median of those must be at least this many times off training's median.
TINY_FACTOR = 10  # A size is tiny if training's median is over this many times as large.
# For a factor under TINY_FACTOR, the sizes must also keep this much of their relative spread.
MIN_SPREAD = 0.5

# `sentinels` uses these. A *sentinel* is a number that stands for "unknown", as -999 often does.
KNOWN_SENTINELS = (0, -1, -9, -99, 99, -999, 999, -9999, 9999, -99_999, 99_999, 999_999)
MIN_SENTINEL_SHARE = 0.1  # A sentinel fills at least this share of the cells.
# A distance is how far a number lies outside training's range, in widths of that range.
MIN_SENTINEL_DISTANCE = 5  # Any number may be a sentinel if it lies this far out.
MIN_KNOWN_SENTINEL_DISTANCE = 0.25  # One of KNOWN_SENTINELS need lie only this far out.
PLAIN_SENTINEL = -999  # The known sentinels from here down count even inside training's range.

# These numbers name a place or a group, so one batch may well have just one of them.
GROUP_NAME = re.compile(
    r"(?i)(.*[\W_])?(branch|class|code|district|group|region|site|state|store|type|zone)"
)
# One batch may well be of one day, and so of one weekday, or of one hour.
CYCLE_NAME = re.compile(r"(?i)(.*[\W_])?(weekday|dayofweek|dow|hour|hr|season|shift)([\W_]of.*)?")
OTHER_UNITS = "seems to be in other units: it is about {:,.0f} times {}"


def gross_changes(new: WatchedRows) -> dict[str, DriftFinding]:
    """Return, for each feature that has any, its first gross change."""
    level = FALSE_REFUSAL_RATE / len(new.schema.kinds)
    found: dict[str, DriftFinding] = {}
    for change in _suspected_changes(new):
        if change.found >= MIN_CELLS and change.is_real(level):
            found.setdefault(change.feature, change)
    return found


def _suspected_changes(new: WatchedRows) -> Iterator[DriftFinding]:
    profile = new.profile
    for name, count in new.blanks.items():
        training_share = profile.blanks[name] / profile.rows
        if count == new.rows and training_share < MAX_TRAINING_SHARE:
            yield DriftFinding(name, "is blank", count, count, training_share, profile.rows)
    constant = _turned_constant(new)
    for name, cells in zip(new.expected.numbers, new.sample, strict=True):
        kind = new.schema.inputs.get(name)
        if kind is None or not kind.is_quantity:
            continue
        quantiles = np.array(profile.values[name], float)
        column = _Numbers(new, name, cells[~np.isnan(cells)], quantiles[~np.isnan(quantiles)])
        if not len(column.cells) or not len(column.quantiles) or ID_NAME.fullmatch(name):
            continue
        yield from column.sentinels()
        if GROUP_NAME.fullmatch(name) or len(np.unique(column.quantiles)) < MIN_MEASURED_VALUES:
            continue
        yield from column.in_other_units()
        if not TIME_NAME.fullmatch(name) and not CYCLE_NAME.fullmatch(name):
            yield from column.with_one_value(is_one_segment=bool(constant - {name}))


def _turned_constant(new: WatchedRows) -> set[str]:
    """Return the features that hold one value now, as those of one region or one day do."""
    profile = new.profile
    found = set()
    for name, counts in new.cells.items():
        if name in profile.counts and len(counts) == 1:
            [value] = counts
            if profile.counts[name][value] <= MAX_TRAINING_SHARE * profile.rows:
                found.add(name)
    for name, cells in zip(new.expected.numbers, new.sample, strict=True):
        quantiles = np.array(profile.values[name], float)
        if np.all(cells == cells[0]) and np.mean(quantiles == cells[0]) <= MAX_TRAINING_SHARE:
            found.add(name)
    return found


@dataclass
class _Numbers:
    """A column's new numbers, beside training's. Neither has blanks."""

    new: WatchedRows
    name: str
    cells: NDArray
    quantiles: NDArray

    def in_other_units(self) -> Iterator[DriftFinding]:
        """Yield a finding if many sizes are too large, as cents are, or too small."""
        low, high = self.new.profile.ends[self.name]
        if low >= 0 and np.any(self.cells < 0):  # No unit turns a sign.
            return
        sizes = _sizes(self.cells)
        larger = sizes[sizes > max(-low, high)]
        if factor := self._unit_factor(larger):
            # No size of training's was as large, so their share there is 0.
            yield self._finding(OTHER_UNITS.format(factor, "larger"), len(larger), 0)
        smaller = sizes[sizes < low]
        # Where the range takes in 0, no size is new. But nearly all may have become tiny.
        is_tiny = sizes < np.median(_sizes(self.quantiles)) / TINY_FACTOR
        if is_tiny.sum() > DECIDING_SHARE * len(sizes):
            smaller = sizes[is_tiny]
        if factor := self._unit_factor(smaller):
            training_share = float(np.mean(_sizes(self.quantiles) <= smaller.max()))
            yield self._finding(OTHER_UNITS.format(factor, "smaller"), len(smaller), training_share)

    def _unit_factor(self, odd_sizes: NDArray) -> float:
        """Return the factor between these sizes and training's, or 0 if it shows no other unit."""
        sizes = _sizes(self.cells)
        training_sizes = _sizes(self.quantiles)
        is_one_value = len(np.unique(odd_sizes)) < 2
        if is_one_value or len(odd_sizes) < MIN_BEYOND_SHARE * len(sizes):
            return 0
        ratio = float(np.median(odd_sizes) / np.median(training_sizes))
        factor = max(ratio, 1 / ratio)
        # A count that has moved on, such as the days since a launch, is large but narrow.
        is_as_wide = _spread(sizes) >= MIN_SPREAD * _spread(training_sizes)
        return factor if factor >= (MIN_FACTOR if is_as_wide else TINY_FACTOR) else 0

    def sentinels(self) -> Iterator[DriftFinding]:
        """Yield a finding for one value alone outside the range. Real values have neighbours."""
        low, high = self.new.profile.ends[self.name]
        for outside in (self.cells[self.cells < low], self.cells[self.cells > high]):
            if len(outside) < MIN_SENTINEL_SHARE * len(self.cells):
                continue
            value = float(np.median(outside))
            distance = max(low - value, value - high) / (high - low or 1)
            is_only_negative = value < 0 <= low
            is_clear_of_range = distance > MIN_KNOWN_SENTINEL_DISTANCE or is_only_negative
            # A time moves on, and may do so in a leap, as from 202312 to 202401.
            is_far = distance > MIN_SENTINEL_DISTANCE and not TIME_NAME.fullmatch(self.name)
            is_sentinel = is_far or (value in KNOWN_SENTINELS and is_clear_of_range)
            # Among a few levels, such as 1 to 5, a 0 is one more.
            is_level = value == 0 and self._has_few_levels
            count = int(np.sum(outside == value))
            is_alone = count >= DECIDING_SHARE * len(outside)  # Nearly all of them are this value.
            if is_sentinel and is_alone and not is_level:
                yield self._finding(f"is {self._show(value)}, which looks like a code,", count, 0)
        # A range of both signs may well take in a sentinel.
        for value in (known for known in KNOWN_SENTINELS if low <= known <= PLAIN_SENTINEL):
            count = int(np.sum(self.cells == value))
            if count >= MIN_SENTINEL_SHARE * len(self.cells) and value not in self.quantiles:
                yield self._finding(f"is {value}, which looks like a code,", count, 0)

    def with_one_value(self, is_one_segment: bool) -> Iterator[DriftFinding]:
        """Yield a finding if the column is stuck at one value, which was a minority in training.

        `is_one_segment` says that another column has turned constant too, as in one region's batch.
        """
        values = np.unique(self.cells)
        if len(values) > 1:
            return
        [value] = values.tolist()
        training_share = float(np.mean(self.quantiles == value))
        # A batch of three-bedroom houses, or of a region with its own tax, is merely different.
        # But 0 is what a broken export fills in, so it gets no such benefit of the doubt.
        could_be_a_subgroup = value != 0 and (is_one_segment or self._has_few_levels)
        if training_share < MAX_TRAINING_SHARE and not could_be_a_subgroup:
            yield self._finding(f"is {self._show(value)}", len(self.cells), training_share)

    @property
    def _has_few_levels(self) -> bool:
        return len(np.unique(self.quantiles)) <= MANY_NUMBERS

    def _finding(self, description: str, count: int, training_share: float) -> DriftFinding:
        known = self.new.expected.known(self.name)
        return DriftFinding(self.name, description, count, len(self.cells), training_share, known)

    def _show(self, value: float) -> str:
        return self.new.schema.show(self.name, value)


def _sizes(numbers: NDArray) -> NDArray:
    """Return the absolute values. Zero is left out, as it is zero in any unit."""
    return np.abs(numbers[numbers != 0])


def _spread(sizes: NDArray) -> float:
    """Return the quartiles' ratio as a logarithm, which no change of unit alters."""
    return float(np.ptp(np.log(np.quantile(sizes, [0.25, 0.75]))))
