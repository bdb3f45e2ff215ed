"""The autograder's entry point, run as a module with the argument ROOT."""

import json
import sys
from pathlib import Path

from classbook.course.grading import confining
from classbook.course.grading.course import open_course
from classbook.course.grading.grader import for_gradescope, grade_all
from classbook.course.grading.key import NAME, load_key
from classbook.course.grading.submission import one_student
from classbook.files import write_whole


def main(root: str) -> None:
    source, metadata = Path(root, "source"), Path(root, "submission_metadata.json")
    course = open_course(load_key(source), source, None)
    work = one_student(Path(root, "submission"), course.wanted)
    users = json.loads(metadata.read_bytes()).get("users", []) if metadata.exists() else []
    work.aliases = [str(user.get(field)) for user in users for field in ("sid", "email")]
    if not confining.method():
        print(confining.UNCONFINED, file=sys.stderr)
    [(_, result)] = grade_all([work], course, private=[source / NAME])
    write_whole(Path(root, "results", "results.json"), json.dumps(for_gradescope(result), indent=1))


if __name__ == "__main__":
    main(*sys.argv[1:])
