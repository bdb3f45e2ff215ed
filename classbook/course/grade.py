"""`classbook grade`: download -> students -> checks -> final marks -> store -> outputs."""

import logging
import shutil
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from joblib import cpu_count

from classbook.course.assignment.key import key_file, load_key
from classbook.course.assignment.rubric import NAME as RUBRIC
from classbook.course.export import regrade, upload
from classbook.course.export.earlier import EarlierGradebook, open_sheet
from classbook.course.export.feedback import feedback_names, report
from classbook.course.export.gradebook import blank_sheet, gradebook
from classbook.course.export.outputs import (
    is_earlier_output,
    is_gradebook,
    spare_markers_sheet,
    spare_work,
)
from classbook.course.export.results_json import results_json
from classbook.course.export.tables import as_csv, as_file, is_workbook
from classbook.course.marking.automatic import Grader
from classbook.course.marking.final import finish, is_untimed
from classbook.course.marking.markers import read_marks
from classbook.course.marking.result import Entries, Note, Result
from classbook.course.marking.similarity import Comparer
from classbook.course.recording import open_course
from classbook.course.sandbox import confining
from classbook.course.sandbox.jobs import Job, Outcome, fingerprints
from classbook.course.sandbox.pool import run_jobs
from classbook.course.store import Store, cache_folder, path_beside, store_beside, store_in_cache
from classbook.course.submissions.downloads import read_download
from classbook.course.submissions.expected import ExpectedFiles
from classbook.course.submissions.matching import Directory, enrolled_rows
from classbook.course.submissions.roster import read_roster
from classbook.course.submissions.submission import Submission, teams
from classbook.errors import InputError
from classbook.files import check_outputs, require_writable, write_files, write_whole
from classbook.progress import emit, progress, say
from classbook.reading.options import Reading

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class GradeOptions:
    """The command's arguments, under the names of its flags."""

    submissions: list[Path]
    key: Path | None = None
    assignment: str | None = None
    roster: Path | None = None
    marks: Path | None = None
    compare: list[Path] = field(default_factory=list)
    jobs: int | None = None
    output: Path | None = None
    json: bool = False
    blank_marks: Path | None = None
    feedback: Path | None = None
    report: Path | None = None
    upload: Path | None = None
    site_column: str | None = None
    reading: Reading = field(default_factory=Reading)

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"--jobs must be 1 or more, not {self.jobs}.")
        if self.upload and not self.roster:
            raise InputError("--upload needs --roster, whose form says which site it is for.")
        if self.site_column and not self.upload:
            raise InputError("--site-column is for --upload, which is missing.")
        if self.json and self.output and is_workbook(self.output):
            raise InputError(f"--json cannot go in a workbook, such as {self.output}.")
        for folder in (self.feedback, self.upload):
            if folder and folder.exists() and not folder.is_dir():
                raise InputError(f"{folder} is a file: name a folder to write in.")

    @property
    def inputs(self) -> list[Path]:
        paths = [self.roster, self.marks, *self.compare, *self.submissions]
        if self.key:
            folder = key_file(self.key).parent
            paths += [
                key_file(self.key),
                folder / RUBRIC,
                folder.resolve().parent / "autograder.zip",
            ]
        return [path for path in paths if path]

    @property
    def outputs(self) -> list[Path]:
        paths = [self.output, self.blank_marks, self.feedback, self.report, self.upload]
        if self.output and self.output.name:
            paths.append(path_beside(self.output))
        return [path for path in paths if path]


def grade(options: GradeOptions) -> None:
    run = Run(options)
    with ExitStack() as stack:
        if run.gradebook_path:
            store = stack.enter_context(store_beside(run.gradebook_path))
        else:
            store = stack.enter_context(store_in_cache(options.submissions))
        results = store.save(run.results(store), whole_class=not run.regraded)
    run.export(results)


