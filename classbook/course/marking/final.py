"""From the automatic points to the final mark, and whether it really is final."""

from dataclasses import replace
from datetime import timedelta
from math import ceil

from classbook.course.assignment.late import LatePolicy
from classbook.course.assignment.rubric import Rubric
from classbook.course.checking.verdicts import Status
from classbook.course.marking.result import Entries, Extra, ExtraKind, Note, Result
from classbook.course.submissions.submission import MOODLE, Timing

DAY = timedelta(days=1)
UNMARKED = "Not marked yet"


def finish(result: Result, entries: Entries | None, rubric: Rubric) -> Result:
    """Return the result with the markers' points, then the penalty, and then the adjustment."""
    result = replace(result, entries=entries, late=bool(result.submission.timing.late))
    entries = entries or Entries()
    result = replace(result, holds=list(result.submission.doubts))
    if result.submission.timing.is_draft:
        result = _held(result, "The site has this as a draft, which has not been handed in.")
    for reason in _unfinished(result, entries):
        result = _held(result, reason, private=True)
    result = _with_markers_points(result, entries, rubric.manual)
    if rubric.late:
        result = _with_penalty(result, entries, rubric.late)
    if entries.adjustment:
        result = _with_adjustment(result, entries.adjustment)
    return result


def _unfinished(result: Result, entries: Entries) -> list[str]:
    """Return why the automatic points may not all be there. An adjustment shows that a person
    has looked."""
    work = result.submission
    statuses = {mark.verdict.status for mark in result.marks}
    if Status.KILLED in statuses:
        return ["A process was killed from outside. Grade again."]
    if entries.adjustment is not None:
        return []
    advice = "Look at the work, and give an adjustment, which may be 0."
    if work.has_work and statuses == {Status.MISSING}:
        return [f"Nothing in it could be graded. {advice}"]
    if work.has_unread_files and Status.MISSING in statuses:
        return [f"What is missing may be in a file that could not be opened. {advice}"]
    if Status.NOT_GRADED in statuses:
        return [f"Some checks could not be graded. {advice}"]
    return []


def _held(result: Result, reason: str, private: bool = False) -> Result:
    notes = [*result.notes, Note(reason, private=private)]
    return replace(result, notes=notes, holds=[*result.holds, reason])


def _with_markers_points(result: Result, entries: Entries, items: dict[str, float]) -> Result:
    # With no work there is nothing to mark, unless a marker has begun.
    is_due = result.submission.has_work or bool(entries.points)
    unmarked = [name for name in items if is_due and name not in entries.points]
    extras = []
    for name, most in items.items():
        score = round(entries.points.get(name, 0), 2)
        remark = f"{UNMARKED}." if name in unmarked else ""
        extras.append(Extra(ExtraKind.MANUAL, name, score, most, remark))
    result = replace(result, extras=extras)
    if unmarked:
        return _held(result, f"{UNMARKED}: {', '.join(unmarked)}.", private=True)
    return result


def _with_penalty(result: Result, entries: Entries, policy: LatePolicy) -> Result:
    timing = result.submission.timing
    lateness = _lateness(timing, entries, policy)
    if lateness is None:
        return _without_a_time(result)
    days = ceil(lateness / DAY - (entries.extension_days or 0))
    is_settled = entries.submitted or entries.extension_days is not None
    # A time with no zone is trusted only if the site's own word on lateness agrees with it.
    is_in_doubt = timing.submitted and not (timing.submitted.tzinfo or is_settled)
    if days <= 0:
        if timing.late and is_in_doubt:
            reason = "The site says late, but its time is before the deadline. Is its zone another?"
            return _held(result, reason, private=True)
        return replace(result, late=False)
    percent = policy.percent(days)
    unit = "day" if days == 1 else "days"
    reason = f"{days} {unit} late: {percent:g}% of {result.score:g} points."
    lost = round(result.score * percent / 100, 2)
    # Subtracting from 0 never gives -0.0, as negating would.
    penalty = Extra(ExtraKind.PENALTY, ExtraKind.PENALTY.value, 0 - lost, output=reason)
    result = replace(result, extras=[*result.extras, penalty], late=True)
    # Under an extension, Moodle's status gives the new deadline and does not say "late".
    if is_in_doubt and timing.late is False and not timing.deadline:
        reason = (
            "The site says on time, but its time is after the deadline. Is its zone another? "
            "Give the time as `submitted`."
        )
        return _held(result, reason, private=True)
    return result


def _without_a_time(result: Result) -> Result:
    """Work with no time has no penalty. It is held, unless the site says that it is not late."""
    timing = result.submission.timing
    if timing.unread:
        return _held(result, f"The time {timing.unread!r} cannot be read, so there is no penalty.")
    if timing.late:
        return _held(result, "Late by an unknown time, so there is no penalty.")
    if timing.late is None and result.submission.site == MOODLE:
        reason = "Only Moodle's grading worksheet says whether this is late. Give it as --roster."
        return _held(result, reason, private=True)
    if timing.late is None and result.submission.has_work:
        reason = "Nothing says whether this is late. Give its time as `submitted`."
        return _held(result, reason, private=True)
    return result


def _lateness(timing: Timing, entries: Entries, policy: LatePolicy) -> timedelta | None:
    """Return how late the work was. The markers' time comes first, and then the site's count."""
    deadline = timing.deadline if entries.extension_days is None else None
    if entries.submitted:
        return policy.lateness(entries.submitted, deadline)
    if timing.lateness is not None and timing.submitted:
        # The days are counted again by the wall clock, in case summer time changed meanwhile.
        sites_deadline = timing.submitted - timing.lateness
        return policy.lateness(timing.submitted, sites_deadline)
    if timing.lateness is not None:
        return timing.lateness
    return policy.lateness(timing.submitted, deadline) if timing.submitted else None


def _with_adjustment(result: Result, asked: float) -> Result:
    remark = f"It is {asked:g}, but a mark stops at 0." if asked < -result.score else ""
    score = round(max(asked, 0 - result.score), 2)
    adjustment = Extra(ExtraKind.ADJUSTMENT, ExtraKind.ADJUSTMENT.value, score, output=remark)
    return replace(result, extras=[*result.extras, adjustment])
