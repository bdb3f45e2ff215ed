"""Grading a class again: what the new rows keep from the earlier gradebook, and what is lost.

No one export of a site holds everything. Canvas's groups show no excused student, its gradebook no
team, and Moodle's gradebook no times. So a run keeps what the store knows and its roster lacks.
"""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from classbook.course.assignment.rubric import MARKER_COLUMNS
from classbook.course.export.earlier import EarlierGradebook, is_shown_by
from classbook.course.export.gradebook import as_row
from classbook.course.marking.result import Entries, Result
from classbook.course.submissions.roster import Person, Roster
from classbook.course.submissions.sheets import read_number
from classbook.course.submissions.submission import Submission

LOST_WORK = "An earlier run had work that may be this student's, but this one has none."
OLD_WORK = "This work was replaced in a regrade. Put the newer work into the download."

log = logging.getLogger(__name__)


def with_what_was_known(
    book: EarlierGradebook, students: list[Submission], roster: Roster | None
) -> list[Submission]:
    """Return the class with its earlier teams and times, and with doubts on lost or old work."""
    book.reserve_rows(students)
    rows = list(map(book.owner, students))
    students = [_with_history(book, *each) for each in zip(students, rows, strict=True)]
    if roster and not any(person.group for person in roster.people):
        students = _in_earlier_teams(book, students, rows)
    knew_whole_class = all(rows)
    for place, row in enumerate(rows):
        # An earlier run that knew the whole class, and had no doubt, has settled the groups.
        if students[place].may_be_group_work and row and knew_whole_class and book.was_certain(row):
            students[place] = replace(students[place], may_be_group_work=False)
    return students


def _with_history(book: EarlierGradebook, work: Submission, row: Person | None) -> Submission:
    if row is None:
        return work
    if not work.has_work:
        if book.has_work(row) or book.had_work(row):
            return replace(work, notes=[], doubts=[LOST_WORK], had_work=True)
        return work
    before = book.stored_work(row)
    if before is None:
        return work
    work = replace(work, replaced=before.replaced)
    if work.has_replaced_files:
        return replace(work, doubts=[*work.doubts, OLD_WORK])
    is_same_time = work.timing.submitted in (None, before.timing.submitted)
    site_says_nothing = work.timing.late is None
    if work.digests == before.digests and is_same_time and site_says_nothing:
        return replace(work, timing=before.timing)
    return work


def _in_earlier_teams(
    book: EarlierGradebook, students: list[Submission], rows: list[Person | None]
) -> list[Submission]:
    """Give each stored team's one piece of work to its members who have none."""
    team_ids = [work.team_id if row and (work := book.stored_work(row)) else "" for row in rows]
    works: dict[str, list[Submission]] = {}
    for student, team_id in zip(students, team_ids, strict=True):
        if team_id and student.has_work:
            works.setdefault(team_id, []).append(student)
    shared = []
    for student, team_id in zip(students, team_ids, strict=True):
        if not student.has_work and len(works.get(team_id, ())) == 1:
            log.info("%s is in a team, as in %s.", student.name, book.sheet.path)
            [work] = works[team_id]
            student = replace(
                work, name=student.name, student_id=student.student_id, aliases=student.aliases
            )
        shared.append(student)
    return shared


def kept_entries(book: EarlierGradebook, students: Sequence[Submission]) -> list[Entries]:
    """Return the markers' entries that each student's row has."""
    kept = []
    for student in students:
        row = book.owner(student)
        entries = book.entries(row) if row else Entries()
        if row and student.has_work and not book.has_work(row) and entries.adjustment == 0:
            entries = replace(entries, adjustment=None)  # That 0 was for handing in nothing.
        kept.append(entries)
    return kept


def merged_entries(kept: Entries, new: Entries, columns: Collection[str]) -> Entries:
    """Return a student's entries, given a sheet that has cells for them in these columns.

    An entry that has no cell stays. A blank cell clears one, unless the sheet lacks an item that is
    marked already: it is then a second marker's, and only adds to the first.
    """
    other_points = {item: points for item, points in kept.points.items() if item not in columns}
    cleared: dict[str, Any] = {
        name: None for name in MARKER_COLUMNS if name in columns and not other_points
    }
    return new.filled_from(replace(kept, points=other_points, **cleared))


def losses(book: EarlierGradebook, results: Sequence[Result]) -> list[str]:
    """Describe what a gradebook of these results would lose of the earlier one."""
    new = {book.owner(result.submission): result for result in results}
    tests = {
        "marks for {}, for work that is not here": _loses_work,
        "markers' points for {}": _loses_entries,
        "other cells for {}": _loses_changes,
    }
    lost = {
        words: [row.name for row in book.people if loses(book, row, new.get(row))]
        for words, loses in tests.items()
    }
    columns = as_row(results[0])
    others = [name for name in book.sheet.names if name not in columns]
    lost["the columns {}"] = [n for n in others if any(book.cell(row, n) for row in book.people)]
    return [words.format("; ".join(names)) for words, names in lost.items() if names]


def _loses_work(book: EarlierGradebook, row: Person, result: Result | None) -> bool:
    if not (book.has_work(row) and read_number(book.cell(row, "score"))):
        return False
    work = result.submission if result else Submission("")
    before = book.stored_work(row) or work
    return not work.has_work or (work.has_replaced_files and not before.has_replaced_files)


def _loses_entries(book: EarlierGradebook, row: Person, result: Result | None) -> bool:
    cells = as_row(result) if result else {}
    markers_columns = [*book.course.rubric.manual, "adjustment", "extension_days"]
    filled = [name for name in markers_columns if read_number(book.cell(row, name))]
    return any(cells.get(name) is None for name in filled)


def _loses_changes(book: EarlierGradebook, row: Person, result: Result | None) -> bool:
    if book.stored_work(row):
        return bool(book.edited_columns(row))
    # With no store, a change by hand cannot be told from any other.
    return result is not None and not is_shown_by(book.cell(row, "score"), result.score)
