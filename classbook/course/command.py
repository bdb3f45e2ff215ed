"""`classbook verify`, `classbook handout` and `classbook grade`."""

from argparse import Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any

from classbook.errors import InputError
from classbook.reading.flags import add_reading, reading_options


def add_commands(commands: Any) -> None:
    """Add `verify`, `handout` and `grade` to the command line."""
    which = "an assignment's folder, a shipped assignment's name, or the word both"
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
    add("--assignment", help=f"what to publish: {which} (default: both)")
    add("--roster", type=Path, metavar="FILE", help="a table with student_id, for written problems")
    add("--challenge", type=Path, metavar="TABLE", help="a numeric table to make the challenge of")
    add(
        "--challenge-test", type=Path, metavar="TABLE", help="its test rows, if it is already split"
    )
    add("--label", metavar="COLUMN", help="the table's label column (default: the last)")
    add("--update", action="store_true", help="carry an edited rubric.toml into the kit in DIR")
    add_reading(handout, training=True)
    handout.set_defaults(run=_handout)

    summary = "grade submissions: a report for one, a gradebook for a class"
    grade = commands.add_parser("grade", help=summary, description=summary)
    add = grade.add_argument
    what = "a student's file, folder or archive, a folder of them, or a course site's download"
    add("submissions", type=Path, nargs="+", metavar="SUBMISSION", help=what)
    add("--key", type=Path, metavar="DIR", help="the key and the rubric that `handout` wrote")
    add("--assignment", help=f"what to grade: {which} (default: whatever was handed in)")
    what = "the course site's gradebook or groups"
    add("--roster", type=Path, action="append", metavar="FILE", help=what)
    what = "the sheet that markers filled in"
    add("--marks", type=Path, action="append", metavar="FILE", help=what)
    what = "other solutions to compare with, such as last year's"
    add("--compare", type=Path, action="append", default=[], metavar="DIR", help=what)
    add("--jobs", type=int, metavar="N", help="how many to grade at once (default: one per core)")
    add = grade.add_argument_group("what to write").add_argument
    what = "the gradebook, which may be .xlsx. Regrading one student updates only that row."
    add("-o", "--output", type=Path, metavar="FILE", help=what)
    add("--json", action="store_true", help="Gradescope's results.json, for one submission")
    add(
        "--blank-marks",
        type=Path,
        metavar="FILE",
        help="a sheet for markers, and beside it what they read",
    )
    add("--feedback", type=Path, metavar="DIR", help="a feedback file for each student")
    add("--report", type=Path, metavar="FILE.pdf", help="a report on the class, with any matches")
    add("--upload", type=Path, metavar="DIR", help="the files that Canvas or Moodle takes back")
    what = "the roster's column for this assignment (default: the only one that fits)"
    add("--site-column", metavar="NAME", help=what)
    add_reading(grade, training=False)
    grade.set_defaults(run=_grade)


def _verify(args: Namespace) -> int:
    from classbook.course.assignment.source import sources
    from classbook.course.verify import verify

    are_fair = [verify(source, args.mutants) for source in sources(args.assignment)]
    return 0 if all(are_fair) else 1


def _handout(args: Namespace) -> None:
    from classbook.course.handout.kit import update_handout, write_handout
    from classbook.reading.options import Reading

    options = Reading(**reading_options(args))
    if args.update:
        if args.challenge or args.challenge_test or args.label or args.assignment:
            raise InputError("--update changes only what the rubric sets. Use a new folder.")
        update_handout(args.folder, args.roster, options)
        print("The kit follows its rubric again. Its skeletons are as they were.")
    else:
        challenge = args.challenge, args.label, options
        write_handout(args.folder, *challenge, args.assignment, args.challenge_test, args.roster)
    if args.roster:
        print(f"Problem sheets: {args.folder / 'problems'} (give each student only their folder)")
    print(f"For students:   {args.folder / 'student'}")
    print(f"For you alone:  {args.folder / 'key'} (with rubric.toml)")
    print(f"For Gradescope: {args.folder / 'autograder.zip'} (it holds the key)")


def _grade(args: Namespace) -> None:
    from classbook.course.export.outputs import Outputs
    from classbook.course.grade import GradingInputs, grade
    from classbook.reading.options import Reading

    if args.jobs is not None and args.jobs < 1:
        raise InputError(f"--jobs must be 1 or more, not {args.jobs}.")
    inputs = GradingInputs(
        submissions=args.submissions,
        key=args.key,
        assignment=args.assignment,
        roster=_only(args.roster, "--roster"),
        marks=_only(args.marks, "--marks"),
        compare=args.compare,
        reading=Reading(**reading_options(args)),
    )
    outputs = Outputs(**{field.name: getattr(args, field.name) for field in fields(Outputs)})
    grade(inputs, outputs, args.jobs)


def _only(paths: list[Path] | None, flag: str) -> Path | None:
    """argparse would keep the last of several, and the marks in the others would be lost."""
    if paths and len(paths) > 1:
        raise InputError(f"{flag} takes one file. Put the rows of all {len(paths)} into one.")
    return paths[0] if paths else None
