"""Columns of dates and of durations. Both are read as seconds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd

from classbook.reading.columns import Column
from classbook.reading.kinds.base import MOST, Doubt, Kind
from classbook.reading.kinds.numbers import is_lettered
from classbook.reading.options import DATE_ORDERS, Reading
from classbook.reading.times import (
    DAY,
    HOUR,
    MONTHS,
    choose_order,
    choose_zone,
    clock_of,
    offsets_in,
    read_date,
    read_duration,
)

AS_WRITTEN = "as written"  # in place of a zone: the clock counts, whatever zone stands beside it
# A stored model holds these names, so they cannot follow the locale. 1970 began on a Thursday.
WEEKDAYS = ("Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday")
EPOCH = datetime(1970, 1, 1)


class UnclearDates(Kind):
    name, gives = "unclear dates", ""
    advice = "its dates may have the day or the month first. Pass --date-order dmy or mdy"


@dataclass(frozen=True)
class Date(Kind):
    """An instant, in seconds since 1970, and its place in the year, week and day."""

    name, wanted, forgiving = "date", "a date, such as 2024-03-01", True

    order: str | None = None  # of day and month
    zone: str = ""  # whose clock gives the parts, if training's cells named any
    timed: bool = False  # they had a time of day

    @classmethod
    def fits(cls, column: Column) -> bool:
        return column.plain is None and column.mean(_is_date) >= MOST

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> Kind:
        shown = (choose_order(each.counts) for each in (column, *peers))
        order = column.options.date_order or next(filter(None, shown), None)
        clocks, offsets = np.array([read_date(c, order) for c in ("", *column.counts)]).T
        unread = (
            cell for cell, clock in zip(column.counts, clocks[1:], strict=True) if clock != clock
        )
        if not (order or column.chosen) and any(map(_is_date, unread)):
            return UnclearDates()
        zone = getattr(getattr(column.raw.dtype, "tz", None), "key", "")
        if not zone and (zoned := np.isfinite(clocks + offsets)).any():
            zone = choose_zone(clocks[zoned], offsets[zoned])
        return cls(order, zone, timed=bool((clocks % DAY > 0).any()))

    def measure(self, cell: str, options: Reading) -> float:
        clock, offset = read_date(cell, options.date_order or self.order)
        if clock != clock or self.zone == AS_WRITTEN:
            return clock
        if self.zone and offset != offset:
            return (
                (EPOCH + timedelta(seconds=clock)).replace(tzinfo=clock_of(self.zone)).timestamp()
            )
        if not self.zone and offset == offset:
            raise Doubt(clock, "has time zones, and training's had none, so they are ignored")
        return clock - offset if self.zone else clock

    def parse(self, column: Column) -> np.ndarray:
        return Kind.parse(replace(self, order=self.order or choose_order(column.counts)), column)

    def remedy(self, stray: str, column: Column) -> str:
        return "Say if the day or the month comes first, with --date-order." * _is_date(stray)

    def parts(self) -> dict[str, str]:
        parts = {"": "number", "month": "category", "weekday": "category"}
        return parts | ({"hour": "number"} if self.timed else {})

    def part(self, values: np.ndarray, part: str) -> Any:
        days, seconds = divmod(np.nan_to_num(self._clocks(values)), DAY)
        if part == "hour":
            return np.where(values == values, seconds // HOUR, np.nan)
        names, unit = (MONTHS, "M8[M]") if part == "month" else (WEEKDAYS, "M8[D]")
        places = days.astype(int).astype("M8[D]").astype(unit).astype(int)
        return pd.array([*names, ""], "str").take(
            np.where(values == values, places % len(names), -1)
        )

    def show(self, value: float) -> str:
        moment = np.datetime64(round(self._clocks(np.array([value]))[0]), "s")
        return str(moment.astype("M8[m]" if self.timed else "M8[D]")).replace("T", " ")

    def _clocks(self, values: np.ndarray) -> np.ndarray:
        return values if self.zone in ("", AS_WRITTEN) else values + offsets_in(self.zone, values)


@dataclass(frozen=True)
class Duration(Kind):
    name, wanted, forgiving = "duration", "a duration, such as 0:45:00", True

    stopwatch: bool = False  # 45:10 is minutes and seconds, the only sense it has beside 1:02:10

    @classmethod
    def fits(cls, column: Column) -> bool:
        if column.plain is not None or column.mean(lambda c: np.isfinite(read_duration(c))) < MOST:
            return False
        metres = column.mean(re.compile("[-+]?[0-9.,]+ ?[mM]").fullmatch) >= MOST  # or millions
        return not metres and not is_lettered(column)

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> Kind:
        return cls(stopwatch={cell.count(":") for cell in column.counts} >= {1, 2})

    def measure(self, cell: str, options: Reading) -> float:
        return read_duration(cell, self.stopwatch)

    def show(self, value: float) -> str:
        return "-" * (value < 0) + str(timedelta(seconds=round(abs(value))))


def _is_date(cell: str) -> bool:
    return any(abs(read_date(cell, order)[0]) >= 0 for order in DATE_ORDERS)
