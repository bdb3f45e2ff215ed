"""`classbook handout` and `classbook grade`."""

import csv
import io
import json
import logging
from argparse import Namespace
from pathlib import Path
from textwrap import indent
from typing import Any

from classbook.errors import InputError
from classbook.files import as_cell, check_output, write_whole
from classbook.reading.flags import add_reading, reading_options

log = logging.getLogger(__name__)


def add_commands(commands: Any) -> None:
    summary = "write skeletons for students, a key, and a Gradescope autograder"
    handout = commands.add_parser("handout", help=summary, description=summary)
    add = handout.add_argument
    add("folder", type=Path, metavar="DIR", help="a new or empty folder")
    add("--challenge", type=Path, metavar="TABLE", help="a numeric table to make the challenge of")
    add("--label", metavar="COLUMN", help="the table's label column (the last)")
    add_reading(handout, training=True)
    handout.set_defaults(run=_handout)

    summary = "grade submissions: a report for one, a CSV gradebook for many"
    grade = commands.add_parser("grade", help=summary, description=summary)
    add = grade.add_argument
    add("submissions", type=Path, nargs="+", metavar="SUBMISSION", help="a folder or a zip")
    add("--key", type=Path, metavar="DIR", help="mark the predictions files with this key")
    add("--json", action="store_true", help="print Gradescope's results.json, for one submission")
    add("-o", "--output", type=Path, metavar="FILE", help="write to this file, not the terminal")
    grade.set_defaults(run=_grade)

    for parser in (handout, grade):
        what = "what to grade (each assignment that has a file handed in)"
        parser.add_argument("--assignment", choices=("hw1", "hw3", "both"), help=what)


def _handout(args: Namespace) -> None:
    from classbook.course.handout.kit import write_handout
    from classbook.reading.options import Reading

    options = Reading(**reading_options(args))
    write_handout(args.folder, args.challenge, args.label, options, args.assignment)
    print(f"The challenge comes from {args.challenge or 'the stand-in, scikit-learn digits'}.")
    print(f"For students:   {args.folder / 'student'}")
    print(f"For you alone:  {args.folder / 'key'}")
    print(f"For Gradescope: {args.folder / 'autograder.zip'} (it holds the key)")


def _grade(args: Namespace) -> None:
    from classbook.course.grading.grader import grade
    from classbook.course.grading.key import load_key

    paths = args.submissions
    if args.json and len(paths) > 1:
        raise InputError("--json takes one submission. Without it, several make a CSV gradebook.")
    check_output(args.output, *paths)
    results = []
    for result in grade(paths, load_key(args.key) if args.key else None, args.assignment):
        results.append(result)
        if len(paths) > 1:
            log.info("%s: %s", paths[len(results) - 1], _total(result["tests"]))
    if len(paths) > 1:
        text = _gradebook(paths, results)
    else:
        text = json.dumps(results[0], indent=1) + "\n" if args.json else _report(results[0])
    if args.output:
        write_whole(args.output, text)
    else:
        print(text, end="")


def _total(tests: list[dict]) -> str:
    return f"{sum(t['score'] for t in tests):g}/{sum(t['max_score'] for t in tests):g}"


def _report(result: dict) -> str:
    lines, previous = [], ""
    for test in result["tests"]:
        lines.append(f"{test['status']:6} {_total([test]):>6}  {test['name']}")
        if output := test["output"]:
            lines.append(indent("The same cause." if output == previous else output, " " * 15))
        previous = output
    return "\n".join([*lines, f"Total: {_total(result['tests'])}\n"])


def _gradebook(paths: list[Path], results: list[dict]) -> str:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    tests = results[0]["tests"]
    writer.writerow(["submission", "score", "max_score", *(test["name"] for test in tests)])
    names = [path.resolve().name for path in paths]
    for path, name, result in zip(paths, names, results, strict=True):
        scores = [result["score"], sum(test["max_score"] for test in tests)]
        scores += [test["score"] for test in result["tests"]]
        shown = name if names.count(name) == 1 else str(path)
        writer.writerow([as_cell(shown), *(f"{score:g}" for score in scores)])
    return text.getvalue()
