"""Columns of dates and of durations. Both are parsed into seconds."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from classbook.errors import InputError
from classbook.reading.columns import Column
from classbook.reading.kinds.base import MOST, Kind, LeftOut, describe_strays, remedy
from classbook.reading.kinds.numbers import is_lettered
from classbook.reading.messages import some, warn
from classbook.reading.options import DATE_ORDERS
from classbook.reading.times import DAY, HOUR, MONTHS, choose_order, read_dates, to_durations
from classbook.reading.zones import choose_zone, clock_ahead

AS_WRITTEN = "as written"  # in place of a zone: the clock counts, whatever zone stands beside it
# A stored model holds these names, so they cannot follow the locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class UnclearDates(LeftOut):
    name = "unclear dates"
    advice = "its dates may have the day or the month first. Pass --date-order dmy or mdy"


@dataclass(frozen=True)
class Date(Kind):
    """An instant, in seconds since 1970, and its place in the year, week and day."""

    name = "date"

    order: str | None = None  # of day and month
    zone: str = ""  # whose clock gives the parts, if training's cells named any
    timed: bool = False  # they had a time of day

    @classmethod
    def fits(cls, column: Column) -> bool:
        return _has_digits(column) and any(
            read_dates(column.sample, order)[0].notna().mean() >= MOST for order in DATE_ORDERS
        )

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> Kind:
        shown = (choose_order(each.filled) for each in (column, *peers))
        order = column.options.date_order or next(filter(None, shown), None)
        clocks, offsets = read_dates(column.filled, order)
        if not (order or column.chosen) and _has_either_order(column.filled[clocks.isna()]):
            return UnclearDates()
        zone = getattr(getattr(column.raw.dtype, "tz", None), "key", None)
        zone = zone or choose_zone(clocks - offsets, offsets)
        return cls(order, zone, timed=bool((clocks % DAY > 0).any()))

    def parse(self, column: Column) -> np.ndarray:
        order = column.options.date_order or self.order or choose_order(column.filled)
        clocks, offsets = read_dates(column.filled, order)
        if _has_either_order(strays := column.filled[clocks.isna()]):
            raise InputError(
                f"{column.source}, row {strays.index[0]}: {some(strays.head(1))} does not fit "
                f"column {column.name!r}, whose dates may have the day or the month first. "
                "Say which, with --date-order dmy or mdy."
            )
        if self.zone not in ("", AS_WRITTEN):
            guess = clocks - self._ahead(clocks)  # which is right, but for a change of the clocks
            clocks = clocks - offsets.fillna(self._ahead(guess))
        elif not self.zone and offsets.count():
            warn(
                f"{column.source}: column {column.name!r} has time zones, and training's had "
                "none, so its times are read as they are written."
            )
        return _with_blanks(column, clocks, "a date, such as 2024-03-01")

    def parts(self) -> dict[str, str]:
        parts = {"": "number", "month": "category", "weekday": "category"}
        return parts | ({"hour": "number"} if self.timed else {})

    def part(self, values: np.ndarray, part: str) -> Any:
        if not part:
            return values
        clocks = pd.Series(values) + self._ahead(pd.Series(values))
        if part == "hour":
            return (clocks % DAY // HOUR).to_numpy()
        dates = pd.to_datetime(clocks // 1, unit="s").dt
        names, places = (
            (MONTHS, dates.month - 1) if part == "month" else (WEEKDAYS, dates.day_of_week)
        )
        return places.map(dict(enumerate(names))).astype("str").fillna("").array

    def show(self, value: float) -> str:
        moment = pd.Timestamp(round(value + self._ahead(pd.Series([value]))[0]), unit="s")
        return moment.strftime("%Y-%m-%d" + " %H:%M" * self.timed)

    def _ahead(self, instants: pd.Series) -> pd.Series:
        return 0 * instants if self.zone in ("", AS_WRITTEN) else clock_ahead(instants, self.zone)


@dataclass(frozen=True)
class Duration(Kind):
    name = "duration"

    stopwatch: bool = False  # 45:10 is minutes and seconds, the only sense it has beside 1:02:10

    @classmethod
    def fits(cls, column: Column) -> bool:
        if not _has_digits(column) or is_lettered(column):
            return False
        metres = column.sample.str.fullmatch("[-+]?[0-9.,]+ ?[mM]").mean() >= MOST  # or millions
        return not metres and to_durations(column.sample).notna().mean() >= MOST

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> Kind:
        return cls(stopwatch=set(column.filled.str.count(":")) >= {1, 2})

    def parse(self, column: Column) -> np.ndarray:
        seconds = to_durations(column.filled, self.stopwatch)
        return _with_blanks(column, seconds, "a duration, such as 0:45:00")

    def show(self, value: float) -> str:
        return "-" * (value < 0) + str(timedelta(seconds=round(abs(value))))


def _has_digits(column: Column) -> bool:
    return column.plain is None and column.sample.str.contains("[0-9]").mean() >= MOST


def _has_either_order(cells: pd.Series) -> bool:
    return len(cells) > 0 and any(read_dates(cells, order)[0].count() for order in DATE_ORDERS)


def _with_blanks(column: Column, seconds: pd.Series, wanted: str) -> np.ndarray:
    """Return a value for every row. A few words, such as "never", are blanks."""
    if len(strays := column.filled[seconds.isna()]):
        fault = describe_strays(column, strays, wanted)
        if len(strays) > seconds.count():
            raise InputError(f"{fault} {remedy(column, strays)}")
        warn(f"{fault} Such a cell is read as a blank.")
    return seconds.reindex(column.chunk.index).to_numpy()
