"""Changes in a column that no new batch would bring by nature, but a broken export would.

Each is a sort of cell, and is put to the same test as any drift, at a far stricter level.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classbook.classify.drift import Drift
from classbook.classify.excess import DriftFinding
from classbook.classify.validation.units import TIME_NAME
from classbook.reading.kinds import Duration, Number
from classbook.reading.kinds.base import DECIDING_SHARE, MANY_NUMBERS
from classbook.reading.kinds.identifiers import ID_NAME

MIN_ROWS = 20  # Fewer may be one odd customer's.
# This is the chance of any refusal, in rows that are drawn as training's were.
FALSE_REFUSAL_RATE = 1e-3
MAX_USUAL_SHARE = 0.5  # A blank or a value that training had more often can fill a batch.
# A number's size is its absolute value. A column seems to be in other units if this share of its
# sizes lie beyond training's, and their median is at least MIN_FACTOR times off training's.
MIN_BEYOND_SHARE = 0.25
MIN_FACTOR = 2
TINY_FACTOR = 10  # A size is tiny if training's median is over this many times as large.
# If the factor is under TINY_FACTOR, the sizes must also keep this much of their relative spread.
MIN_SPREAD = 0.5
# A code for "unknown" fills at least this share of the cells. It is one of USUAL_CODES, or lies
# outside training's range by more than MIN_CODE_DISTANCE times the range's width.
MIN_CODE_SHARE = 0.1
USUAL_CODES = (0, -1, -9, -99, 99, -999, 999, -9999, 9999, -99_999, 99_999, 999_999)
MIN_CODE_DISTANCE = 5
# One of the usual codes need lie only this far out, or be negative where no number was.
MIN_USUAL_CODE_DISTANCE = 0.25
MAX_INNER_CODE = -999  # A usual code as low as this counts even inside training's range.
MIN_CELLS = 3  # A change must show in at least this many cells.
# A column with fewer different values in training is not tested for other units or for one value.
MIN_MEASURED_VALUES = 4
# These numbers name a place or a group, so one batch may well have just one of them.
CODE_NAME = re.compile(
    r"(?i)(.*[\W_])?(branch|class|code|district|group|region|site|state|store|type|zone)"
)


def gross_changes(drift: Drift) -> dict[str, DriftFinding]:
    """Return the first that is found in each feature."""
    level = FALSE_REFUSAL_RATE / len(drift.schema.kinds)
    found: dict[str, DriftFinding] = {}
    for excess in _candidates(drift):
        if excess.found >= MIN_CELLS and excess.is_real(level):
            found.setdefault(excess.feature, excess)
    return found


def _candidates(drift: Drift) -> Iterator[DriftFinding]:
    profile = drift.profile
    for name, count in drift.blanks.items():
        usual = profile.blanks[name] / profile.rows
        if count == drift.rows and usual < MAX_USUAL_SHARE:
            yield DriftFinding(name, "is blank", count, count, usual, profile.rows)
    constant = _turned_constant(drift)
    for name, cells in zip(drift.expected.numbers, drift.sample, strict=True):
        if not isinstance(drift.schema.inputs.get(name), Number | Duration):
            continue
        quantiles = np.array(profile.values[name], float)
        column = _Numbers(drift, name, cells[cells == cells], quantiles[quantiles == quantiles])
        if not len(column.cells) or not len(column.quantiles) or ID_NAME.fullmatch(name):
            continue
        yield from column.codes()
        if CODE_NAME.fullmatch(name) or len(np.unique(column.quantiles)) < MIN_MEASURED_VALUES:
            continue
        yield from column.in_other_units()
        if not TIME_NAME.fullmatch(name):  # One batch may well have one day.
            yield from column.with_one_value(is_one_segment=bool(constant - {name}))


def _turned_constant(drift: Drift) -> set[str]:
    """Return the features that hold one value now, as those of one region or one day do."""
    profile = drift.profile
    found = set()
    for name, counts in drift.cells.items():
        if name in profile.counts and len(counts) == 1:
            [value] = counts
            if profile.counts[name][value] <= MAX_USUAL_SHARE * profile.rows:
                found.add(name)
    for name, cells in zip(drift.expected.numbers, drift.sample, strict=True):
        quantiles = np.array(profile.values[name], float)
        if np.all(cells == cells[0]) and np.mean(quantiles == cells[0]) <= MAX_USUAL_SHARE:
            found.add(name)
    return found


@dataclass
class _Numbers:
    """A column's new numbers, beside training's. Neither has blanks."""

    drift: Drift
    name: str
    cells: NDArray
    quantiles: NDArray

    def in_other_units(self) -> Iterator[DriftFinding]:
        """Zero is zero in any unit, so the sizes of the other numbers are compared."""
        sizes = np.abs(self.cells[self.cells != 0])
        usual = np.abs(self.quantiles[self.quantiles != 0])
        low, high = self.drift.profile.ends[self.name]
        if low >= 0 and np.any(self.cells < 0):  # No unit turns a sign.
            return
        smaller = sizes[sizes < low]
        # Where the range takes in 0, no size is new. But nearly all may have become tiny.
        is_tiny = sizes < np.median(usual) / TINY_FACTOR
        if is_tiny.sum() > DECIDING_SHARE * len(sizes):
            smaller = sizes[is_tiny]
        largest_size = max(-low, high)
        for beyond, word in ((sizes[sizes > largest_size], "larger"), (smaller, "smaller")):
            if len(beyond) < max(1, MIN_BEYOND_SHARE * len(sizes)) or not np.ptp(beyond):
                continue
            factor = max(np.median(beyond) / np.median(usual), np.median(usual) / np.median(beyond))
            # A count that has moved on, such as the days since a launch, is large but narrow.
            is_as_wide = _spread(sizes) >= MIN_SPREAD * _spread(usual)
            if factor >= (MIN_FACTOR if is_as_wide else TINY_FACTOR):
                share = float(np.mean(usual <= beyond.max())) if word == "smaller" else 0
                sort = f"seems to be in other units: it is about {factor:,.0f} times {word}"
                yield self._excess(sort, len(beyond), share)

    def codes(self) -> Iterator[DriftFinding]:
        """A code for "unknown" stands alone outside the range. Real values have neighbours."""
        low, high = self.drift.profile.ends[self.name]
        for outside in (self.cells[self.cells < low], self.cells[self.cells > high]):
            if len(outside) < MIN_CODE_SHARE * len(self.cells):
                continue
            value = float(np.median(outside))
            distance = max(low - value, value - high) / (high - low or 1)
            is_apart = distance > MIN_USUAL_CODE_DISTANCE or value < 0 <= low
            # A time moves on, and may do so in a leap, as from 202312 to 202401.
            is_far = distance > MIN_CODE_DISTANCE and not TIME_NAME.fullmatch(self.name)
            is_code = is_far or (value in USUAL_CODES and is_apart)
            # Among a few levels, such as 1 to 5, a 0 is one more.
            is_level = value == 0 and len(np.unique(self.quantiles)) <= MANY_NUMBERS
            count = int(np.sum(outside == value))
            if is_code and not is_level and count >= DECIDING_SHARE * len(outside):
                yield self._excess(f"is {self._show(value)}, which looks like a code,", count, 0)
        # A range of both signs may well take in such a code.
        for value in (code for code in USUAL_CODES if low <= code <= MAX_INNER_CODE):
            count = int(np.sum(self.cells == value))
            if count >= MIN_CODE_SHARE * len(self.cells) and value not in self.quantiles:
                yield self._excess(f"is {value}, which looks like a code,", count, 0)

    def with_one_value(self, is_one_segment: bool) -> Iterator[DriftFinding]:
        """Yield a finding if the column is stuck at one value, which was a minority in training.

        `is_one_segment` says that another column has turned constant too, as in one region's batch.
        """
        values = np.unique(self.cells)
        if len(values) > 1:
            return
        [value] = values.tolist()
        usual = float(np.mean(self.quantiles == value))
        # A batch of three-bedroom houses, or of a region with its own tax, is merely different.
        could_be_chosen = is_one_segment or len(np.unique(self.quantiles)) <= MANY_NUMBERS
        if usual < MAX_USUAL_SHARE and (value == 0 or not could_be_chosen):
            yield self._excess(f"is {self._show(value)}", len(self.cells), usual)

    def _excess(self, sort: str, count: int, usual: float) -> DriftFinding:
        known = self.drift.expected.known(self.name)
        return DriftFinding(self.name, sort, count, len(self.cells), usual, known)

    def _show(self, value: float) -> str:
        return self.drift.schema.show(self.name, value)


def _spread(sizes: NDArray) -> float:
    """Return the quartiles' ratio as a logarithm, which no change of unit alters."""
    return float(np.ptp(np.log(np.quantile(sizes, [0.25, 0.75]))))
