"""Dates, time zones and durations as people write them, in seconds."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from math import nan
from zoneinfo import ZoneInfo

import isodate
import numpy as np
import pandas as pd

HOUR = 3600
DAY = 86_400
YEAR = 365.25 * DAY
POSIX_YEAR = 1969  # Two digits stand for a year from this one on, unless training shows otherwise.
SHORTEST_MONTH = 28
LONGEST_MONTH = 31
FIRST_DAYS = 3  # Daily data has one of a month's first few days, even with no weekends.
# Fewer different days or months than these show nothing about the order of a date's numbers.
MIN_DAYS = 8
MIN_MONTHS = 4
MAX_HOURS_BEHIND = 12
MAX_LENGTH = 80  # No date is longer.
# Zones have rules for this long on either side of 1970, and none for a stand-in such as 9999-12-31.
MAX_ZONED_SECONDS = 200 * YEAR
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

_MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*\.?"
_YEAR = r"(?:\d\d){1,2}"
# Either the day or the month comes first, perhaps after a weekday.
_TWO_WAYS = re.compile(r"(?:[A-Za-z]{3,9},? )?(\d{1,2})([-/.])(\d{1,2})[-/.](\d{4}|\d{2})")
# The lines match, for example, 2024-03-01 or 20240301; 1.3.2024; and 1 Mar 2024 or March 1, 2024.
_DAYS = (
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{4}-\d{2}|(?:19|20)\d{6}",
    r"\d{1,2}[-/.]\d{1,2}[-/.]\d{4}|\d{1,2}[-/]\d{1,2}[-/]\d{2}|\d{2}\.\d{2}\.\d{2}",
    rf"(?:\d{{1,2}}(?:st|nd|rd|th|\.)?[- /]?{_MONTH},?[- /]?|{_MONTH} +\d{{1,2}}[a-z]*,? ){_YEAR}",
)
_DAY = re.compile(
    rf"(?ai)(?:[a-z]{{3,9}}, |(?:mon|tue|wed|thu|fri|sat|sun)\w* )?({'|'.join(_DAYS)})"
)
# The groups of _CLOCK are hours, minutes, seconds and AM or PM. It also reads durations, so hours
# may have six digits. Those of _ZONE are a name, and an offset's sign, hours and minutes.
_CLOCK = r"(\d{1,6}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?\s?([ap]m)?"
_ZONE = r"(?: ?(Z|UTC|[A-Z]{2,3}T))?(?: ?([+-])(\d\d?):?(\d{0,2}))?(?: \([a-z ]+\))?"
# The time follows the day or, as in `Dec 19 10:40:59 2023`, stands inside it. A web server's log
# parts the two by a colon, as in 01/Mar/2024:15:00.
_TIME = re.compile(rf"(?i)(?:T|:(?<=\d{{4}}:)|,?(?: at)? +){_CLOCK}{_ZONE}(?=$| \d{{4}}$)")
_SLOT = re.compile(r" (\d\d?:\d\d) ?-(\d\d?:\d\d)$")
_COMPACT = re.compile(r"(?<=^\d{8}T)(\d\d)(\d\d)(\d\d)")
_UNIT = r"(?:days?|d|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s|ms)"
_SPELT = rf"(?ai)-?(?:[\d.]+ ?{_UNIT},? ?)+(?:\+?\d+:\d\d:[\d.]+)?"
_ISO_DURATION = re.compile(r"-?P(?=T?\d)[\d.,YMWDTHS]+[YMWDHS]")

# These are hours ahead of UTC. IST is left out, as India, Ireland and Israel each have their own.
_NAMED = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_NAMED |= {"EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
_NAMED |= {"SGT": 8, "HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
# There is one zone for each widely kept rule of summer time.
_SEASONAL = (
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"),
    *("America/Anchorage", "America/Halifax", "America/St_Johns", "America/Santiago"),
    *("Europe/London", "Europe/Berlin", "Europe/Helsinki", "Asia/Jerusalem", "Africa/Cairo"),
    *("Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland"),
)


def read_date(cell: str, order: str | None, since: int = POSIX_YEAR) -> tuple[float, float]:
    """Return seconds since 1970 by the cell's own clock, and how far that is ahead of UTC.

    What the cell does not say is NaN. Without an `order`, a cell such as 01/02/2024 is no date. A
    year of two digits is one of the hundred `since` that year.
    """
    if len(cell) > MAX_LENGTH:
        return nan, nan
    if not (found := _TIME.search(cell := _COMPACT.sub(r"\1:\2:\3", cell))):
        return _midnight(cell, order, since), nan
    hours, minutes, seconds, am_or_pm, zone, sign, more_hours, more_minutes = found.groups("")
    day = _midnight(cell[: found.start()] + cell[found.end() :], order, since)
    ahead = _NAMED.get(zone.upper(), nan)
    # No zone is so far behind, so in 14:00-15:00 the second time ends a slot.
    if sign and not (sign == "-" and int(more_hours) > MAX_HOURS_BEHIND):
        ahead = float(sign + more_hours) + float(sign + (more_minutes or "0")) / 60
    clock = day + _seconds(hours, minutes, seconds, am_or_pm)
    offset = ahead * HOUR if abs(ahead) < 24 else nan
    return clock, offset


def read_slot(cell: str) -> tuple[float, float] | None:
    """Return the two times, in seconds, of a cell that ends as 09:00-10:00 does.

    The second may instead be an offset from UTC, which the cell alone cannot show.
    """
    found = _SLOT.search(cell)
    return (read_duration(found[1]), read_duration(found[2])) if found else None


def choose_order(cells: Iterable[str]) -> str | None:
    """Return the order that dates such as 01/02/2024 are in, if any of them shows it."""
    found = [match.groups() for match in map(_TWO_WAYS.match, cells) if match]
    if any(int(second) > 12 for _, _, second, _ in found):
        return "mdy"
    firsts, months, lasts = ({int(each[place]) for each in found} for place in (0, 2, 3))
    if _may_have_year_first(firsts, months, lasts):
        fills_months = len(months) > 1 and min(lasts) <= FIRST_DAYS and max(lasts) >= SHORTEST_MONTH
        if fills_months:
            return "ymd"
        # With dashes the year may or may not be first, so the user must say. Other marks seldom
        # follow a year.
        if all(mark == "-" for _, mark, _, _ in found):
            return None
    return "dmy" if any(int(first) > 12 or mark == "." for first, mark, _, _ in found) else None


def _may_have_year_first(firsts: set[int], months: set[int], lasts: set[int]) -> bool:
    """Say whether the last numbers of dates such as 24-03-15 look more like days than the first."""
    if not lasts or min(lasts) < 1 or max(lasts) > LONGEST_MONTH or _are_month_ends(firsts):
        return False
    if _are_month_ends(lasts):
        # This may be monthly data, as from 20-01-01 to 24-12-01. If the first numbers were days,
        # they would vary more than this over so many months.
        return len(months) >= MIN_MONTHS and 0 < max(firsts) - min(firsts) < SHORTEST_MONTH / 2
    is_daily = len(months) == 1 or (min(lasts) <= FIRST_DAYS and max(lasts) >= SHORTEST_MONTH)
    return is_daily and len(lasts) >= MIN_DAYS and len(lasts) > 2 * len(firsts)


def _are_month_ends(days: set[int]) -> bool:
    """Say whether all are near a month's start, or all near its end, as in monthly data."""
    return max(days) <= FIRST_DAYS + 1 or min(days) >= SHORTEST_MONTH


