"""From the automatic points to the final mark."""

from datetime import datetime, timedelta

from classbook.course.grading.grader import Extra, Result
from classbook.course.grading.rubric import SHEET, Rubric
from classbook.course.marks.markers import Entries
from classbook.reading.cells import spell

DAY = timedelta(days=1)
PENALTY, UNMARKED = "late penalty", "Not marked yet"
FROM_DOWNLOAD = " (download)"  # so that a regrade can tell this time from a marker's


def finish(result: Result, entries: Entries, rubric: Rubric) -> None:
    """Add the markers' points, take off the penalty, and then make the adjustment."""
    work = result.submission
    submitted = entries.get("submitted", work.submitted)
    unmarked = [name for name in rubric.manual if name not in entries and work.entries]
    for name, most in rubric.manual.items():
        remark = f"{UNMARKED}." if name in unmarked else ""
        result.extras.append(Extra(name, round(entries.get(name, 0), 2), most, remark))
    result.evidence += [f"{UNMARKED}: {', '.join(unmarked)}."] if unmarked else []
    if rubric.late and submitted:
        _charge_lateness(result, submitted - DAY * entries.get("extension_days", 0), rubric.late)
    elif rubric.late and work.late:
        result.notes.append("Late by an unknown time, so there is no penalty.")
    if asked := entries.get("adjustment"):
        remark = f"It is {asked:g}, but a mark stops at 0." if asked < -result.score else ""
        result.extras.append(Extra("adjustment", round(max(asked, 0 - result.score), 2), 0, remark))
    result.cells = {name: spell(entries.get(name)) for name in (*rubric.manual, *SHEET)}
    if submitted and "submitted" not in entries:
        result.cells["submitted"] = f"{submitted}{FROM_DOWNLOAD}"


def _charge_lateness(result: Result, time: datetime, policy: dict) -> None:
    days = -(-_since(policy["deadline"], time) // DAY)  # rounded up
    result.submission.late = days > 0
    if days > 0:
        percent = min(policy["max_percent"], days * policy["percent_per_day"])
        reason = f"{days} day{'s' * (days > 1)} late: {percent:g}% of {result.score:g} points."
        result.extras.append(Extra(PENALTY, 0 - round(result.score * percent / 100, 2), 0, reason))


def _since(deadline: datetime, time: datetime) -> timedelta:
    """A time with no zone is in the deadline's. A deadline with none is in this machine's."""
    if time.tzinfo is None:
        return time - deadline.replace(tzinfo=None)
    return time - deadline.astimezone()
