"""The autograder's entry point, run as a module with the arguments ROOT [ASSIGNMENT]."""

import json
import sys
from pathlib import Path

from classbook.course.grading.grader import grade
from classbook.course.grading.key import load_key
from classbook.course.grading.rubric import load_rubric
from classbook.files import write_whole


def main(root: str, assignment: str | None = None) -> None:
    source = Path(root, "source")
    [result] = grade([Path(root, "submission")], load_key(source), assignment, load_rubric(source))
    write_whole(Path(root, "results", "results.json"), json.dumps(result, indent=1))


if __name__ == "__main__":
    main(*sys.argv[1:])
