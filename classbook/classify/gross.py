"""Changes in a column that no new batch would bring by nature, but a broken export would.

Each is a sort of cell, and is put to the same test as any drift, at a far stricter level.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classbook.classify.drift import Drift
from classbook.classify.excess import Excess
from classbook.classify.validation.units import TIME_NAME
from classbook.reading.kinds import Duration, Number
from classbook.reading.kinds.base import MANY_NUMBERS
from classbook.reading.kinds.identifiers import ID_NAME

MIN_ROWS = 20  # Fewer may be one odd customer's.
FALSE_REFUSALS = 1e-3  # the chance of any, in rows that are drawn as training's were
MAX_USUAL_SHARE = 0.5  # A blank or a value that training had more often can fill a batch.
# In other units, this share of the sizes lie beyond training's, and so many times its median.
MIN_BEYOND_SHARE = 0.25
MIN_FACTOR = 2
# A code for "unknown" fills this share of the cells, and lies so many of training's ranges outside.
MIN_CODE_SHARE = 0.1
MIN_CODE_DISTANCE = 0.25
NINES = (999, 9999, 99_999, 999_999)  # These are codes wherever they lie.
MIN_CELLS = 3
MIN_MEASURED_VALUES = 4
# These numbers name a place or a group, so one batch may well have just one of them.
CODE_NAME = re.compile(
    r"(?i)(.*[\W_])?(area|branch|class|code|district|group|region|site|state|store|type|zone)"
)


def gross_changes(drift: Drift) -> dict[str, Excess]:
    """Return the first that is found in each feature."""
    level = FALSE_REFUSALS / len(drift.schema.kinds)
    found: dict[str, Excess] = {}
    for excess in _candidates(drift):
        if excess.found >= MIN_CELLS and excess.is_real(level):
            found.setdefault(excess.feature, excess)
    return found


def _candidates(drift: Drift) -> Iterator[Excess]:
    profile = drift.profile
    for name, count in drift.blanks.items():
        usual = profile.blanks[name] / profile.rows
        if count == drift.rows and usual < MAX_USUAL_SHARE:
            yield Excess(name, "is blank", count, count, usual, profile.rows)
    constant = _turned_constant(drift)
    for name, cells in zip(drift.expected.numbers, drift.sample, strict=True):
        is_code = any(pattern.fullmatch(name) for pattern in (CODE_NAME, ID_NAME))
        if is_code or not isinstance(drift.schema.inputs.get(name), Number | Duration):
            continue
        quantiles = np.array(profile.values[name], float)
        column = _Measurement(drift, name, cells[cells == cells], quantiles[quantiles == quantiles])
        if not len(column.cells) or len(np.unique(column.quantiles)) < MIN_MEASURED_VALUES:
            continue
        yield from column.in_other_units()
        if not TIME_NAME.fullmatch(name):  # Time moves on, and one batch has one day.
            yield from column.with_one_value(is_one_segment=bool(constant - {name}))


def _turned_constant(drift: Drift) -> set[str]:
    """Return the features that hold one value now, as those of one region or one day do."""
    profile = drift.profile
    found = set()
    for name, counts in drift.cells.items():
        if name in profile.counts and len(counts) == 1:
            [value] = counts
            if profile.counts[name].get(value, 0) <= MAX_USUAL_SHARE * profile.rows:
                found.add(name)
    for name, cells in zip(drift.expected.numbers, drift.sample, strict=True):
        quantiles = np.array(profile.values[name], float)
        if np.all(cells == cells[0]) and np.mean(quantiles == cells[0]) <= MAX_USUAL_SHARE:
            found.add(name)
    return found


@dataclass
class _Measurement:
    """A column's new numbers, beside training's. Neither has blanks."""

    drift: Drift
    name: str
    cells: NDArray
    quantiles: NDArray

    def in_other_units(self) -> Iterator[Excess]:
        """Zero is zero in any unit, so the sizes of the other numbers are compared."""
        sizes = np.abs(self.cells[self.cells != 0])
        usual = np.abs(self.quantiles[self.quantiles != 0])
        low, high = self.drift.profile.ends[self.name]
        # Where the range takes in 0, the quantiles show only roughly how small a size can be.
        smallest = low if low > 0 else usual.min() / MIN_FACTOR
        larger = sizes[sizes > max(-low, high)]
        smaller = sizes[sizes < smallest]
        for beyond, word, sign in ((larger, "larger", 1), (smaller, "smaller", -1)):
            if not len(beyond) or len(beyond) < MIN_BEYOND_SHARE * len(sizes):
                continue
            factor = (np.median(beyond) / np.median(usual)) ** sign
            if factor >= MIN_FACTOR and np.ptp(beyond):
                sort = f"seems to be in other units: it is about {factor:,.0f} times {word}"
                yield self._excess(sort, len(beyond), 0)

    def with_one_value(self, is_one_segment: bool) -> Iterator[Excess]:
        """Yield the commonest value if it is a code for "unknown", or if it fills the column."""
        values, counts = np.unique(self.cells, return_counts=True)
        low, high = self.drift.profile.ends[self.name]
        distances = np.maximum(low - values, values - high)
        is_far = (distances > MIN_CODE_DISTANCE * (high - low)) | ((values < 0) & (low >= 0))
        is_nines = np.isin(np.abs(values), NINES) & ~np.isin(values, self.quantiles)
        is_nines &= (values < 0) | (values > self.quantiles.max())  # A price may well be 999.
        is_code = (is_far | is_nines) & (counts >= MIN_CODE_SHARE * len(self.cells))
        for value, count in zip(values[is_code].tolist(), counts[is_code].tolist(), strict=True):
            yield self._excess(f"is {self._show(value)}, which looks like a code,", count, 0)
        if len(values) > 1:
            return
        [value] = values.tolist()
        usual = float(np.mean(self.quantiles == value))
        # A batch of three-bedroom houses, or of a region with its own tax, is merely different.
        could_be_chosen = is_one_segment or len(np.unique(self.quantiles)) <= MANY_NUMBERS
        if usual < MAX_USUAL_SHARE and (value == 0 or not could_be_chosen):
            yield self._excess(f"is {self._show(value)}", len(self.cells), usual)

    def _excess(self, sort: str, count: int, usual: float) -> Excess:
        known = self.drift.expected.known(self.name)
        return Excess(self.name, sort, count, len(self.cells), usual, known)

    def _show(self, value: float) -> str:
        return self.drift.schema.show(self.name, value)