class Run:
    """Making one reads every input and checks every output, so that a mistake shows at once."""

    def __init__(self, options: GradeOptions) -> None:
        self.options = options
        key = load_key(options.key) if options.key else None
        key_folder = key_file(options.key).parent if options.key else None
        self.course = open_course(key, key_folder, options.assignment)
        self.expected = ExpectedFiles(self.course.assignments, bool(self.course.sheets))
        self.roster = read_roster(options.roster, options.reading) if options.roster else None
        self.earlier = self._earlier_gradebook()
        self.known = Directory(self.roster.people if self.roster else [])
        if self.earlier and not self.roster:
            self.known = self.earlier.directory
        self.download = read_download(
            options.submissions, self.expected, self.known.knows, self._earlier_outputs()
        )
        # One submission changes only its own rows of an earlier gradebook.
        self.regraded = self.earlier if self.download.is_one_submission else None
        self._report_on_download()
        self.students = self._students()
        self.assignments = self.course.graded([each.files for each in self.students])
        self.grader = Grader(self.course, self.assignments)
        self._check_outputs()
        self.upload = None
        if self.roster and options.upload:
            self.upload = upload.Upload(
                self.roster, self.course, self.assignments, options.site_column
            )
        self.entries = self._entries()
        self.comparer = Comparer(self.expected, options.compare)

    @property
    def makes_gradebook(self) -> bool:
        """Whether the output is a gradebook, and not one student's report or JSON."""
        output = self.options.output
        is_asked_for = self.roster or self.earlier or (output and is_workbook(output))
        return bool(self.download.is_class or is_asked_for) and not self.options.json

    @property
    def gradebook_path(self) -> Path | None:
        """The gradebook's file, if it has one. A pipe or a device can have no store beside it."""
        output = self.options.output
        if output and self.makes_gradebook and (output.is_file() or not output.exists()):
            return output
        return None

    def _earlier_gradebook(self) -> EarlierGradebook | None:
        path = self.options.output
        if not (path and is_gradebook(path)):
            return None
        if self.options.json:
            raise InputError(f"{path} is a gradebook, and --json would replace it.")
        stored = []
        if path_beside(path).exists():
            with store_beside(path) as store:
                stored = store.results()
        sheet = open_sheet(path, self.options.reading)
        return EarlierGradebook(sheet, stored, self.course, self.expected)

    def _earlier_outputs(self) -> list[Path]:
        """Return what an earlier run wrote, which is nobody's work even in a download."""
        options = self.options
        paths = [path for path in (options.output, options.report) if path]
        paths += options.feedback.glob("*.txt") if options.feedback else []
        paths = list(filter(is_earlier_output, paths))
        if self.earlier:
            paths.append(path_beside(self.earlier.sheet.path))
        if options.upload and (options.upload / upload.CHANGES).exists():
            paths += [options.upload / name for name in upload.FILES]
        return paths

    def _report_on_download(self) -> None:
        students = self.download.students
        for path, reason in self.download.ignored.items():
            log.info("Ignored %s: %s.", path, reason)
        if not (self.options.key or self.options.assignment or any(s.files for s in students)):
            log.warning("For an assignment of your own, give --key or --assignment.")
        if self.options.json and not self.download.is_one_submission:
            names = ", ".join(each.name for each in students[:3])
            raise InputError(
                f"--json takes one submission, and here are {len(students)}, such as {names}. "
                "For one student, name the folder that has the assignment's files at its top."
            )

    def _students(self) -> list[Submission]:
        """Return the rows to grade."""
        students = self.download.students
        if self.roster:
            directory = self.known
            if self.regraded:
                directory = Directory(regrade.without_loners(self.roster.people, self.regraded))
            students = enrolled_rows(students, directory, not (self.regraded or self.options.json))
        if strangers := [each.name for each in students if each.is_stranger]:
            log.warning("Not on the roster, or not told apart by it: %s.", ", ".join(strangers))
        if self.regraded:
            self.course.named = self.course.named or self.regraded.assignments
            return regrade.as_rows_of(self.regraded, students, bool(self.roster) and not strangers)
        if len(students) > 1:  # All the rows of a new gradebook have the same columns.
            students = [replace(each, only=[]) for each in students]
        return list(map(self._with_earlier_work_noted, students))

    def _with_earlier_work_noted(self, student: Submission) -> Submission:
        """A run on part of the class says nothing of whether the others handed in work."""
        row = self.earlier.owner(student) if self.earlier and not student.has_work else None
        if self.earlier and row and self.earlier.has_work(row):
            doubt = "An earlier run had work that may be this student's, but this one has none."
            return replace(student, notes=[], doubts=[doubt])
        return student

    def _check_outputs(self) -> None:
        options = self.options
        named = [path for path in (options.output, options.report) if path]
        others = []
        if options.feedback:
            others += [options.feedback / name for name in feedback_names(self.students)]
        if options.upload:
            others += [options.upload / name for name in upload.FILES]
            if is_gradebook(options.upload / upload.MARKS):
                raise InputError(f"{options.upload} holds a gradebook: name another folder.")
        if options.blank_marks:
            spare_markers_sheet(
                options.blank_marks, *blank_sheet(self.students, self.course.rubric)
            )
            others.append(options.blank_marks)
        if self.gradebook_path:
            others.append(path_beside(self.gradebook_path))
        files = [path for path in options.inputs if not path.is_dir()]
        handed_in = [path for each in self.download.students for path in each.paths]
        check_outputs(named + others, files + handed_in)
        for path in named:
            spare_work(path, self.expected)
        require_writable(named + others)
        if self.regraded:
            columns = self.course.columns(self.assignments)
            regrade.require_same_columns(self.regraded, [*columns, *self.course.rubric.manual])

    def _entries(self) -> Sequence[Entries | None]:
        """Return what the markers have entered for each student, or None where all is automatic.

        With no sheet, the students keep what an earlier gradebook of this assignment holds.
        """
        options, rubric, book = self.options, self.course.rubric, self.earlier
        if options.marks:
            return read_marks(options.marks, options.reading, self.students, self.known, rubric)
        entries = [Entries()] * len(self.students)
        if (
            book
            and book.columns
            and set(book.columns) <= set(self.course.columns(self.assignments))
        ):
            rows = map(book.owner, self.students)
            entries = [book.entries(row) if row else Entries() for row in rows]
        if kept := sum(each != Entries() for each in entries):
            log.info("Markers' entries kept from %s: those of %d.", options.output, kept)
        return entries if rubric.manual or rubric.late or kept else [None] * len(entries)

    def results(self, store: Store) -> list[Result]:
        """Return each student's final result. Teammates' work runs once."""
        grader = self.grader
        all_teams = list(teams(self.students).values())
        outcomes = self._outcomes([grader.job(team[0]) for team in all_teams], store)
        automatic = {}
        for team, outcome in zip(all_teams, outcomes, strict=True):
            matches = [
                Note(m.note, m.own.name, private=True) for m in self.comparer.matches(team[0])
            ]
            results = [replace(r, notes=r.notes + matches) for r in grader.results(team, outcome)]
            automatic[team[0].team_id] = iter(results)
        final = []
        for student, entries in zip(self.students, self.entries, strict=True):
            result = next(automatic[student.team_id])
            if self.regraded:
                result = regrade.completed(self.regraded, result)
            final.append(finish(result, entries, self.course.rubric))
        return final

    def _outcomes(self, jobs: list[Job], store: Store) -> list[Outcome]:
        """Run the jobs whose outcomes the store lacks, and keep each as it comes."""
        keys = fingerprints(jobs)
        by_key = dict(zip(keys, jobs, strict=True))
        known = {
            key: store.outcome(key) if job.checks else Outcome() for key, job in by_key.items()
        }
        new = [key for key in by_key if known[key] is None]
        if new and not confining.method():
            log.warning(confining.UNCONFINED)
        private = [*self.options.inputs, *self.options.outputs, cache_folder()]
        processes = self.options.jobs or cpu_count()
        with closing(
            run_jobs([by_key[key] for key in new], processes, private=private)
        ) as finished:
            for place, outcome in progress(finished, "grading", len(new)):
                store.keep(new[place], outcome)
                known[new[place]] = outcome
        return [known[key] or Outcome() for key in keys]

    def export(self, results: list[Result]) -> None:
        options = self.options
        self._write_marks(results)
        if self.course.rubric.late and (untimed := list(filter(is_untimed, results))):
            log.warning(
                "Taken as on time, as nothing says when their work came: %d of %d. Moodle's "
                "worksheet has the times, and the markers' sheet takes them as `submitted`.",
                len(untimed),
                len(results),
            )
        if options.blank_marks:
            sheet = blank_sheet(self.students, self.course.rubric)
            write_whole(options.blank_marks, as_file(options.blank_marks, *sheet))
        if options.feedback:
            self._write_feedback(options.feedback, results)
        if options.upload and self.upload:
            changes = self.upload.changes(results)
            write_files(options.upload, self.upload.files(changes))
            log.info(self.upload.summary(changes))
            if unnamed := self.upload.without_feedback(changes):
                log.warning("The download names no file to answer, for %s.", ", ".join(unnamed))
        elif unfinished := sum(bool(result.holds) for result in results):
            log.warning("Not final yet: %d of %d. The notes say why.", unfinished, len(results))
        if options.report:
            from classbook.course.export.class_report import class_report

            write_whole(options.report, class_report(results, self.students, self.comparer))

    def _write_marks(self, results: list[Result]) -> None:
        output = self.options.output
        content: str | bytes
        if self.regraded and output:
            content, changes = regrade.updated(self.regraded, results)
            write_whole(output, content)
            return say(changes)
        if self.options.json:
            content = results_json(results[0], self.course.rubric)
        elif not self.makes_gradebook:
            content = report(results[0])
        else:
            names, rows = gradebook(results)
            content = as_file(output, names, rows) if output else as_csv(names, rows)
            self._back_up_losses(names)
        if output:
            write_whole(output, content)
        else:
            emit(str(content))

    def _back_up_losses(self, columns: list[str]) -> None:
        """Keep a copy of a gradebook that holds something which the new one will not."""
        if not self.earlier:
            return
        losses = self.earlier.losses(self.students, columns)
        if losses:
            old = self.earlier.sheet.path
            copies = (old.with_name(f"{old.name}.{number}.bak") for number in count(1))
            backup = next(path for path in copies if not path.exists())
            shutil.copy(old, backup)
            log.warning("%s had %s. It is kept as %s.", old, ", and ".join(losses), backup)

    def _write_feedback(self, folder: Path, results: list[Result]) -> None:
        """Nobody is told that they handed in nothing, unless that is certain."""
        files = {}
        for name, result in zip(feedback_names(self.students), results, strict=True):
            work = result.submission
            if work.has_work or not (work.doubts or self.download.is_one_submission):
                files[name] = report(result, for_student=True)
        write_files(folder, files)
