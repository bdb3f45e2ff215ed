"""The folder for Canvas or Moodle: the marks, the feedback, the changes, and the steps to take."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from textwrap import fill
from zipfile import ZipFile

from classbook.course.assignment.course import Course
from classbook.course.checking.published import Assignment
from classbook.course.export.changes import Change, list_changes
from classbook.course.export.feedback import report
from classbook.course.export.site_column import POINTS_POSSIBLE, choose_column
from classbook.course.export.tables import Row, Verbatim, as_csv, spelt
from classbook.course.marking.result import Entries, Result
from classbook.course.submissions.roster import NAME_PARTS, Roster, without_decimals
from classbook.course.submissions.sites import read_name
from classbook.course.submissions.submission import CANVAS, MOODLE, Submission
from classbook.errors import InputError

MARKS = "grades.csv"
FEEDBACK = "feedback.zip"
CHANGES = "changes.csv"
STEPS = "README.txt"
FILES = MARKS, FEEDBACK, CHANGES, STEPS
# Canvas wants these columns after the name, in this order. Its export of groups has other names.
CANVAS_COLUMNS = {
    "ID": "canvas_user_id",
    "SIS User ID": "user_id",
    "SIS Login ID": "login_id",
    "Section": "sections",
}
MOODLE_IDS = ("identifier", "id number", "email address")
LINE_WIDTH = 90


class Upload:
    """The files for one site. It is made before grading, so an unclear roster stops that early."""

    def __init__(
        self, roster: Roster, course: Course, assignments: Sequence[Assignment], named: str | None
    ) -> None:
        if not (roster.site == CANVAS or roster.sheet.columns(*MOODLE_IDS)):
            raise InputError(
                "--upload needs Canvas's gradebook or groups, or Moodle's grading worksheet or "
                f"gradebook, as the roster. {roster.sheet.path} is none of those."
            )
        self.roster = roster
        self.rubric = course.rubric
        # Moodle's gradebook has no sign of its site. Only its worksheet has.
        self.site = roster.site or MOODLE
        self.is_worksheet = roster.site == MOODLE
        self.max_score = course.max_score(assignments)
        self.column = choose_column(roster, assignments, self.max_score, named)
        self.heading = roster.sheet.headings.get(self.column.name, self.column.name)

    def changes(self, results: Sequence[Result]) -> list[Change]:
        individual_marks = self.rubric.individual_marks
        return list_changes(results, self.roster, self.column, self.max_score, individual_marks)

    def summary(self, changes: Sequence[Change]) -> str:
        """Return which column is used, and who is held back."""
        held = [change for change in changes if change.reasons]
        new = "" if self.column.exists else ", which the roster does not have"
        lines = [
            f"The upload is for {self.site}'s column {self.heading!r}{new}. "
            f"Uploaded: {len(changes) - len(held)}. Held back: {len(held)}."
        ]
        for change in held:
            who = " ".join(
                filter(None, [change.name, change.student_id and f"({change.student_id})"])
            )
            lines.append(f"  {who}: {' '.join(change.reasons)}")
        return "\n".join(lines)

    def files(self, changes: Sequence[Change]) -> dict[str, str | bytes]:
        uploaded = [change for change in changes if not change.reasons]
        listed: list[Row] = [
            {
                "student_id": change.student_id,
                "name": change.name,
                "on_site": change.on_site,
                "uploaded": change.uploaded,
                "reason": " ".join(change.reasons),
            }
            for change in changes
        ]
        return {
            MARKS: self._canvas(uploaded) if self.site == CANVAS else self._moodle(uploaded),
            FEEDBACK: self._feedback(changes),
            CHANGES: as_csv(list(listed[0]), listed),
            STEPS: self._steps(),
        }

    def _canvas(self, changes: Sequence[Change]) -> str:
        """Any other column of marks would be imported too, so none is written."""
        sheet = self.roster.sheet
        names = {"Student": "name"}
        if "LastName" in sheet.names:
            names = {"LastName": "LastName", "FirstName": "FirstName"}
        columns = names | CANVAS_COLUMNS
        maximum = self.column.maximum.replace(",", ".") or self.max_score
        rows: list[Row] = [{next(iter(columns)): POINTS_POSSIBLE, self.heading: maximum}]
        for change in changes:
            assert change.person
            row = change.person.rows[0]
            who = {name: sheet.cell(row, name, other) for name, other in columns.items()}
            who |= {name: without_decimals(who[name]) for name in CANVAS_COLUMNS if "ID" in name}
            rows.append({**who, self.heading: change.uploaded})
        return as_csv([*columns, self.heading], rows)

    def _moodle(self, changes: Sequence[Change]) -> str:
        """A worksheet's rows go back whole. Of a gradebook, only the names and IDs go back."""
        sheet = self.roster.sheet
        names = sheet.columns(*NAME_PARTS, *MOODLE_IDS, "username")
        if self.is_worksheet:
            names = sheet.names
        # Moodle reads a worksheet's numbers with the decimal mark that it wrote there.
        decimal = "," if "," in self.column.maximum else "."
        rows: list[Row] = []
        for change in changes:
            assert change.person and change.result
            row = dict(sheet.rows[change.person.rows[0]])
            row |= {name: without_decimals(row[name]) for name in sheet.columns("id number")}
            row[self.column.name] = spelt(change.uploaded, decimal)
            row |= {name: Verbatim(row[name]) for name in sheet.columns("Feedback comments")}
            if change.result.entries and change.result.entries.comment:
                row["Feedback comments"] = change.result.entries.comment
            rows.append(row)
        return as_csv(list(dict.fromkeys([*names, self.column.name])), rows, sheet.headings)

    def _feedback(self, changes: Sequence[Change]) -> bytes:
        """A team has one file, which goes up once the marks of all its members do."""
        teams = defaultdict(list)
        for change in changes:
            if change.result and change.result.submission.has_work:
                teams[self._feedback_name(change.result.submission)].append(change)
        files: dict[str, str | bytes] = {}
        for name, team in teams.items():
            if name and not any(change.reasons for change in team):
                text = report(_shared([c.result for c in team if c.result]), for_student=True)
                # Canvas shows it under the upload's own name, so a zip is answered by a zip.
                files[name] = _zip({"feedback.txt": text}) if name.endswith(".zip") else text
        return _zip(files)

    def without_feedback(self, changes: Sequence[Change]) -> list[str]:
        """Return the students whose marks go up, but for whose feedback the site has no name."""
        works = [c.result.submission for c in changes if c.result and not c.reasons]
        return [work.name for work in works if work.has_work and not self._feedback_name(work)]

    def _feedback_name(self, work: Submission) -> str:
        """Canvas knows a file by the number of the upload that it answers, and Moodle by that of
        the student or the group."""
        uploads = work.uploads if work.site == self.site else []
        parsed = {name: found for name in uploads if (found := read_name(name, self.site))}
        if self.site == CANVAS:
            files = [name for name in parsed if parsed[name].file]
            readable = [n for end in (".py", ".txt", ".zip") for n in files if n.endswith(end)]
            return next(iter(readable + files), "")
        name, number = next(((each.name, each.id) for each in parsed.values()), (work.name, ""))
        number = number or (work.student_id if self.is_worksheet else "")
        name = re.sub(r"[_/\\]", " ", name).lstrip(".~")  # Moodle's own names are like this.
        return f"{name}_{number}_assignsubmission_file_feedback.txt" if number else ""

    def _steps(self) -> str:
        steps = [
            f"Read {CHANGES}. A student with a reason is held back, and keeps the site's mark."
        ]
        if not self.column.maximum:
            steps.append(f"Make sure that the assignment is out of {self.max_score:g} on the site.")
        steps += self._canvas_steps() if self.site == CANVAS else self._moodle_steps()
        numbered = [
            fill(f"{number}. {step}", LINE_WIDTH, subsequent_indent="   ")
            for number, step in enumerate(steps, 1)
        ]
        return "\n".join([f"Marks for {self.site}'s column {self.heading!r}", "", *numbered, ""])

    def _canvas_steps(self) -> list[str]:
        late = "Canvas applies its own late policy, if the course has one, to an imported mark."
        if self.rubric.late:
            late += (
                " These marks already have the rubric's penalty. Turn Canvas's off first (Grades, "
                "Settings, Late Policies), or late students lose points twice."
            )
        marks = f"In Grades, choose Import, and give it {MARKS}."
        if not self.column.exists:
            marks += " Canvas will ask which assignment this is, and its marks there are replaced."
        feedback = (
            f"On the assignment's page, choose Re-Upload Submissions, and give it {FEEDBACK}."
        )
        return [late, marks, feedback]

    def _moodle_steps(self) -> list[str]:
        feedback = f"Choose Upload multiple feedback files in a zip, and give it {FEEDBACK}."
        if not self.is_worksheet:
            marks = f"In Grades, choose Import, and give it {MARKS}."
            return [f"{marks} Map {self.heading!r} to the assignment.", feedback]
        marks = (
            f"First choose Upload grading worksheet, and give it {MARKS}. Moodle skips the rows of "
            "students whose grade has changed since the worksheet was downloaded, and a feedback "
            "file counts as a change. So for a later upload, download a new worksheet."
        )
        return [marks, feedback]


def _shared(team: Sequence[Result]) -> Result:
    """Return what a team's results have in common, so that none reads another's own mark."""
    first = team[0]
    extras = [extra for extra in first.extras if all(extra in each.extras for each in team)]
    comments = {each.entries.comment if each.entries else None for each in team}
    comment = comments.pop() if len(comments) == 1 else None
    return replace(first, extras=extras, entries=Entries(comment=comment))


def _zip(files: dict[str, str | bytes]) -> bytes:
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
