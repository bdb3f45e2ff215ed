"""One run of `classbook grade`: download -> students -> checks -> final marks -> outputs."""

import json
import logging
from argparse import Namespace
from contextlib import closing, suppress
from dataclasses import replace
from itertools import count

from joblib import cpu_count

from classbook.course.grading import confining
from classbook.course.grading.course import open_course
from classbook.course.grading.grader import Result, for_gradescope, grade_all
from classbook.course.grading.key import key_file, load_key
from classbook.course.grading.rubric import NAME as RUBRIC
from classbook.course.grading.submission import Submission, bare_name
from classbook.course.marks import markers
from classbook.course.marks.feedback import feedback_names, report
from classbook.course.marks.final import UNMARKED, finish
from classbook.course.marks.gradebook import gradebook
from classbook.course.marks.outputs import is_gradebook, spare_inputs, spare_work
from classbook.course.marks.regrade import Gradebook
from classbook.course.marks.similarity import Comparer
from classbook.course.marks.upload import FILES, Upload
from classbook.course.students import roster
from classbook.course.students.downloads import Download, read_class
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
            self.inputs.append(folder.resolve().parent / "autograder.zip")  # which holds the key
        self.course = open_course(key, folder, args.assignment)
        sheet, self.people = roster.read_roster(args.roster, options) if args.roster else (None, [])
        self.download = self._read(self.people)
        self.earlier = self._earlier_gradebook()
        if self.earlier and self.download.is_one_submission and not self.people:
            self.download = self._read(self.earlier.people)
        self.book = self.earlier if self.download.is_one_submission else None  # to regrade in
        self.students = self._students()
        self.upload = Upload(sheet, self.people, self.students) if sheet and args.upload else None
        self._check_outputs()
        self.entries = self._entries()
        self.comparer = Comparer(self.course.wanted, args.compare)

    def _earlier_gradebook(self) -> Gradebook | None:
        path = self.args.output
        with suppress(*() if self.download.is_one_submission else [InputError]):
            return Gradebook(path, self.options, self.course) if is_gradebook(path) else None
        return None  # a class replaces even one that cannot be read

    def _read(self, people: list[roster.Person]) -> Download:
        def is_enrolled(name: str) -> bool:
            return bool(roster.whose(Submission(bare_name(name, self.course.wanted)), people))

        self.course.wanted.is_enrolled = is_enrolled
        return read_class(self.args.submissions, self.course.wanted)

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
        if self.book:
            self.book.separate(self.people)
        if self.people:
            students = roster.rows(students, self.people, everyone=not (self.book or args.json))
        if strangers := [each.name for each in students if each.in_doubt and each.entries]:
            log.warning("Not on the roster, or not told apart by it: %s.", ", ".join(strangers))
        if self.book:
            self.course.named = self.course.named or self.book.assignments
            return self.book.identify(students, bool(self.people) and not strangers)
        return [replace(each, only=[]) for each in students] if students[1:] else students

    def _check_outputs(self) -> None:
        args = self.args
        named = [path for path in (args.output, args.report) if path]
        others = [args.feedback / name for name in feedback_names(self.students) if args.feedback]
        others += [args.upload / name for name in FILES if args.upload]
        if args.upload and is_gradebook(args.upload / FILES[0]):
            raise InputError(f"{args.upload} holds a gradebook: name another folder to upload.")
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
        args, dropped = self.args, self._keep_dropped_rows()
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
        if unmarked := sum(any(UNMARKED in e.output for e in r.extras) for r in results):
            log.warning("Not fully marked yet: %d of %d.", unmarked, len(results))
        # A run on part of the class says nothing of whether the others handed in work.
        is_part = self.download.is_one_submission or dropped
        sent = [result for result in results if result.submission.entries or not is_part]
        if args.feedback:
            names = feedback_names([result.submission for result in sent])
            texts = (report(result, for_student=True) for result in sent)
            write_files(args.feedback, dict(zip(names, texts, strict=True)))
        if self.upload:
            if absent := [r.submission.name for r in sent if roster.NOTHING in r.notes]:
                log.info("Uploaded as having handed in nothing: %s.", "; ".join(absent))
            write_files(args.upload, self.upload.files(sent, self.course.graded(self.students)))
        if args.report:
            from classbook.course.marks.class_report import class_report

            write_whole(args.report, class_report(results, self.comparer.alike(self.students)))

    def _keep_dropped_rows(self) -> bool:
        """Keep a copy of a gradebook that is about to lose students. Return whether it is."""
        dropped = self.earlier.dropped(self.students) if self.earlier and not self.book else []
        if dropped:
            old, names = self.args.output, "; ".join(person.name for person in dropped)
            copies = (old.with_name(f"{old.name}.{number}.bak") for number in count(1))
            write_whole(copy := next(c for c in copies if not c.exists()), old.read_bytes())
            log.warning("%s had marks for %s, whose work is not here. See %s.", old, names, copy)
        return bool(dropped)

    def _marks(self, results: list[Result]) -> str:
        if self.args.json:
            return json.dumps(for_gradescope(results[0]), indent=1) + "\n"
        return gradebook(results) if self.download.is_class or self.people else report(results[0])
