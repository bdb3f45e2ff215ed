"""What Canvas and Moodle take back: a CSV file of the marks, and a zip of the feedback."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

from classbook.course.checking.published import Assignment
from classbook.course.grading.grader import Result
from classbook.course.grading.submission import Submission
from classbook.course.grading.wanted import letters
from classbook.course.marks.feedback import report
from classbook.course.students.roster import PARTS, Person, site_of
from classbook.course.students.sheets import NUMBER, Sheet, as_csv
from classbook.course.students.sites import CANVAS, MOODLE, read_name
from classbook.errors import InputError

FILES = "grades.csv", "feedback.zip"
# The columns that Canvas wants, in its order, and what its export of groups calls them.
CANVAS_COLUMNS = {
    "Student": "name",
    "ID": "canvas_user_id",
    "SIS User ID": "user_id",
    "SIS Login ID": "login_id",
    "Section": "sections",
}
MOODLE_COLUMNS = ("identifier", "id number", "email address")
POSSIBLE = "Points Possible"

log = logging.getLogger(__name__)


class Upload:
    def __init__(self, roster: Sheet, people: list[Person], students: list[Submission]) -> None:
        self.roster, self.rows = roster, {person.id: person.row for person in people if person.id}
        self.site = site_of(roster) or MOODLE
        if not (self.site == CANVAS or roster.columns(*MOODLE_COLUMNS)):
            raise InputError(
                "--upload needs Canvas's gradebook or groups, or Moodle's grading worksheet or "
                f"gradebook, as the roster. {roster.path} is none of those."
            )
        counts = Counter(each.student_id for each in students if self._is_enrolled(each))
        if twice := [id for id, count in counts.items() if count > 1]:
            raise InputError(f"{twice[0]} has two submissions, and {self.site} takes one mark.")

    def _is_enrolled(self, work: Submission) -> bool:
        return work.student_id in self.rows and not work.in_doubt

    def files(self, results: Sequence[Result], graded: list[Assignment]) -> dict[str, str | bytes]:
        results = [result for result in results if self._is_enrolled(result.submission)]
        most = max((result.max_score for result in results), default=0)
        by_row = {self.rows[result.submission.student_id]: result for result in results}
        titles = [" and ".join(each.name for each in graded)]
        titles += [graded[0].settings["title"]] if len(graded) == 1 else []
        marks, stated = (self._canvas if self.site == CANVAS else self._moodle)(
            by_row, titles, most
        )
        if NUMBER.fullmatch(stated) and float(stated.replace(",", ".")) != most:
            log.warning(
                "%s's maximum is %s, and these marks are out of %g.", self.site, stated, most
            )
        return dict(zip(FILES, (marks, self._feedback(results)), strict=True))

    def _canvas(
        self, results: dict[int, Result], titles: list[str], most: float
    ) -> tuple[str, str]:
        """Return the marks, and the site's maximum. Other columns would be imported too."""
        roster = self.roster
        known = [name for name in roster.names if any(_is_column(name, t) for t in titles)]
        column = known[0] if len(known) == 1 else titles[0]
        if len(known) != 1:
            log.info("The marks are headed %s. Canvas will ask which assignment that is.", column)
        tops = [row for row in roster.rows if roster.cell(row, "Student") == POSSIBLE]
        stated = roster.cell(tops[0], column) if tops else ""
        rows = [{"Student": POSSIBLE, column: stated or f"{most:g}"}]
        for row, result in results.items():
            who = {name: roster.cell(row, name, other) for name, other in CANVAS_COLUMNS.items()}
            rows.append(who | {column: self._mark(result, row, column)})
        return as_csv([*CANVAS_COLUMNS, column], rows), stated

    def _moodle(self, results: dict[int, Result], titles: list[str], _: float) -> tuple[str, str]:
        """A worksheet goes back whole. Of a gradebook, only the columns that name the student."""
        roster, rows = self.roster, []
        if roster.columns("identifier"):
            names, column = roster.names, "Grade"
        else:
            names, column = roster.columns(*PARTS, *MOODLE_COLUMNS, "username"), titles[0]
        for row, result in results.items():
            rows.append(roster.rows[row] | {column: self._mark(result, row, column)})
            if comment := result.cells.get("comment"):
                rows[-1]["Feedback comments"] = comment
        stated = roster.cell(min(roster.rows), "maximum grade")
        return as_csv(list(dict.fromkeys([*names, column])), rows), stated

    def _mark(self, result: Result, row: int, column: str) -> str:
        """A student with no work and no points keeps what the site has, such as "excused"."""
        is_absent = not (result.submission.entries or result.score)
        return (is_absent and self.roster.cell(row, column)) or f"{result.score:g}"

    def _feedback(self, results: Sequence[Result]) -> bytes:
        """A team has one file, which all of it reads. So it shows no member's own adjustment."""
        teams, files = defaultdict(list), dict[str, str | bytes]()
        for result in (result for result in results if result.submission.entries):
            teams[self._feedback_name(result.submission)].append(result)
        if unnamed := [result.submission.name for result in teams.pop("", [])]:
            log.warning("The download names no file to answer, for %s.", ", ".join(unnamed))
        for name, team in teams.items():
            result = min(team, key=lambda result: bool(result.cells.get("adjustment")))
            if any(each.cells != result.cells for each in team) and result.cells["adjustment"]:
                extras = [extra for extra in result.extras if extra.name != "adjustment"]
                result = replace(result, extras=extras, cells={})
            text = report(result, for_student=True)
            # Canvas shows it under the upload's own name, so a zip is answered by a zip.
            files[name] = _zip({"feedback.txt": text}) if name.endswith(".zip") else text
        return _zip(files)

    def _feedback_name(self, work: Submission) -> str:
        """Canvas knows a file by the number of the upload that it answers, and Moodle by that of
        the student or the group."""
        uploads = work.uploads if work.site == self.site else []
        if self.site == CANVAS:
            files = [name for name in uploads if read_name(name, CANVAS)["file"]]
            readable = [n for end in (".py", ".txt", ".zip") for n in files if n.endswith(end)]
            return next(iter(readable + files), "")
        fields = read_name(uploads[0]) if uploads else {"name": work.name, "id": ""}
        number = fields["id"] or (work.student_id if self.roster.columns("identifier") else "")
        name = re.sub(r"[_/\\]", " ", fields["name"]).lstrip(".~")  # as Moodle's own names are
        return f"{name}_{number}_assignsubmission_file_feedback.txt" if number else ""


def _is_column(column: str, title: str) -> bool:
    """Canvas writes "HW 1: Trees (4711)"."""
    spaced = r"[\W_]*".join(letters(title))
    return bool(re.search(rf"(?i)\b{spaced}\b.* \(\d+\)$", column))


def _zip(files: dict[str, str | bytes]) -> bytes:
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
