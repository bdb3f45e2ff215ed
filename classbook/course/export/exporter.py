"""Checking one run's outputs, and then writing them from its results."""

import logging
import shutil
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from classbook.course.assignment.course import Course
from classbook.course.checking.published import Assignment
from classbook.course.export import carrying, regrade, upload
from classbook.course.export.earlier import EarlierGradebook
from classbook.course.export.feedback import feedback_names, page, report
from classbook.course.export.gradebook import blank_sheet, gradebook
from classbook.course.export.outputs import (
    Outputs,
    is_gradebook,
    refuse_to_replace_marks,
    refuse_to_replace_work,
)
from classbook.course.export.results_json import results_json
from classbook.course.export.tables import as_csv, as_file, is_workbook
from classbook.course.export.to_mark import files_to_mark
from classbook.course.marking.result import Result
from classbook.course.marking.similarity import CodeComparer
from classbook.course.store import path_beside
from classbook.course.submissions.downloads import Download
from classbook.course.submissions.expected import ExpectedFiles
from classbook.course.submissions.roster import Roster
from classbook.course.submissions.submission import Submission
from classbook.errors import InputError
from classbook.files import check_outputs, require_writable, write_files, write_whole
from classbook.progress import emit, say

log = logging.getLogger(__name__)


class Exporter:
    """The outputs for these students. `earlier` is the gradebook that -o names, if it exists."""

    def __init__(
        self,
        outputs: Outputs,
        course: Course,
        assignments: Sequence[Assignment],
        download: Download,
        students: Sequence[Submission],
        roster: Roster | None,
        earlier: EarlierGradebook | None,
    ) -> None:
        self.outputs = outputs
        self.course = course
        self.assignments = assignments
        self.download = download
        self.students = students
        self.earlier = earlier
        # One submission with an earlier gradebook is a regrade, which updates that file in place.
        self.to_update = earlier if download.is_one_submission else None
        wants_rows = roster or earlier or (outputs.output and is_workbook(outputs.output))
        # With no gradebook, the main output is one student's report, or their JSON.
        self.makes_gradebook = bool(download.is_class or wants_rows) and not outputs.json
        self.upload = self._plan_upload(roster, outputs.upload) if outputs.upload else None

    def _plan_upload(self, roster: Roster | None, folder: Path) -> upload.Upload:
        if roster is None:
            raise InputError("--upload needs --roster, whose form says which site it is for.")
        if is_gradebook(folder / upload.MARKS):
            raise InputError(f"{folder} holds a gradebook: name another folder to upload.")
        try:
            return upload.Upload(roster, self.course, self.assignments, self.outputs.site_column)
        except InputError:
            if (folder / upload.MARKS).exists():
                log.warning("The files in %s are an earlier run's. Do not upload them.", folder)
            raise

    @property
    def gradebook_path(self) -> Path | None:
        """The gradebook's file, if it has one. A pipe or a device can have no store beside it."""
        output = self.outputs.output
        if output and self.makes_gradebook and (output.is_file() or not output.exists()):
            return output
        return None

    def check(self, inputs: Sequence[Path], expected: ExpectedFiles) -> None:
        """Refuse an output that cannot be written, or that would replace something of value."""
        outputs = self.outputs
        if outputs.json and not self.download.is_one_submission:
            works = self.download.students
            raise InputError(
                f"--json takes one submission, and here are {len(works)}, such as "
                f"{', '.join(each.name for each in works[:3])}. For one student, name the folder "
                "that has the assignment's files at its top."
            )
        named = [path for path in (outputs.output, outputs.report) if path]
        if outputs.blank_marks:
            refuse_to_replace_marks(
                outputs.blank_marks, *blank_sheet(self.students, self.course.rubric)
            )
        others = self._further_paths()
        files = [path for path in inputs if not path.is_dir()]
        handed_in = [path for each in self.download.students for path in each.paths]
        check_outputs(named + others, files + handed_in)
        for path in named:
            refuse_to_replace_work(path, expected)
        require_writable(named + others)
        if self.to_update:
            columns = self.course.columns(self.assignments)
            regrade.require_same_columns(self.to_update, [*columns, *self.course.rubric.manual])
            if outputs.report and outputs.report.exists():
                raise InputError(f"{outputs.report} would show one submission. Grade the class.")

    def _further_paths(self) -> list[Path]:
        """Return the outputs to test, besides the gradebook, the report and the markers' folder."""
        outputs = self.outputs
        paths = [path_beside(self.gradebook_path)] if self.gradebook_path else []
        if outputs.feedback:
            names = feedback_names(self.students)
            paths += [outputs.feedback / f"{n}.{end}" for n in names for end in ("txt", "html")]
        if outputs.upload:
            paths += [outputs.upload / name for name in upload.FILES]
        if outputs.blank_marks:
            paths.append(outputs.blank_marks)
        return paths

    def write(self, results: list[Result], comparer: CodeComparer) -> None:
        outputs = self.outputs
        self._write_marks(results)
        if outputs.blank_marks:
            sheet = blank_sheet(self.students, self.course.rubric)
            write_whole(outputs.blank_marks, as_file(outputs.blank_marks, *sheet))
        if outputs.to_mark and any(each.documents for each in self.students):
            self._write_to_mark(outputs.to_mark)
        if outputs.feedback:
            self._write_feedback(outputs.feedback, results)
        if outputs.upload and self.upload:
            changes = self.upload.changes(results)
            write_files(outputs.upload, self.upload.files(changes))
            log.info(self.upload.summary(changes))
            if unnamed := self.upload.without_feedback(changes):
                log.warning("The download names no file to answer, for %s.", ", ".join(unnamed))
        elif unfinished := sum(bool(result.holds) for result in results):
            # An upload's summary says this already.
            log.warning("Not final yet: %d of %d. The notes say why.", unfinished, len(results))
        if outputs.report:
            from classbook.course.export.class_report import class_report

            write_whole(outputs.report, class_report(results, self.students, comparer))

    def _write_marks(self, results: list[Result]) -> None:
        output = self.outputs.output
        content: str | bytes
        if self.to_update:
            content, changes = regrade.updated(self.to_update, results)
            write_whole(self.to_update.sheet.path, content)
            say(changes)
            return
        if self.outputs.json:
            content = results_json(results[0], self.course.rubric)
        elif not self.makes_gradebook:
            content = report(results[0])
        else:
            names, rows = gradebook(results)
            content = as_file(output, names, rows) if output else as_csv(names, rows)
        if self.earlier and (losses := carrying.losses(self.earlier, results)):
            _back_up(self.earlier.sheet.path, losses)
        if output:
            write_whole(output, content)
        else:
            emit(str(content))

    def _write_to_mark(self, folder: Path) -> None:
        """A marker may have written notes into a file, so one that differs is backed up first."""
        for name, content in files_to_mark(self.students, self.assignments):
            path = folder / name
            new = content.encode() if isinstance(content, str) else content
            if path.is_file() and path.read_bytes() != new:
                _back_up(path, ["other contents"])
            write_whole(path, new)
        log.info("What markers read is in %s.", folder)

    def _write_feedback(self, folder: Path, results: list[Result]) -> None:
        """Nobody is told that they handed in nothing, unless that is certain."""
        files = {}
        names = feedback_names(self.students)
        for name, student, result in zip(names, self.students, results, strict=True):
            work = result.submission
            if work.has_work or not (work.doubts or self.download.is_one_submission):
                files[f"{name}.txt"] = report(result, for_student=True)
                files[f"{name}.html"] = page(result, student.files, self.assignments)
        write_files(folder, files)


def _back_up(file: Path, losses: list[str]) -> None:
    copies = (file.with_name(f"{file.name}.{number}.bak") for number in count(1))
    backup = next(path for path in copies if not path.exists())
    shutil.copy(file, backup)
    log.warning("%s had %s. It is kept as %s.", file, ", and ".join(losses), backup)
