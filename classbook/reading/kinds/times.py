"""Columns of dates and of durations. Both are read as seconds."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from math import ceil, isnan, nan, sqrt
from typing import Any

import numpy as np
import pandas as pd

from classbook.reading.columns import Column
from classbook.reading.kinds.base import DECIDING_SHARE, DoubtfulCell, Kind
from classbook.reading.kinds.numbers import is_lettered
from classbook.reading.messages import warn
from classbook.reading.options import Reading
from classbook.reading.times import (
    DAY,
    HOUR,
    MAX_HOURS_BEHIND,
    MONTHS,
    POSIX_YEAR,
    YEAR,
    choose_order,
    choose_zone,
    offset_by_clock,
    offsets_in,
    read_date,
    read_duration,
    read_slot,
)

# A stored model holds these names, so they cannot follow the locale. 1970 began on a Thursday.
WEEKDAYS = ("Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday")
# On a stopwatch, the shortest h:mm:ss is at most this many times the longest mm:ss.
MAX_STOPWATCH_GAP = 15
# Such a date does not move on with time.
BIRTH_NAME = re.compile(r"(?i)birth|born|(\b|_)dob(\b|_)")


class UnclearDates(Kind):
    """Dates such as 01/02/2024, none of which shows whether the day comes first."""

    name = "unclear dates"
    gives = ""
    advice = "its dates may have the day, month or year first. Pass --date-order dmy, mdy or ymd"


@dataclass(frozen=True)
class Date(Kind):
    """An instant, in seconds since 1970, and its place in the year, week and day."""

    name = "date"
    wanted = "a date, such as 2024-03-01"
    forgives_strays = True

    order: str | None = None  # This is one of DATE_ORDERS, or None if no cell needed one.
    # The month, weekday and hour are those of this zone: a name such as "Europe/Berlin", or seconds
    # ahead of UTC such as "+7200". It is "" if training's cells named no zone.
    zone: str = ""
    timed: bool = False  # Training's cells had a time of day.
    since: int = POSIX_YEAR  # Two digits stand for one of the hundred years from this.
    has_slots: bool = False  # In 09:00-10:00, the second time ends a slot, and is no offset.

    @classmethod
    def fits(cls, column: Column) -> bool:
        if column.plain_numbers is not None:  # Every cell must be a number such as 20240301.
            return np.fmin.reduce(column.plain_numbers) > 19e6 and column.mean(is_date) == 1
        words = [count for cell, count in column.sample.items() if not is_date(cell)]
        share = 1 - sum(words) / column.sample.total()
        # A few words, such as "never", may stand among them.
        return share >= DECIDING_SHARE or (share > 0.5 and len(words) <= 3)

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> Kind:
        shown = (choose_order(each.counts) for each in (column, *peers))
        order = column.options.date_order or next(filter(None, shown), None)
        if not (order or column.chosen) and any(map(_needs_order, column.sample)):
            return UnclearDates()

        since = _first_year(column, order)
        clocks, offsets = _read_dates(column.counts, order, since)
        if not len(clocks):
            return cls(order)
        timed = bool((clocks % DAY > 0).any())
        if _holds_slots(column):
            return cls(order, "", timed, since, has_slots=True)
        zone = getattr(getattr(column.raw.dtype, "tz", None), "key", "")
        if not zone and (zoned := np.isfinite(offsets)).any():
            zone = choose_zone(clocks[zoned], offsets[zoned])
            if (
                np.mean(offsets_in(zone, clocks - offsets)[zoned] == offsets[zoned])
                < DECIDING_SHARE
            ):
                warn(f"Column {column.name!r} has several time zones: hours go by its commonest.")
        return cls(order, zone, timed, since)

    def measure(self, cell: str, options: Reading) -> float:
        clock, offset = read_date(cell, options.date_order or self.order, self.since)
        if isnan(clock):
            return clock
        if self.has_slots and read_slot(cell):
            offset = nan
        if self.zone and isnan(offset):
            instant = clock - offset_by_clock(self.zone, clock)
            raise DoubtfulCell(
                instant, "has times with no known zone, which are taken as training's"
            )
        if not self.zone and not isnan(offset):
            raise DoubtfulCell(
                clock, "has time zones, and training's had none, so they are ignored"
            )
        # Where dots part a date, as in 1.3.2024, the day usually comes first.
        if self.order == "mdy" and not options.date_order and choose_order([cell]) == "dmy":
            raise DoubtfulCell(
                clock, "has dotted dates, read month first. If not, pass --date-order"
            )
        return clock - offset if self.zone else clock

    def read(self, cell: str, options: Reading) -> float:
        """Read one cell as any kind does, and know a date of `--missing` however it is spelt."""
        order = options.date_order or self.order
        blanks = [read_date(word, order, self.since)[0] for word in options.missing]
        if any(read_date(cell, order, self.since)[0] == blank for blank in blanks):
            return np.nan
        return super().read(cell, options)

    def parse(self, column: Column) -> np.ndarray:
        return Kind.parse(replace(self, order=self.order or choose_order(column.counts)), column)

    def remedy(self, stray: str, column: Column) -> str:
        if re.fullmatch(r"\d{5}(\.\d+)?", stray) and column.mean(is_date) < 0.5:
            return "If it is a spreadsheet's serial number, format the column as dates there."
        if is_date(stray):
            return "Say if the day or the month comes first, with --date-order."
        return ""

    def parts(self) -> dict[str, str]:
        parts = {"": "number", "month": "category", "weekday": "category"}
        return parts | ({"hour": "number"} if self.timed else {})

    def part(self, values: np.ndarray, part: str) -> Any:
        days, seconds = divmod(np.nan_to_num(self._clocks(values)), DAY)
        if part == "hour":
            return np.where(np.isnan(values), np.nan, seconds // HOUR)
        # NumPy's M8[M] and M8[D] count months and days from 1970, so a remainder picks the name.
        names, unit = (MONTHS, "M8[M]") if part == "month" else (WEEKDAYS, "M8[D]")
        places = days.astype(int).astype("M8[D]").astype(unit).astype(int)
        places = np.where(np.isnan(values), -1, places % len(names))
        return pd.array([*names, ""], "str").take(places)

    def show(self, value: float) -> str:
        moment = np.datetime64(round(self._clocks(np.array([value]))[0]), "s")
        return str(moment.astype("M8[m]" if self.timed else "M8[D]")).replace("T", " ")

    def _clocks(self, values: np.ndarray) -> np.ndarray:
        return values + offsets_in(self.zone, values) if self.zone else values


class ClockDate(Date):
    """A date as models of format 3 and earlier read it: by its own clock, whatever its zone."""

    name = "local date"

    def measure(self, cell: str, options: Reading) -> float:
        # Beside a month's name, as in 5-Jan-72, two digits stand for a year from 1976 on.
        since = 1976 if re.search("(?i)[a-z]{3}[- /.]+\\d", cell) else POSIX_YEAR
        return read_date(cell, options.date_order or self.order, since)[0]


@dataclass(frozen=True)
class Duration(Kind):
    """A length of time, in seconds."""

    name = "duration"
    wanted = "a duration, such as 0:45:00"
    forgives_strays = True
    is_quantity = True

    # 45:10 is minutes and seconds, which is the only sense that it has beside 1:02:10.
    stopwatch: bool = False
    # If training had a cell over 24:00, such as 45:10, and none such as 1:02:10, it was read as
    # hours, though it may have been minutes. This is then the median of those hours, or else 0.
    usual_hours: int = 0

    @classmethod
    def fits(cls, column: Column) -> bool:
        if (
            column.plain_numbers is not None
            or column.mean(lambda c: np.isfinite(read_duration(c))) < DECIDING_SHARE
        ):
            return False
        # A bare 5m is likelier to be metres or millions than minutes.
        metres = column.mean(re.compile("[-+]?[0-9.,]+ ?[mM]").fullmatch) >= DECIDING_SHARE
        return not metres and not is_lettered(column)

    @classmethod
    def learn(cls, column: Column, peers: Sequence[Column] = ()) -> Kind:
        clocks = [cell for cell in column.counts if np.isfinite(read_duration(cell))]
        short = [cell for cell in clocks if cell.count(":") == 1]
        long = [cell for cell in clocks if cell.count(":") == 2]
        if not long:
            seconds = np.array(list(map(read_duration, short)))
            may_be_minutes = np.any(seconds > DAY)
            return cls(usual_hours=ceil(np.median(seconds) / HOUR) if may_be_minutes else 0)
        return cls(stopwatch=bool(short) and not _are_times_of_day(short, long))

    def measure(self, cell: str, options: Reading) -> float:
        seconds = read_duration(cell, self.stopwatch)
        if not self.usual_hours or cell.count(":") != 2:
            return seconds
        # A spreadsheet saves 45:10 as 45:10:00, so only a cell that does not end in :00 is surely
        # h:mm:ss. Any other is taken for that if 60 times its length is nearer to training's usual
        # one, as a ratio.
        is_far_too_short = 0 < seconds * sqrt(60) < self.usual_hours * HOUR
        if seconds % 60 > 0 or is_far_too_short:
            # Training's minutes were read as hours, so this cell is multiplied by 60 to match them.
            raise DoubtfulCell(60 * seconds, "has h:mm:ss, so training's 45:10 is taken for mm:ss")
        return seconds

    def show(self, value: float) -> str:
        sign = "-" if value < 0 else ""
        return f"{sign}{timedelta(seconds=round(abs(value)))}"


def _read_dates(cells: Collection[str], order: str | None, since: int) -> np.ndarray:
    """Return 2 x n: the clock and the offset of each cell that is a date."""
    dates = np.array([read_date(cell, order, since) for cell in cells]).reshape(-1, 2)
    return dates[np.isfinite(dates[:, 0])].T


def _holds_slots(column: Column) -> bool:
    """Say whether the second time in cells such as 09:00-10:00 ends a slot, and is no offset.

    It does if one is too late to be any zone's offset, or if each is later than its first time.
    """
    if not any(map(read_slot, column.sample)):
        return False
    starts, ends = np.transpose(list(filter(None, map(read_slot, column.counts))))
    # A first time of 00:00 is no sign, as that is how a day with a zone is written.
    all_run_forwards = np.all((starts > 0) & (starts < ends))
    return bool(all_run_forwards or ends.max() > MAX_HOURS_BEHIND * HOUR)


def _first_year(column: Column, order: str | None) -> int:
    """Return the first of the hundred years that two digits are to stand for.

    Several first years are tried, and the one under which the dates span the least time wins:
    50 to 05 is read as 1950 to 2005. The hundred years are then centred on those dates.
    """
    latest = POSIX_YEAR
    is_of_birth = BIRTH_NAME.search(column.name)
    if is_of_birth:  # Nobody is born in the future.
        latest = min(latest, date.today().year - 99)
    readings = [_read_dates(column.sample, order, first)[0] for first in range(latest, 1910, -10)]
    dates = min(readings, key=lambda each: np.ptp(each) if len(each) else 0)
    if not len(dates) or np.ptp(dates) >= 99 * YEAR:
        return POSIX_YEAR
    middle_year = 1970 + (dates.min() + dates.max()) / 2 / YEAR
    centred = round(middle_year) - 50
    return min(centred, latest) if is_of_birth else centred


def _are_times_of_day(short: list[str], long: list[str]) -> bool:
    """Say whether cells such as 14:30 lie among those such as 14:30:15, when read as hours."""
    if any(cell.lower().endswith("m") for cell in (*short, *long)):  # This is AM or PM.
        return True
    as_hours = np.array(list(map(read_duration, short)))
    others = np.array(list(map(read_duration, long)))
    if as_hours.max() >= DAY:
        return False
    if len(short) < len(long):  # A program drops the seconds only where they are 00.
        return bool(others.min() <= np.median(as_hours) <= others.max())
    # On a stopwatch, the cells with hours would lie not far above the longest without.
    return bool(MAX_STOPWATCH_GAP * as_hours.max() / 60 < others.min() and others.max() < DAY)


def is_date(cell: str) -> bool:
    """Say whether a cell is a date, with either the day or the month first."""
    return any(not isnan(read_date(cell, order)[0]) for order in ("dmy", "mdy"))


def _needs_order(cell: str) -> bool:
    return bool(np.isnan(read_date(cell, None)[0])) and is_date(cell)
