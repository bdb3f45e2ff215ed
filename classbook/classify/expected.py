"""What training's profile leads us to expect of new rows.

A *sort* of cell is one that can be counted, such as the blank ones, or those below training's
median. Each sort has its *usual* share, which it had in training.
"""

import numpy as np
from numpy.typing import NDArray

from classbook.classify.profile import QUANTILES, Profile
from classbook.reading.kinds import Date
from classbook.reading.kinds.times import BIRTH_NAME
from classbook.reading.schema import Schema

# This is the chance of any finding, in rows that are drawn as training's were.
FALSE_ALARM_RATE = 0.05
# Three families of sorts share a column's part of that: blanks, cells never seen, and the rest.
FAMILIES = 3
CUTS = np.arange(1, 10) / 10  # A column of numbers is cut at its deciles.
SIDES = ("is below {}", "is {} or less", "is {} or more", "is above {}")


class Expected:
    """What a profile says of new rows, laid out so that one row is checked in microseconds."""

    def __init__(self, schema: Schema, profile: Profile) -> None:
        self.schema = schema
        self.profile = profile
        # This is the false-alarm rate for one family of one column.
        self.alarms = FALSE_ALARM_RATE / FAMILIES / len(schema.kinds)
        # Time passes: new dates may be later, and one night's batch has one weekday.
        dates = [name for name, kind in schema.inputs.items() if isinstance(kind, Date)]
        self.rising = {name for name in dates if not BIRTH_NAME.search(name)}
        self.calendar = {f for f, (_, part) in schema.parts.items() if part in ("month", "weekday")}
        self.numbers = [name for name in profile.ends if name not in self.calendar]
        self.ends = np.array([profile.ends[name] for name in self.numbers]).reshape(-1, 2)
        self.cuts, self.usual = self._cuts()
        # This is the smallest usual share above 0. It bounds what a few rows can show.
        self.rarest = self.usual[self.usual > 0].min(initial=1)
        # Each column of categories has the number of its values that training saw only once.
        self.singles: dict[str, float] = {
            name: list(each.rows.values()).count(1) for name, each in profile.counts.items()
        }
        # The columns' weights are kept here, as they come to be needed.
        self.weights: dict[str, float] = {}

    def known(self, name: str) -> int:
        """Return how many of a column's training cells were not blank."""
        return self.profile.rows - self.profile.blanks[name]

    def _cuts(self) -> tuple[NDArray, NDArray]:
        """Return the cuts and the usual shares, each with a row for every column of numbers.

        A column's points are its two ends and its nine deciles. There is a cut at each point, and
        another just above it, so that a pile of equal values shows. The shares are those of
        training's cells below each cut, and then those of the cells that are not below it.
        """
        width = max(map(len, self.profile.values.values()), default=1)
        grid = np.full((len(self.numbers), width), np.nan)
        for row, name in zip(grid, self.numbers, strict=True):
            row[: len(self.profile.values[name])] = np.array(self.profile.values[name], float)
        sizes = (~np.isnan(grid)).sum(axis=1, keepdims=True)
        points = np.c_[self.ends, np.take_along_axis(grid, (CUTS * sizes).astype(int), axis=1)]
        cuts = np.c_[points, np.nextafter(points, np.inf)]
        below = (grid[:, None] < cuts[..., None]).sum(axis=2) / sizes.clip(min=1)
        inside = (self.ends[:, :1] < cuts) & (cuts <= self.ends[:, 1:])
        # The shares are known only to within one quantile.
        slack = inside / sizes.clip(min=1) if self.profile.rows > QUANTILES else 0
        # `usual` has a block of columns for each of SIDES, with a share for each point.
        usual = np.c_[below + slack, 1 - below + slack].clip(max=1)
        # A usual share of 1 can never be exceeded, so it turns that sort's test off.
        usual[[name in self.rising for name in self.numbers], cuts.shape[1] :] = 1
        usual[(sizes[:, 0] == 0) | (not self.profile.counted)] = 1
        return cuts, usual
