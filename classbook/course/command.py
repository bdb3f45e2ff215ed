"""`classbook verify`, `classbook handout` and `classbook grade`."""

import json
import logging
from argparse import Namespace
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from classbook.errors import InputError
from classbook.files import check_outputs, write_whole
from classbook.progress import emit, progress
from classbook.reading.flags import add_reading, reading_options

if TYPE_CHECKING:
    from collections.abc import Generator

    from classbook.course.grading.grader import Result
    from classbook.course.grading.submission import Submission

log = logging.getLogger(__name__)


def add_commands(commands: Any) -> None:
    which = "an assignment's folder, a shipped assignment's name, or both"
    summary = "show that an assignment's solution, skeleton and known mistakes get fair marks"
    verify = commands.add_parser("verify", help=summary, description=summary)
    verify.add_argument("assignment", metavar="ASSIGNMENT", help=which)
    what = "also list the small changes to the solution that still earn full marks"
    verify.add_argument("--mutants", action="store_true", help=what)
    verify.set_defaults(run=_verify)

    summary = "write skeletons for students, a key, a rubric and a Gradescope autograder"
    handout = commands.add_parser("handout", help=summary, description=summary)
    add = handout.add_argument
    add("folder", type=Path, metavar="DIR", help="a new or empty folder")
    add("--assignment", help=f"what to publish: {which} (both)")
    add("--roster", type=Path, metavar="FILE", help="a table with student_id, for written problems")
    add("--challenge", type=Path, metavar="TABLE", help="a numeric table to make the challenge of")
    add(
        "--challenge-test", type=Path, metavar="TABLE", help="its test rows, if it is already split"
    )
    add("--label", metavar="COLUMN", help="the table's label column (the last)")
    add("--update", action="store_true", help="carry an edited rubric.toml into the kit in DIR")
    add_reading(handout, training=True)
    handout.set_defaults(run=_handout)

    summary = "grade submissions: a report for one, a CSV gradebook for a class"
    grade = commands.add_parser("grade", help=summary, description=summary)
    add = grade.add_argument
    what = "a student's folder or archive, a folder of them, or a download of a course system"
    add("submissions", type=Path, nargs="+", metavar="SUBMISSION", help=what)
    add("--key", type=Path, metavar="DIR", help="the key and the rubric that `handout` wrote")
    add("--assignment", help=f"what to grade: {which} (whatever anyone handed in)")
    add("--json", action="store_true", help="print Gradescope's results.json, for one submission")
    add("-o", "--output", type=Path, metavar="FILE", help="write to this file, not the terminal")
    add("--feedback", type=Path, metavar="DIR", help="write a feedback file for each student")
    add("--report", type=Path, metavar="FILE.pdf", help="write a one-page report on the class")
    add("--jobs", type=int, metavar="N", help="how many to grade at once (one for each core)")
    grade.set_defaults(run=_grade)


def _verify(args: Namespace) -> int:
    from classbook.course.authoring.source import sources
    from classbook.course.authoring.verifying import verify

    return sum(not verify(source, args.mutants) for source in sources(args.assignment)) and 1


def _handout(args: Namespace) -> None:
    from classbook.course.handout.kit import update_handout, write_handout
    from classbook.reading.options import Reading

    options = Reading(**reading_options(args))
    if args.update:
        if args.challenge or args.challenge_test or args.assignment:
            raise InputError("--update changes only what the rubric sets. Use a new folder.")
        update_handout(args.folder, args.roster, options)
        print("The kit follows its rubric again. Its checks and skeletons are as they were.")
    else:
        challenge = args.challenge, args.label, options
        write_handout(args.folder, *challenge, args.assignment, args.challenge_test, args.roster)
    if args.roster:
        print(f"For each alone: {args.folder / 'problems'} (a folder for each student)")
    print(f"For students:   {args.folder / 'student'}")
    print(f"For you alone:  {args.folder / 'key'} (with rubric.toml)")
    print(f"For Gradescope: {args.folder / 'autograder.zip'} (it holds the key)")


def _grade(args: Namespace) -> None:
    from joblib import cpu_count

    from classbook.course.grading.course import open_course
    from classbook.course.grading.downloads import read_class
    from classbook.course.grading.grader import for_gradescope, grade_all
    from classbook.course.grading.key import key_file, load_key
    from classbook.course.marks.gradebook import gradebook, report

    _check_arguments(args)
    key, folder = (load_key(args.key), key_file(args.key).parent) if args.key else (None, None)
    course = open_course(key, folder, args.assignment)
    submissions, is_class = read_class(args.submissions, course.wanted)
    if not (key or args.assignment or any(each.files for each in submissions)):
        log.warning("For an assignment of your own, give --key or --assignment.")
    if args.json and len(submissions) > 1:
        names = ", ".join(submission.name for submission in submissions[:3])
        raise InputError(
            f"--json takes one submission, and here are {len(submissions)}, such as {names}. "
            "Without it, they make a CSV gradebook."
        )
    finished = grade_all(submissions, course, args.jobs or cpu_count())
    results = _collect(finished, submissions, args.feedback)
    if args.json:
        text = json.dumps(for_gradescope(results[0]), indent=1) + "\n"
    else:
        text = gradebook(results) if is_class else report(results[0])
    if args.output:
        write_whole(args.output, text)
    else:
        emit(text)
    if args.report:
        from classbook.course.marks.class_report import class_report

        write_whole(args.report, class_report(results, course.wanted))


def _check_arguments(args: Namespace) -> None:
    from classbook.course.grading.key import key_file
    from classbook.course.grading.rubric import NAME as RUBRIC

    if args.jobs is not None and args.jobs < 1:
        raise InputError(f"--jobs must be 1 or more, not {args.jobs}.")
    if args.feedback and args.feedback.exists() and not args.feedback.is_dir():
        raise InputError(f"{args.feedback} is a file: name a folder for the feedback.")
    inputs = [path for path in args.submissions if not path.is_dir()]  # a folder may hold the marks
    if args.key:
        key = key_file(args.key)
        inputs += [key, key.with_name(RUBRIC)]
    check_outputs([args.output, args.report], inputs)


def _collect(
    finished: "Generator[tuple[int, Result]]",
    submissions: "list[Submission]",
    feedback: Path | None,
) -> "list[Result]":
    """Return the results in order, having written each student's feedback as it came."""
    from classbook.course.marks.gradebook import feedback_names, report

    results, names = {}, feedback_names(submissions)
    try:
        with closing(finished):  # which stops the workers at once
            for place, result in progress(finished, "grading", len(submissions)):
                results[place] = result
                if feedback:
                    write_whole(feedback / names[place], report(result, for_student=True))
    except KeyboardInterrupt:
        if results:
            log.info("%d results are kept. The same command goes on from there.", len(results))
        raise
    return [results[place] for place in range(len(submissions))]
