"""`classbook grade`: download -> students -> checks -> final marks -> store -> outputs."""

import logging
from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from joblib import cpu_count

from classbook.course.assignment.course import Course
from classbook.course.assignment.key import key_file, load_key
from classbook.course.assignment.rubric import NAME as RUBRIC
from classbook.course.examining import examine
from classbook.course.export import carrying, regrade
from classbook.course.export.earlier import EarlierGradebook, open_sheet
from classbook.course.export.exporter import Exporter
from classbook.course.export.outputs import Outputs
from classbook.course.marking.automatic import Grader
from classbook.course.marking.final import finish
from classbook.course.marking.markers import read_marks
from classbook.course.marking.result import Entries, Note, Result
from classbook.course.marking.similarity import CodeComparer
from classbook.course.recording.opening import open_course
from classbook.course.sandbox import confining
from classbook.course.sandbox.jobs import Job, Outcome, fingerprints
from classbook.course.sandbox.pool import run_jobs
from classbook.course.store import Store, cache_folder, store_beside, store_in_cache
from classbook.course.submissions.downloads import Download, read_download
from classbook.course.submissions.expected import ExpectedFiles
from classbook.course.submissions.matching import Directory, enrolled_rows, with_doubts_on_groups
from classbook.course.submissions.roster import Roster, read_roster
from classbook.course.submissions.submission import Submission, teams
from classbook.progress import progress
from classbook.reading.options import Reading

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class GradingInputs:
    """What the command is to read, under the names of its flags."""

    submissions: list[Path]
    key: Path | None = None
    assignment: str | None = None
    roster: Path | None = None
    marks: Path | None = None
    compare: list[Path] = field(default_factory=list)
    reading: Reading = field(default_factory=Reading)

    @property
    def paths(self) -> list[Path]:
        paths = [self.roster, self.marks, *self.compare, *self.submissions]
        if self.key:
            folder = key_file(self.key).parent
            autograder = folder.resolve().parent / "autograder.zip"  # It holds the key.
            paths += [key_file(self.key), folder / RUBRIC, autograder]
        return [path for path in paths if path]


def grade(inputs: GradingInputs, outputs: Outputs, processes: int | None = None) -> None:
    """Grade a download. Every input is read and every output is checked before any code runs."""
    course = _course(inputs)
    expected = ExpectedFiles(course.assignments, bool(course.sheets), bool(outputs.to_mark))
    roster = read_roster(inputs.roster, inputs.reading) if inputs.roster else None
    with ExitStack() as stack:
        store = None
        earlier = None
        if path := outputs.earlier_gradebook():
            # An open store keeps other runs out, so the gradebook cannot change under this one.
            store = stack.enter_context(store_beside(path))
            sheet = open_sheet(path, inputs.reading)
            earlier = EarlierGradebook(sheet, store.results(), course, expected)

        known = _known_people(roster, earlier)
        download = read_download(
            inputs.submissions, expected, known.knows, outputs.written_before()
        )
        _report_on(download, inputs)
        # One submission changes only its own rows of an earlier gradebook.
        regraded = earlier if download.is_one_submission else None
        if regraded:
            course = replace(course, named=course.named or regraded.assignments)
        students = _students(download, roster, regraded, with_absent=not outputs.json)
        assignments = course.graded([each.files for each in students])
        carried = earlier if earlier and earlier.is_for(course.columns(assignments)) else None
        if carried and not regraded:
            students = carrying.with_what_was_known(carried, students, roster)
        students = with_doubts_on_groups(students, is_whole_class=not (regraded or outputs.json))

        exporter = Exporter(outputs, course, assignments, download, students, roster, earlier)
        exporter.check(inputs.paths, expected)
        entries = _entries(inputs, course, students, known, carried)
        grader = Grader(course, assignments)
        comparer = CodeComparer(expected, inputs.compare)

        if store is None:
            store = stack.enter_context(_new_store(exporter.gradebook_path, inputs))
        jobs = {team_id: grader.job(team[0]) for team_id, team in teams(students).items()}
        private = [*inputs.paths, *outputs.paths, cache_folder()]
        with closing(_outcomes(jobs, store, processes or cpu_count(), private)) as outcomes:
            results = _automatic_results(students, outcomes, grader, comparer)
        if regraded:
            results = [regrade.completed(regraded, result) for result in results]
        results = [finish(*each, course.rubric) for each in zip(results, entries, strict=True)]
        exporter.write(store.save(results, whole_class=not regraded), comparer)


