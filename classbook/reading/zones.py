"""Time zones: how far a clock is ahead of UTC, in seconds."""

import re
from datetime import timedelta, timezone

import numpy as np
import pandas as pd

# In hours. IST is left out, since India, Ireland and Israel each have their own.
_NAMED = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_NAMED |= {"EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
_NAMED |= {"SGT": 8, "HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
# One zone for each widely kept rule of summer time.
_SEASONAL = (
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"),
    *("America/Anchorage", "America/Halifax", "America/St_Johns", "America/Santiago"),
    *("Europe/London", "Europe/Berlin", "Europe/Helsinki", "Asia/Jerusalem", "Africa/Cairo"),
    *("Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland"),
)


def read_offset(zone: str) -> float:
    """Return the offset that a cell's ending names, such as "-05:00" or "EST", or else NaN."""
    if found := re.search(r"([+-])(\d\d):?(\d*)", zone):
        return (3600 * int(found[2]) + 60 * int(found[3] or 0)) * (-1 if found[1] == "-" else 1)
    return 3600 * _NAMED.get(zone.strip().upper(), np.nan)


def choose_zone(instants: pd.Series, offsets: pd.Series) -> str:
    """Return the zone that gives most of the instants their offsets, or "" if they have none."""
    instants = instants.dropna()
    if instants.empty:
        return ""
    instants = instants.iloc[:: 1 + len(instants) // 1000]
    offsets = offsets[instants.index]
    sign, minutes = "-" if (usual := offsets.mode()[0]) < 0 else "+", int(abs(usual)) // 60
    zones = [f"{sign}{minutes // 60:02}:{minutes % 60:02}", *_SEASONAL * (offsets.nunique() > 1)]
    return max(zones, key=lambda zone: (clock_ahead(instants, zone) == offsets).sum())


def clock_ahead(instants: pd.Series, zone: str) -> pd.Series:
    """Return the offset at each instant, of a zone such as "Europe/Berlin" or "+05:30"."""
    clock = timezone(timedelta(seconds=read_offset(zone))) if zone[0] in "+-" else zone
    utc = pd.to_datetime(instants // 1, unit="s")
    return (
        utc.dt.tz_localize("UTC").dt.tz_convert(clock).dt.tz_localize(None) - utc
    ).dt.total_seconds()
