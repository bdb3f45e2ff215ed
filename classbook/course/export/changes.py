"""Deciding which marks go to the course site, and why the others are held back."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from classbook.course.export.site_column import EXCUSED, SiteColumn
from classbook.course.marking.result import Entries, Result
from classbook.course.submissions.roster import Person, Roster
from classbook.course.submissions.sheets import read_number
from classbook.course.submissions.submission import CANVAS

NO_MARK = ("", "-")  # Moodle writes a dash.


@dataclass(frozen=True)
class Change:
    """One student's line in the list of changes. With any reason, the site's mark stays."""

    student_id: str
    name: str
    on_site: str
    reasons: list[str]
    result: Result | None = None
    person: Person | None = None  # Work that matches nobody on the roster has no person.

    @property
    def uploaded(self) -> float | None:
        return self.result.score if self.result and not self.reasons else None


def list_changes(
    results: Sequence[Result],
    roster: Roster,
    column: SiteColumn,
    max_score: float,
    individual_marks: bool,
) -> list[Change]:
    """Return a change for everyone on the roster, and then for each stranger."""
    enrolled = {r.submission.student_id: r for r in results if not r.submission.is_stranger}
    changes = []
    for person in roster.people:
        on_site = _on_site(roster, person, column)
        result = enrolled.get(person.id) if person.id else None
        reasons = _sites_reasons(roster, person, on_site)
        reasons = reasons or _own_reasons(result, on_site, max_score)
        if not reasons and result and result.score > max_score and roster.site != CANVAS:
            reasons = [f"Moodle takes no mark above the maximum, and this is {result.score:g}."]
        changes.append(Change(person.id, person.name, on_site, reasons, result, person))
    if roster.site == CANVAS and not individual_marks:
        changes = _with_teams_held(changes)
    for work in (result.submission for result in results if result.submission.is_stranger):
        changes.append(Change(work.student_id, work.name, "", work.doubts))
    return changes


def _on_site(roster: Roster, person: Person, column: SiteColumn) -> str:
    """Of a student's several rows, a word such as EX beats a number, and that beats a blank."""
    cells = [roster.sheet.cell(row, column.name) for row in person.rows if column.exists]
    marks = [cell for cell in cells if cell not in NO_MARK]
    return max(marks, key=lambda cell: read_number(cell) is None, default="")


def _sites_reasons(roster: Roster, person: Person, on_site: str) -> list[str]:
    if on_site.casefold() in EXCUSED:
        return ["Excused on the site."]
    if on_site and read_number(on_site) is None:
        return [f"The site has {on_site!r}, which is no number of points."]
    if roster.sheet.cell(person.rows[0], "grade can be changed") == "No":
        return ["The site has locked this mark."]
    return [] if person.id else ["The roster has no ID for this student."]


def _own_reasons(result: Result | None, on_site: str, max_score: float) -> list[str]:
    if result is None:
        return ["Not graded in this run."]
    if result.holds:
        return result.holds
    entries = result.entries or Entries()
    if result.submission.has_work:
        # An adjustment stands in for checks that could not be graded, but not for other files.
        is_whole = result.max_score == max_score or not all(m.verdict.graded for m in result.marks)
        return [] if is_whole else ["Only some of the files were graded."]
    # Points that are taken off are for work that is somewhere else.
    has_adjustment = entries.adjustment is not None and entries.adjustment >= 0
    if not (entries.points or has_adjustment):
        return ["No work in this run. To upload a 0, give an adjustment of 0."]
    # A sheet for the whole class may be used on a part of it. Only a 0 plainly means no work.
    if (read_number(on_site) or 0) > result.score and entries.adjustment != 0:
        return ["No work in this run, and the site's mark is higher. It may be for other work."]
    return []


def _with_teams_held(changes: list[Change]) -> list[Change]:
    """Canvas gives one member's mark to the whole group, so a group goes only with one mark."""

    def team_of(change: Change) -> str:
        group = change.person.group if change.person else ""
        return group or (change.result.submission.team_id if change.result else "")

    marks = defaultdict(set)
    for change in changes:
        marks[team_of(change)].add(change.uploaded)
    reason = (
        "The team's marks differ, or one is held back, and Canvas would give all of them the same. "
        "If it marks them one by one, put individual_marks = true in the rubric."
    )
    return [
        replace(change, reasons=[reason])
        if not change.reasons and len(marks[team_of(change)]) > 1
        else change
        for change in changes
    ]
