"""The rubric's late policy, and counting days by the clock on the wall."""

from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError


@dataclass(frozen=True)
class LatePolicy:
    """A share of the points comes off for each day, or part of a day, after the deadline."""

    deadline: datetime
    percent_per_day: float
    max_percent: float = 100
    zone: tzinfo | None = None  # None stands for this machine's.

    def lateness(self, submitted: datetime, deadline: datetime | None = None) -> timedelta:
        """Return how far the wall clock moved from the deadline, or from a student's own.

        The night on which summer time ends has 25 hours, and still counts as one day.
        """
        return self._on_the_wall(submitted) - self._on_the_wall(deadline or self.deadline)

    def percent(self, days: int) -> float:
        return min(self.max_percent, days * self.percent_per_day)

    def _on_the_wall(self, time: datetime) -> datetime:
        """A time with no zone is taken to be the wall clock's already."""
        if time.tzinfo is None:
            return time
        return time.astimezone(self.zone).replace(tzinfo=None)


def read_policy(settings: dict[str, Any]) -> LatePolicy:
    """Return the policy of a [late] section, or raise a ValueError that says what to mend."""
    for name in ("deadline", "percent_per_day"):
        if name not in settings:
            raise ValueError(f"[late] needs {name}")
    deadline = _read_deadline(settings["deadline"])
    zone = _read_zone(settings["timezone"]) if "timezone" in settings else deadline.tzinfo
    return LatePolicy(deadline, settings["percent_per_day"], settings.get("max_percent", 100), zone)


def _read_deadline(deadline: Any) -> datetime:
    """A day alone lasts to its end."""
    try:
        moment = datetime.fromisoformat(str(deadline).replace("Z", "+00:00"))
    except ValueError:
        raise ValueError(f"write the deadline as 2030-03-04T23:59:59, not {deadline}") from None
    return moment if ":" in str(deadline) else moment.replace(hour=23, minute=59, second=59)


def _read_zone(name: Any) -> tzinfo:
    try:
        return ZoneInfo(str(name))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f'{name!r} is no timezone. Write it as "America/New_York"') from None
