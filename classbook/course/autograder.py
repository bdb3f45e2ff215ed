"""The Gradescope autograder's entry point, run as a module with the argument ROOT.

All that this imports must run on Python 3.10, with only the autograder's own requirements.
"""

import json
import os
import sys
from pathlib import Path

from classbook.course.assignment.course import Course
from classbook.course.assignment.key import NAME as KEY
from classbook.course.assignment.key import load_key
from classbook.course.assignment.requirements import require_installed
from classbook.course.assignment.rubric import load_rubric
from classbook.course.examining import examine
from classbook.course.export.results_json import results_json
from classbook.course.marking.automatic import Grader
from classbook.course.sandbox import confining
from classbook.course.sandbox.jobs import Job, Outcome
from classbook.course.sandbox.pool import run_jobs
from classbook.course.submissions.expected import ExpectedFiles
from classbook.course.submissions.submission import one_student
from classbook.files import write_whole


def main(root: Path) -> None:
    """Grade the submission under Gradescope's root folder, and write its results.json."""
    source = root / "source"
    key = load_key(source)
    require_installed(key.assignments)
    course = Course(key.assignments, load_rubric(source, key.assignments, bool(key.sheets)), key)
    work = one_student(root / "submission", ExpectedFiles(course.assignments, bool(key.sheets)))
    metadata = root / "submission_metadata.json"
    users = json.loads(metadata.read_bytes()).get("users", []) if metadata.exists() else []
    work.aliases = [str(user.get(field)) for user in users for field in ("sid", "email")]
    grader = Grader(course, course.graded([work.files]))
    outcome = _run(
        grader.job(work, with_pictures=False), [source / KEY, metadata, root / "results"]
    )
    [result] = grader.results([work], outcome)
    write_whole(root / "results" / "results.json", results_json(result, course.rubric))


def _run(job: Job, private: list[Path]) -> Outcome:
    """Run the job confined. Gradescope's containers run as root, and may offer no other way."""
    method = confining.method()
    if not method and os.geteuid() == 0 and confining.works(confining.OTHER_USER):
        method = confining.OTHER_USER
    if not method:
        print(confining.UNCONFINED, file=sys.stderr)
    [(_, outcome)] = run_jobs([job], 1, private=private, method=method, procedure=examine)
    return outcome


if __name__ == "__main__":
    main(Path(sys.argv[1]))
