"""Dates and durations as seconds, and the parts of a date that come round again."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

HOUR, DAY = 3600, 86_400
CYCLES = {"month": 365.25 * DAY, "weekday": 7 * DAY, "hour": DAY}

# A stored model holds these names, so they cannot follow the locale.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_TWO_WAYS = r"(\d{1,2})([-/.])(\d{1,2})[-/.](\d{4}|\d{2})"  # the day or the month comes first
_DAYS = (
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{4}-\d{2}",
    r"\d{1,2}[-/.]\d{1,2}[-/.]\d{4}|\d{1,2}[-/]\d{1,2}[-/]\d{2}|\d{2}\.\d{2}\.\d{2}",
    rf"(?:\d{{1,2}}(?:st|nd|rd|th|\.)?[- /]{_MONTH}[- /]|{_MONTH} \d{{1,2}}\w*,? )\d{{2,4}}",
)
_CLOCK = r"(?P<h>\d+):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d(?:[.,]\d+)?))? ?(?P<half>[ap]m)?"
_ZONE = r" ?(?:Z|UTC|GMT|[A-Z]{2,3}T)? ?(?:[+-]\d{2}:?\d{0,2})?"
_DATE = rf"(?i)^(?:[a-z]{{3,9}}, )?(?P<day>{'|'.join(_DAYS)})(?:(?:T|,? +){_CLOCK}{_ZONE})?$"
_UNIT = r"(?:days?|d|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s|ms)"
_SPELT = rf"(?i)-?(?:[\d.]+ ?{_UNIT},? ?)+(?:\+?\d+:\d\d:[\d.]+)?|P(?:\d+D)?T?(?:[\d.]+[DHMS])+"


def to_dates(cells: pd.Series, order: str | None) -> pd.Series:
    """Return seconds since 1970 by the local clock, with NaN for a cell that is no date. Without
    an `order`, nor is one such as 01/02/2024."""
    found = _extract(cells, _DATE)
    codes, days = pd.factorize(found["day"].fillna(""))
    unambiguous = [_year_first(day, order) for day in days.tolist()]
    midnights = pd.to_datetime(unambiguous, format="mixed", errors="coerce")
    seconds = (midnights - pd.Timestamp(0).as_unit("s")).total_seconds().to_numpy()
    return seconds[codes] + _clock_seconds(found).fillna(0)


def choose_order(cells: pd.Series) -> str | None:
    """Return the order that dates such as 01/02/2024 are in, if any of them shows it."""
    found = cells.drop_duplicates().str.extract(f"^{_TWO_WAYS}").dropna()
    if (found[2].astype(int) > 12).any():
        return "mdy"
    return "dmy" if (found[0].astype(int) > 12).any() or (found[1] == ".").any() else None


def to_durations(cells: pd.Series, stopwatch: bool = False) -> pd.Series:
    """Return seconds, with NaN for a cell that is no duration. 1:30 is an hour and a half, but
    a minute and a half on a `stopwatch`."""
    found = _extract(cells, f"(?i)^{_CLOCK}$")
    seconds = _clock_seconds(found)
    if stopwatch:
        seconds = seconds.mask(found["s"] == "", seconds / 60)
    spelt = cells[cells.str.fullmatch(_SPELT)]
    spelt = spelt.where(spelt.str.startswith("P"), spelt.str.lower())
    spelt = spelt.str.replace(r"(hr|min|sec)s", r"\1", regex=True).str.replace(
        r"d\b", "D", regex=True
    )
    return seconds.fillna(pd.to_timedelta(spelt, errors="coerce").dt.total_seconds())


def date_part(seconds: pd.Series, part: str) -> pd.Series:
    """Return the hour as a number, or the month or weekday as a category."""
    if part == "hour":
        return seconds % DAY // HOUR
    dates = pd.to_datetime(seconds // 1, unit="s").dt
    names, places = (
        (_MONTHS, dates.month - 1) if part == "month" else (_WEEKDAYS, dates.day_of_week)
    )
    return places.map(dict(enumerate(names))).astype("str").fillna("")


def _extract(cells: pd.Series, pattern: str) -> pd.DataFrame:
    """Return a column per named group, as `Series.str.extract` does but without a Python loop."""
    found = pc.extract_regex(pa.array(cells, pa.large_string()), pattern)
    columns = (pd.array(group, "str") for group in found.flatten())
    return pd.DataFrame(dict(zip(found.type.names, columns, strict=True)), cells.index)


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
