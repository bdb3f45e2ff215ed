"""Finding the assignment's column in a course site's export of its gradebook."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from classbook.course.checking.published import Assignment
from classbook.course.submissions.expected import letters
from classbook.course.submissions.roster import IDS, NAME_PARTS, NAMES, Roster
from classbook.course.submissions.sheets import read_number
from classbook.course.submissions.submission import CANVAS, MOODLE
from classbook.errors import InputError

POINTS_POSSIBLE = "Points Possible"  # This names Canvas's row of maximums.
EXCUSED = ("ex", "excused")
# Canvas writes "Trees (4711)", and Moodle "Assignment: Trees (Real)".
SUFFIX = re.compile(r" \((\d+|Real|Percentage|Letter)\)$")
NOT_IN_POINTS = (" (Percentage)", " (Letter)")
MOODLE_ITEM = re.compile(r"(Assignment|Quiz|Workshop|Lesson|Forum|External tool): ")
MOODLE_TOTAL = re.compile(r"(?i) total \(\w+\)$")
# A column may call any assignment one of these. "Quiz" or "resubmission" would make it another.
GENERAL_WORDS = {"assignment", "hw", "lab", "project", "programming", "exercise", "coursework"}


@dataclass(frozen=True)
class SiteColumn:
    """Where the marks go."""

    name: str  # The roster has this name, if the column `exists`.
    exists: bool
    maximum: str  # The maximum is spelt as the site writes it, and is "" if the site gives none.


def choose_column(
    roster: Roster, assignments: Sequence[Assignment], max_score: float, named: str | None
) -> SiteColumn:
    """Return the column that is `named`, or the only one that plainly is for these assignments."""
    columns = _mark_columns(roster)
    found = _fitting_columns(roster, columns, assignments, named)
    if not found and not columns:
        title = " and ".join(each.name for each in assignments)
        return SiteColumn("Grade" if roster.site == MOODLE else named or title, False, "")
    if len(found) != 1:
        problem = "its column is in doubt"
        if named:
            problem = f"no one column of points is called {named!r}"
        raise _refusal(roster, columns, f"{problem}. Name it with --site-column")
    column = SiteColumn(found[0], True, _maximum(roster, found[0]))
    if mismatch := _mismatch(roster, column, max_score):
        problem = f"the rubric gives {max_score:g} points, but {mismatch}"
        advice = "Make the two agree, or name another with --site-column"
        raise _refusal(roster, columns, f"{problem}. {advice}")
    return column


def _refusal(roster: Roster, columns: list[str], problem: str) -> InputError:
    lines = [
        f"No upload is written, as {problem}. The columns of marks in {roster.sheet.path} are:"
    ]
    for name in columns:
        maximum = _maximum(roster, name)
        lines.append(f"  {name}, out of {maximum}" if maximum else f"  {name}")
    return InputError("\n".join(lines))


def _mark_columns(roster: Roster) -> list[str]:
    sheet = roster.sheet
    if roster.site == MOODLE:
        return sheet.columns("Grade")

    def holds_marks(name: str) -> bool:
        heading = sheet.headings[name]
        if roster.site == CANVAS and read_number(_maximum(roster, name)) is not None:
            return True
        # A cell that says "EX" shows a column of marks, unless it is someone's name or ID.
        if any(cells[name].casefold() in EXCUSED for cells in sheet.rows.values()):
            return name not in sheet.columns(*IDS, *NAMES, *NAME_PARTS)
        is_item = SUFFIX.search(heading) or MOODLE_ITEM.match(heading)
        return bool(is_item) and not MOODLE_TOTAL.search(heading)

    return list(filter(holds_marks, sheet.names))


def _called(named: str, roster: Roster, columns: list[str]) -> list[str]:
    """Return the columns of this name, which need not have what the site puts around it."""
    sheet = roster.sheet
    if named in columns and [*sheet.headings.values()].count(named) <= 1:
        return [named]

    def forms(heading: str) -> set[str]:
        bare = SUFFIX.sub("", heading)
        return {letters(form) for form in (heading, bare, MOODLE_ITEM.sub("", bare))}

    return [name for name in columns if letters(named) in forms(sheet.headings[name])]


def _words(text: str) -> list[str]:
    """Return hw and 3 for "Homework #03"."""
    words = re.findall(r"[^\W\d_]+|\d+", text.casefold().replace("homework", "hw"))
    return [word.lstrip("0") or "0" for word in words]


def _is_for(heading: str, assignments: Sequence[Assignment]) -> bool:
    """Say whether a heading has each assignment's name or title, and no word that is not theirs."""
    words = _words(SUFFIX.sub("", heading))
    allowed = {"and", *GENERAL_WORDS}
    for each in assignments:
        title = each.settings["title"]
        names = [set(_words(name)) for name in (each.name, title, title.partition(":")[0])]
        if not any(name and name <= set(words) for name in names):
            return False
        allowed = allowed.union(*names)
    # The course may give a number to one that has none, as in "Lab 2: Trees".
    if not any(word.isdigit() for word in allowed):
        allowed |= {n for word, n in pairwise(words) if word in GENERAL_WORDS and n.isdigit()}
    return set(words) <= allowed


def _maximum(roster: Roster, column: str) -> str:
    sheet = roster.sheet
    if roster.site == MOODLE:
        return sheet.cell(roster.people[0].rows[0], "maximum grade")
    for row in sheet.rows:
        if sheet.cell(row, sheet.names[0]) == POINTS_POSSIBLE:
            return sheet.cell(row, column)
    return ""


def _mismatch(roster: Roster, column: SiteColumn, max_score: float) -> str:
    """Return what shows that a column is not out of `max_score`, if anything does."""
    if column.maximum:
        if read_number(column.maximum) != max_score:
            return f"{column.name} is out of {column.maximum}"
        return ""
    # Moodle's gradebook states no maximum, but takes no mark above it.
    cells = [roster.sheet.cell(row, column.name) for p in roster.people for row in p.rows]
    highest = max((read_number(cell) or 0 for cell in cells), default=0)
    return f"{column.name} holds a mark of {highest:g}" if highest > max_score else ""


def _fitting_columns(
    roster: Roster, columns: list[str], assignments: Sequence[Assignment], named: str | None
) -> list[str]:
    """Return the columns of points that could be meant. `columns` are the site's own."""
    # In an export that has been edited, marks may stand under any heading.
    of_students = roster.sheet.columns(*IDS, *NAMES, *NAME_PARTS)
    candidates = columns or [name for name in roster.sheet.names if name not in of_students]
    if named:
        found = _called(named, roster, candidates)
    elif roster.site == MOODLE:  # A grading worksheet is for one assignment.
        found = columns
    else:
        found = [name for name in candidates if _is_for(roster.sheet.headings[name], assignments)]
    return [name for name in found if not name.endswith(NOT_IN_POINTS)]
