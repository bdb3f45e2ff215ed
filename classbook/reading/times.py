"""Dates and durations as people write them, in seconds."""

import re

import pandas as pd

from classbook.reading.cells import extract
from classbook.reading.zones import read_offset

HOUR, DAY = 3600, 86_400
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

_MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*\.?"
_TWO_WAYS = r"(\d{1,2})([-/.])(\d{1,2})[-/.](\d{4}|\d{2})"  # the day or the month comes first
_DAYS = (
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{4}-\d{2}",
    r"\d{1,2}[-/.]\d{1,2}[-/.]\d{4}|\d{1,2}[-/]\d{1,2}[-/]\d{2}|\d{2}\.\d{2}\.\d{2}",
    rf"(?:\d{{1,2}}(?:st|nd|rd|th|\.)?[- /]{_MONTH}[- /]|{_MONTH} \d{{1,2}}\w*,? )\d{{2,4}}",
)
_CLOCK = r"(?P<h>\d+):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d(?:[.,]\d+)?))? ?(?P<half>[ap]m)?"
_ZONE = r"(?P<zone> ?(?:Z|UTC|GMT|[A-Z]{2,3}T)? ?(?:[+-]\d{2}:?\d{0,2})?)"
_DATE = rf"(?i)^(?:[a-z]{{3,9}}, )?(?P<day>{'|'.join(_DAYS)})(?:(?:T|,? +){_CLOCK}{_ZONE})?$"
_UNIT = r"(?:days?|d|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s|ms)"
_SPELT = rf"(?i)-?(?:[\d.]+ ?{_UNIT},? ?)+(?:\+?\d+:\d\d:[\d.]+)?|P(?:\d+D)?T?(?:[\d.]+[DHMS])+"


def read_dates(cells: pd.Series, order: str | None) -> tuple[pd.Series, pd.Series]:
    """Return seconds since 1970 by each cell's own clock, and how far that is ahead of UTC; NaN
    where a cell does not say. Without an `order`, one such as 01/02/2024 is no date."""
    found = extract(cells, _DATE)
    codes, days = pd.factorize(found["day"].fillna(""))
    unambiguous = [_year_first(day, order) for day in days.tolist()]
    midnights = pd.to_datetime(unambiguous, format="mixed", errors="coerce")
    seconds = (midnights - pd.Timestamp(0).as_unit("s")).total_seconds().to_numpy()
    offsets = found["zone"].map(
        {zone: read_offset(zone) for zone in found["zone"].dropna().unique()}
    )
    return seconds[codes] + _clock_seconds(found).fillna(0), offsets.astype(float)


def choose_order(cells: pd.Series) -> str | None:
    """Return the order that dates such as 01/02/2024 are in, if any of them shows it."""
    found = cells.drop_duplicates().str.extract(f"^{_TWO_WAYS}").dropna()
    if (found[2].astype(int) > 12).any():
        return "mdy"
    return "dmy" if (found[0].astype(int) > 12).any() or (found[1] == ".").any() else None


def to_durations(cells: pd.Series, stopwatch: bool = False) -> pd.Series:
    """Return seconds, with NaN for a cell that is no duration. 1:30 is an hour and a half, but
    a minute and a half on a `stopwatch`."""
    found = extract(cells, f"(?i)^{_CLOCK}$")
    seconds = _clock_seconds(found)
    if stopwatch:
        seconds = seconds.mask(found["s"] == "", seconds / 60)
    spelt = cells[cells.str.fullmatch(_SPELT)]
    spelt = spelt.where(spelt.str.startswith("P"), spelt.str.lower())
    spelt = spelt.str.replace(r"(hr|min|sec)s", r"\1", regex=True).str.replace(
        r"d\b", "D", regex=True
    )
    return seconds.fillna(pd.to_timedelta(spelt, errors="coerce").dt.total_seconds())


def _clock_seconds(found: pd.DataFrame) -> pd.Series:
    h, m, s = (found[x].replace("", "0").str.replace(",", ".").astype(float) for x in "hms")
    half = found["half"].str.lower()
    h = h.where(half == "", h % 12 + 12 * (half == "pm"))
    return h * HOUR + m * 60 + s


def _year_first(day: str, order: str | None) -> str:
    """Put a date of numbers alone in the one order that pandas does not second-guess."""
    found = re.fullmatch(_TWO_WAYS, day)
    if not found:
        return day
    first, _, second, year = found.groups()
    month, date = (second, first) if order == "dmy" else (first, second)
    if order is None or int(month) > 12:
        return ""
    century = "" if len(year) == 4 else "20" if year < "69" else "19"  # as POSIX has it
    return f"{century}{year}-{month:0>2}-{date:0>2}"
