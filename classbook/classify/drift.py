"""Which columns of new rows are unlike the training data's.

Each sort of cell, such as blank, unknown, or below training's median, is counted and put to the
test in `excess`. The false-alarm rate is divided among all the sorts in all the columns
(Bonferroni).
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from classbook.classify.excess import MIN_CHANGE, DriftFinding, cohens_h
from classbook.classify.profile import QUANTILES, SAMPLE_ROWS, Profile, is_strange
from classbook.reading.frames import Columns
from classbook.reading.kinds import Date
from classbook.reading.kinds.times import BIRTH_NAME
from classbook.reading.messages import format_list
from classbook.reading.schema import Schema
from classbook.reading.spellings import count_values
from classbook.reading.times import YEAR
from classbook.search.text.words import readable_words

# This is the chance of any finding, in rows that are drawn as training's were.
FALSE_ALARM_RATE = 0.05
# Three families of sorts share a column's part of that: blanks, cells never seen, and the rest.
FAMILIES = 3
# The first batch is sampled down to this many rows, and later ones at the same rate.
WATCHED_ROWS = 1000
CUTS = np.arange(1, 10) / 10
SIDES = ("is below {}", "is {} or less", "is {} or more", "is above {}")
TEXT_END_LENGTH = 500  # This many characters at each end of a text stand for it.
LIFETIME = 50 * YEAR  # A date that is later by more than this stands for "never".
# A number is far out at this many times the width of training's range, from its other end.
MIN_FAR_WIDTHS = 2


class Expected:
    """What a profile says of new rows, laid out so that one row is checked in microseconds."""

    def __init__(self, schema: Schema, profile: Profile) -> None:
        self.schema = schema
        self.profile = profile
        self.alarms = FALSE_ALARM_RATE / FAMILIES / len(schema.kinds)
        # Time passes: new dates may be later, and one night's batch has one weekday.
        dates = [name for name, kind in schema.inputs.items() if isinstance(kind, Date)]
        self.rising = {name for name in dates if not BIRTH_NAME.search(name)}
        self.calendar = {f for f, (_, part) in schema.parts.items() if part in ("month", "weekday")}
        self.numbers = [name for name in profile.ends if name not in self.calendar]
        self.ends = np.array([profile.ends[name] for name in self.numbers]).reshape(-1, 2)
        self.cuts, self.usual = self._cuts()
        # This is the share of the rarest sort within the ends.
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


class Drift:
    """Counts the sorts of cell in new rows, batch by batch."""

    def __init__(self, expected: Expected) -> None:
        self.expected = expected
        self.profile = expected.profile
        self.schema = expected.schema
        self.rows = 0
        # This share of the rows is watched. The first batch sets it.
        self.rate = 0.0
        self.blanks = dict.fromkeys(self.schema.kinds, 0)
        self.below = np.zeros(expected.cuts.shape)
        self.sample = np.zeros((len(expected.numbers), 0))  # This is numbers x rows.
        self.outside: dict[str, list[float]] = defaultdict(list)
        # Each column of categories or text has its counts.
        self.cells: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, rows: Columns) -> None:
        count = len(next(iter(rows.values())))
        self.rate = self.rate or min(1, WATCHED_ROWS / max(1, count))
        if self.rate < 1:
            drawn = np.flatnonzero(np.random.default_rng(self.rows).random(count) < self.rate)
            rows = {name: column[drawn] for name, column in rows.items()}
            count = len(drawn)
        self.rows += count
        for name, kind in self.schema.kinds.items():
            if kind != "number":
                self._add_cells(name, rows[name], is_text=kind == "text")
            elif name in self.expected.calendar or name not in self.profile.ends:
                self.blanks[name] += int(np.isnan(rows[name]).sum())
        if names := self.expected.numbers:
            self._add_numbers(np.array([rows[name] for name in names]))

    def _add_cells(self, name: str, cells: NDArray, is_text: bool) -> None:
        for cell, copies in count_values(cells).items():
            if is_text and len(cell) > 2 * TEXT_END_LENGTH:
                cell = f"{cell[:TEXT_END_LENGTH]} {cell[-TEXT_END_LENGTH:]}"
            self.cells[name][cell] += copies
        self.blanks[name] += self.cells[name].pop("", 0)

    def _add_numbers(self, X: NDArray) -> None:
        """X is numbers x rows."""
        names = self.expected.numbers
        ends = self.expected.ends
        self.sample = np.hstack([self.sample, X]) if self.sample.size else X
        if self.sample.shape[1] > SAMPLE_ROWS:
            self.sample = self.sample[:, ::2]
        self.below += (X[:, None] < self.expected.cuts[..., None]).sum(axis=2)
        is_within = (ends[:, :1] <= X) & (ends[:, 1:] >= X)
        for j in np.flatnonzero(~is_within.all(axis=1)):
            self.blanks[names[j]] += int(np.isnan(X[j]).sum())
            self.outside[names[j]] += X[j, (X[j] < ends[j, 0]) | (X[j] > ends[j, 1])].tolist()

    def findings(self) -> list[DriftFinding]:
        """Return the largest change in each feature that has one."""
        found: dict[str, DriftFinding] = {}
        for excess in chain(self._blanks(), self._far_numbers(), self._numbers(), self._words()):
            rival = found.get(excess.feature)
            if (rival is None or excess.size > rival.size) and excess.is_real(self.expected.alarms):
                found[excess.feature] = excess
        return list(found.values())

    def _blanks(self) -> Iterator[DriftFinding]:
        rows = self.profile.rows
        for name, count in self.blanks.items():
            if count and (self.profile.counted or count == self.rows):
                usual = self.profile.blanks[name] / rows
                yield DriftFinding(name, "is blank", count, self.rows, usual, rows)

    def _far_numbers(self) -> Iterator[DriftFinding]:
        """Yield the possible findings of numbers that lie far outside training's range.

        A number's `times` is its distance from the range's other end, in widths of the range. With
        a tail no heavier than Cauchy's, a number k times as far out as any of n training values is
        as rare as the farthest of k * n.
        """
        for name, values in self.outside.items():
            low, high = self.profile.ends[name]
            x = np.array(values)
            x = x[(x < low) | (x > high + LIFETIME)] if name in self.expected.rising else x
            with np.errstate(all="ignore"):
                times = 1 + np.maximum(low - x, x - high) / (high - low or max(1, abs(high)))
                if low >= 1:  # Numbers in a larger unit stay near the range, but fall far under it.
                    times = np.maximum(times, np.where(x > 0, low / x, 0))
            reaches = times[times >= MIN_FAR_WIDTHS].clip(max=1e6)
            show = partial(self.schema.show, name)
            for k in (reaches.min(), np.median(reaches)) if len(reaches) else ():
                far = x[times >= k].tolist()
                # A number k ranges out is k times less likely than one just outside, as if training
                # had been that much larger. Two values of k are tried.
                known = k * self.expected.known(name)
                sort = f"has numbers far outside {show(low)} to {show(high)}"
                examples = list(map(show, far[:20]))
                yield DriftFinding(
                    name,
                    sort,
                    len(far),
                    self._filled(name),
                    usual=0,
                    known=known,
                    rivals=2,
                    examples=examples,
                )

    def _numbers(self) -> Iterator[DriftFinding]:
        """Yield the possible findings of too many numbers on one side of a cut, largest first."""
        expected = self.expected
        rivals = self.expected.usual.shape[1]
        if not self.outside and expected.rarest**self.rows > expected.alarms / rivals:
            return  # There are too few rows to show anything.
        filled = np.array([self._filled(name) for name in expected.numbers]).reshape(-1, 1)
        counts = np.hstack([self.below, filled - self.below])
        changes = cohens_h(counts / filled.clip(min=1), expected.usual)
        # A p-value is never under usual ** count, which rules most sorts out cheaply.
        suspects = (changes >= MIN_CHANGE) & (expected.usual**counts <= expected.alarms / rivals)
        places = np.argwhere(suspects)
        sides, points = divmod(places[:, 1], rivals // len(SIDES))
        # Of equal changes, "0 or less" reads better than "below 1".
        is_strict = np.isin(sides, (0, 3))
        for i in np.lexsort((is_strict, -changes[suspects])):
            j, place = places[i]
            side = sides[i]
            point = points[i]
            name = expected.numbers[j]
            sort = SIDES[side].format(self.schema.show(name, float(expected.cuts[j, point])))
            known = min(expected.known(name), SAMPLE_ROWS)
            usual = expected.usual[j, place]
            is_every_cell = counts[j, place] == filled[j, 0]  # Any cell is then an example.
            first = self.sample[j, :3].tolist()
            shown = [self.schema.show(name, x) for x in first if is_every_cell and not np.isnan(x)]
            yield DriftFinding(
                name, sort, counts[j, place], filled[j, 0], usual, known, rivals, shown
            )

    def _words(self) -> Iterator[DriftFinding]:
        for name, cells in self.cells.items():
            if cells and self.expected.known(name) and name not in self.expected.calendar:
                yield from (
                    self._categories(name) if name in self.profile.counts else self._texts(name)
                )

    def _categories(self, name: str) -> Iterator[DriftFinding]:
        terms = self.profile.counts[name]
        counts = {cell: count for cell in self.cells[name] if (count := terms[cell])}
        unknown = [cell for cell in self.cells[name] if cell not in counts]
        # New categories come as often as training had ones seen once (Good and Turing).
        sort = "has values that training never saw"
        yield from self._unknown(name, sort, unknown, self.expected.singles[name])
        yield from self._too_common(name, counts, n_rivals=len(terms.rows))

    def _texts(self, name: str) -> Iterator[DriftFinding]:
        cells = self.cells[name]
        texts = zip(cells, readable_words(cells), strict=True)
        unknown = [cell for cell, words in texts if is_strange(words, self.profile.words[name])]
        sort = "has mostly words that training never saw"
        yield from self._unknown(name, sort, unknown, self.profile.strange[name])
        [(commonest, _)] = cells.most_common(1)
        counts = {commonest: self.profile.repeated[name]}
        yield from self._too_common(name, counts, n_rivals=self.expected.known(name))

    def _unknown(
        self, name: str, sort: str, cells: list[str], n_in_training: float
    ) -> Iterator[DriftFinding]:
        if count := sum(self.cells[name][cell] for cell in cells):
            known = self.expected.known(name)
            usual = min(1, n_in_training / known)
            examples = [format_list([cell]) for cell in cells[:3]]
            yield DriftFinding(name, sort, count, self._filled(name), usual, known, 1, examples)

    def _too_common(
        self, name: str, training_counts: Mapping[str, float], n_rivals: int
    ) -> Iterator[DriftFinding]:
        if not self.profile.counted:
            return
        known = self.expected.known(name)
        for cell, n_in_training in training_counts.items():
            count = self.cells[name][cell]
            usual = min(1, n_in_training / known)
            if usual**count <= self.expected.alarms:
                sort = f"is {format_list([cell])}"
                yield DriftFinding(name, sort, count, self._filled(name), usual, known, n_rivals)

    def _filled(self, name: str) -> int:
        return self.rows - self.blanks[name]
