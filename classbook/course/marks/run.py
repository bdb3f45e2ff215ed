"""One run of `classbook grade`: download -> students -> checks -> final marks -> outputs."""

import json
import logging
from argparse import Namespace
from contextlib import closing
from dataclasses import replace

from joblib import cpu_count

from classbook.course.grading import confining
from classbook.course.grading.course import open_course
from classbook.course.grading.grader import Result, for_gradescope, grade_all
from classbook.course.grading.key import key_file, load_key
from classbook.course.grading.rubric import NAME as RUBRIC
from classbook.course.grading.submission import Submission, bare_name
from classbook.course.marks import markers
from classbook.course.marks.feedback import feedback_names, report
from classbook.course.marks.final import finish
from classbook.course.marks.gradebook import gradebook
from classbook.course.marks.outputs import is_gradebook, spare_inputs, spare_work
from classbook.course.marks.regrade import Gradebook
from classbook.course.marks.similarity import Comparer
from classbook.course.marks.upload import FILES, Upload
from classbook.course.students import roster
from classbook.course.students.downloads import read_class
from classbook.course.students.sheets import Sheet
from classbook.errors import InputError
from classbook.files import write_files, write_whole
from classbook.progress import emit, progress, say
from classbook.reading.options import Reading

log = logging.getLogger(__name__)


class Run:
    """Making one reads every input and checks every output, so that a mistake shows at once."""

    def __init__(self, args: Namespace, options: Reading) -> None:
        self.args, self.options = args, options
        self.inputs = [path for path in (args.roster, args.marks, *args.compare) if path]
        key, folder = None, None
        if args.key:
            key, folder = load_key(args.key), key_file(args.key).parent
            self.inputs += [key_file(args.key), folder / RUBRIC]
        self.course = open_course(key, folder, args.assignment)
        sheet, self.people = roster.read_roster(args.roster, options) if args.roster else (None, [])
        self.course.wanted.is_enrolled = self._is_enrolled
        self.download = read_class(args.submissions, self.course.wanted)
        is_regrade = self.download.is_one_submission and is_gradebook(args.output)
        self.book = Gradebook(args.output, options, self.course) if is_regrade else None
        self.students = self._students()
        self.upload = Upload(sheet, self.people, self.students) if sheet and args.upload else None
        self._check_outputs()
        self.entries = self._entries()
        self.comparer = Comparer(self.course.wanted, args.compare)

    def _is_enrolled(self, folder: str) -> bool:
        return bool(roster.whose(Submission(bare_name(folder, self.course.wanted)), self.people))

    def _students(self) -> list[Submission]:
        args, students = self.args, self.download.students
        for path, reason in self.download.ignored.items():
            log.info("Ignored %s: %s.", path, reason)
        if not (args.key or args.assignment or any(each.files for each in students)):
            log.warning("For an assignment of your own, give --key or --assignment.")
        if args.json and not self.download.is_one_submission:
            names = ", ".join(each.name for each in students[:3])
            raise InputError(
                f"--json takes one submission, and here are {len(students)}, such as {names}. "
                "Without it, they make a CSV gradebook."
            )
        if args.json and self.book:
            raise InputError(f"{args.output} is a gradebook, and --json would replace it.")
        if self.people:
            students = roster.rows(students, self.people, everyone=not (self.book or args.json))
        if strangers := [each.name for each in students if each.is_stranger]:
            log.warning("Not on the roster, or not told apart by it: %s.", ", ".join(strangers))
        if self.book:
            self.course.named = self.course.named or self.book.assignments
            return self.book.identify(students)
        return [replace(each, only=[]) for each in students] if students[1:] else students

    def _check_outputs(self) -> None:
        args = self.args
        named = [path for path in (args.output, args.report) if path]
        others = [args.feedback / name for name in feedback_names(self.students) if args.feedback]
        others += [args.upload / name for name in FILES if args.upload]
        if blank := args.blank_marks:
            if blank.is_file() and blank.read_bytes() != self._blank_sheet().encode():
                raise InputError(f"{blank} is there already, and may hold marks: name a new file.")
            others.append(blank)
        files = [path for path in self.inputs + args.submissions if not path.is_dir()]
        entries = [entry for each in self.download.students for entry in each.entries]
        spare_inputs(named + others, files, entries)
        for path in named:
            spare_work(path, self.course.wanted)

    def _blank_sheet(self) -> str:
        return markers.blank_sheet(self.students, self.course.rubric)

    def _entries(self) -> list[markers.Entries]:
        """Return what markers have entered, or nothing if the mark is all automatic. A regrade
        with no sheet keeps what the row holds."""
        rubric, book = self.course.rubric, self.book
        kept = [book.entries(each) if book else {} for each in self.students]
        for work, entries in zip(self.students, kept, strict=True):
            work.submitted = work.submitted or entries.get("submitted")
        if self.args.marks:
            sheet = Sheet(self.args.marks, self.options, markers.WHO)
            others = self.people or (book.people if book else [])
            return markers.read_marks(sheet, self.students, others, rubric)
        return kept if rubric.manual or rubric.late or any(kept) else []

    def grade(self) -> list[Result]:
        if not confining.method():
            log.warning(confining.UNCONFINED)
        args, results = self.args, {}
        outputs = [path for path in (args.output, args.feedback, args.upload) if path]
        private = [*self.inputs, *args.submissions, *outputs]
        finished = grade_all(self.students, self.course, args.jobs or cpu_count(), private)
        try:
            with closing(finished):  # which stops the workers at once
                for place, result in progress(finished, "grading", len(self.students)):
                    result.matches = self.comparer.matches(result.submission)
                    result.evidence += [match.note for match in result.matches]
                    if self.book:
                        self.book.complete(result)
                    if self.entries:
                        finish(result, self.entries[place], self.course.rubric)
                    results[place] = result
        except KeyboardInterrupt:
            if results:
                log.info("%d results are kept. The same command goes on from there.", len(results))
            raise
        return [results[place] for place in range(len(self.students))]

    def write(self, results: list[Result]) -> None:
        args = self.args
        if self.book:
            text, changes = self.book.updated(results)
            write_whole(args.output, text)
            say(changes)
        elif args.output:
            write_whole(args.output, self._marks(results))
        else:
            emit(self._marks(results))
        if args.blank_marks:
            write_whole(args.blank_marks, self._blank_sheet())
        if args.feedback:
            texts = (report(result, for_student=True) for result in results)
            write_files(args.feedback, dict(zip(feedback_names(self.students), texts, strict=True)))
        if self.upload:
            # One submission says nothing of whether the others handed in theirs.
            is_whole = not self.download.is_one_submission
            sent = [result for result in results if is_whole or result.submission.entries]
            write_files(args.upload, self.upload.files(sent, self.course.graded(self.students)))
        if args.report:
            from classbook.course.marks.class_report import class_report

            write_whole(args.report, class_report(results, self.comparer.alike(self.students)))

    def _marks(self, results: list[Result]) -> str:
        if self.args.json:
            return json.dumps(for_gradescope(results[0]), indent=1) + "\n"
        return gradebook(results) if self.download.is_class or self.people else report(results[0])