def _course(inputs: GradingInputs) -> Course:
    if inputs.key is None:
        return open_course(None, None, inputs.assignment)
    return open_course(load_key(inputs.key), key_file(inputs.key).parent, inputs.assignment)


def _known_people(roster: Roster | None, earlier: EarlierGradebook | None) -> Directory:
    if roster:
        return Directory(roster.people)
    return earlier.directory if earlier else Directory([])


def _new_store(gradebook: Path | None, inputs: GradingInputs) -> AbstractContextManager[Store]:
    return store_beside(gradebook) if gradebook else store_in_cache(inputs.submissions)


def _report_on(download: Download, inputs: GradingInputs) -> None:
    for path, reason in download.ignored.items():
        log.info("Ignored %s: %s.", path, reason)
    if not (inputs.key or inputs.assignment or any(each.files for each in download.students)):
        log.warning("For an assignment of your own, give --key or --assignment.")


def _students(
    download: Download, roster: Roster | None, regraded: EarlierGradebook | None, with_absent: bool
) -> list[Submission]:
    """Return the rows to grade."""
    students = download.students
    if roster:
        people = regrade.without_loners(roster.people, regraded) if regraded else roster.people
        students = enrolled_rows(students, Directory(people), with_absent and not regraded)
    if strangers := [each.name for each in students if each.is_stranger]:
        log.warning("Not on the roster, or not told apart by it: %s.", ", ".join(strangers))
    if regraded:
        return regrade.as_rows_of(regraded, students, enrolled=bool(roster) and not strangers)
    if len(students) > 1:  # All the rows of a new gradebook have the same columns.
        return [replace(each, only=[]) for each in students]
    return students


def _entries(
    inputs: GradingInputs,
    course: Course,
    students: Sequence[Submission],
    known: Directory,
    earlier: EarlierGradebook | None,
) -> Sequence[Entries | None]:
    """Return each student's entries: the sheet's, and those that the gradebook has.

    If nothing is marked by hand, each is None, and the gradebook has no columns for them.
    """
    rubric = course.rubric
    entries = carrying.kept_entries(earlier, students) if earlier else [Entries()] * len(students)
    if inputs.marks:
        rows = read_marks(inputs.marks, inputs.reading, students, known, rubric)
        return [
            carrying.merged_entries(kept, row.entries, row.columns)
            for kept, row in zip(entries, rows, strict=True)
        ]
    if earlier and (count := sum(each != Entries() for each in entries)):
        log.info("Markers' entries kept from %s: those of %d.", earlier.sheet.path, count)
    if rubric.manual or rubric.late or any(each != Entries() for each in entries):
        return entries
    return [None] * len(students)


def _outcomes(
    jobs: dict[str, Job], store: Store, processes: int, private: Sequence[Path]
) -> Generator[tuple[str, Outcome], None, None]:
    """Yield each team's ID and outcome. Jobs that the store lacks are run, and kept as they end."""
    waiting = defaultdict(list)  # Teams whose jobs are the same share one run.
    for team_id, fingerprint in zip(jobs, fingerprints(list(jobs.values())), strict=True):
        outcome = store.outcome(fingerprint) if jobs[team_id].checks else Outcome()
        if outcome is None:
            waiting[fingerprint].append(team_id)
        else:
            yield team_id, outcome
    if waiting and not confining.method():
        log.warning(confining.UNCONFINED)
    runs = list(waiting.items())
    new_jobs = [jobs[team_ids[0]] for _, team_ids in runs]
    with closing(run_jobs(new_jobs, processes, private=private, procedure=examine)) as finished:
        for place, outcome in progress(finished, "grading", len(runs)):
            fingerprint, team_ids = runs[place]
            store.keep(fingerprint, outcome)
            yield from ((team_id, outcome) for team_id in team_ids)


def _automatic_results(
    students: Sequence[Submission],
    outcomes: Iterable[tuple[str, Outcome]],
    grader: Grader,
    comparer: CodeComparer,
) -> list[Result]:
    """Return each student's automatic marks, with a note on any code that matches a solution."""
    members = teams(students)
    by_team = {}
    for team_id, outcome in outcomes:
        team = members[team_id]
        matches = [Note(m.note, m.own.name, private=True) for m in comparer.matches(team[0])]
        results = grader.results(team, outcome)
        by_team[team_id] = iter([replace(each, notes=each.notes + matches) for each in results])
    return [next(by_team[student.team_id]) for student in students]