def choose_zone(clocks: np.ndarray, offsets: np.ndarray) -> str:
    """Return the zone that gives most of the times their offsets: a name, or a fixed offset."""
    distinct, counts = np.unique(offsets, return_counts=True)
    zones = [f"{distinct[counts.argmax()]:+.0f}"]
    if len(distinct) > 1:
        zones += _SEASONAL
    return max(zones, key=lambda zone: (offsets_in(zone, clocks - offsets) == offsets).sum())


def offsets_in(zone: str, instants: np.ndarray) -> np.ndarray:
    """Return the seconds that a zone is ahead of UTC, at each instant."""
    utc = pd.to_datetime(
        instants.clip(-MAX_ZONED_SECONDS, MAX_ZONED_SECONDS) // 1, unit="s", utc=True
    )
    local = utc.tz_convert(_clock_of(zone)).tz_localize(None)
    return (local - utc.tz_localize(None)).total_seconds().to_numpy()


def offset_by_clock(zone: str, clock: float) -> float:
    """Return the seconds that a zone is ahead of UTC, when its own clock shows this time."""
    epoch = datetime(1970, 1, 1, tzinfo=_clock_of(zone))
    local = epoch + timedelta(seconds=max(-MAX_ZONED_SECONDS, min(clock, MAX_ZONED_SECONDS)))
    return (local.utcoffset() or timedelta()).total_seconds()


def _clock_of(zone: str) -> tzinfo:
    return timezone(timedelta(seconds=int(zone))) if zone[0] in "+-" else ZoneInfo(zone)


def read_duration(cell: str, stopwatch: bool = False) -> float:
    """Return seconds, or NaN. 1:30 is 90 minutes, but on a `stopwatch` 90 seconds."""
    if found := re.fullmatch(f"(?ai){_CLOCK}", cell):
        return _seconds(*found.groups("")) / (60 if stopwatch and not found[3] else 1)
    if _ISO_DURATION.fullmatch(cell):
        return _iso_seconds(cell)
    if not re.fullmatch(_SPELT, cell):
        return nan
    spelt = re.sub(r"(hr|min|sec)s", r"\1", cell.lower())
    try:
        return pd.Timedelta(re.sub(r"d\b", "D", spelt)) / pd.Timedelta(seconds=1)
    except (ValueError, OverflowError):
        return nan


def _iso_seconds(cell: str) -> float:
    """A month or a year has no fixed length, and gets its mean one."""
    try:
        duration = isodate.parse_duration(cell)
    except (ValueError, OverflowError):
        return nan
    if isinstance(duration, timedelta):
        return duration.total_seconds()
    return float(duration.years + duration.months / 12) * YEAR + duration.tdelta.total_seconds()


def _seconds(hours: str, minutes: str, seconds: str, am_or_pm: str) -> float:
    hour = float(hours or 0)
    if am_or_pm:
        hour = hour % 12 + (12 if am_or_pm.lower() == "pm" else 0)
    return hour * HOUR + int(minutes or 0) * 60 + float(seconds.replace(",", ".") or 0)


@lru_cache(2**15)
def _midnight(cell: str, order: str | None, since: int) -> float:
    if not (found := _DAY.fullmatch(cell)):
        return nan
    numbers = re.findall(r"\d+", re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", found[1]))
    if name := re.search(f"(?i){_MONTH}", found[1]):
        month = str(1 + MONTHS.index(name[0][:3].title()))
        day, year = numbers
    elif len(numbers[0]) == 4:
        year, month, day = [*numbers, "1"][:3]
    elif order == "ymd":
        year, month, day = numbers
    elif order:
        month, day, year = (numbers[j] for j in ((1, 0, 2) if order == "dmy" else (0, 1, 2)))
    else:
        return nan
    whole_year = int(year) if len(year) == 4 else since + (int(year) - since) % 100
    try:
        return (date(whole_year, int(month), int(day)) - date(1970, 1, 1)).days * DAY
    except ValueError:
        return nan
