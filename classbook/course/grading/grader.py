"""Grading submissions. A result has the form of Gradescope's results.json."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from classbook.course.checks import ASSIGNMENTS
from classbook.course.checks.core import Check
from classbook.course.grading.key import Key
from classbook.course.grading.submission import FILES, PREDICTIONS, missing_file, read_submission
from classbook.errors import InputError

PREDICTION_POINTS = 9
INHERITED = ("PATH", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH", "LANG")
SETTINGS = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "MPLBACKEND": "agg",
    "PYTHONHASHSEED": "0",
}


def grade(paths: Sequence[Path], key: Key | None, assignment: str | None = None) -> Iterator[dict]:
    """Yield each submission's result. By default, all are graded on any assignment that one has."""
    if os.name != "posix":
        raise InputError("Grading needs Linux or macOS. On Windows, use WSL.")
    submissions = []
    for path in paths:
        path.stat()  # a mistyped path is the grader's mistake, and no reason to give a 0
        try:
            submissions.append((read_submission(path), ""))
        except InputError as error:
            submissions.append(({}, str(error)))
    present = {name.lower() for files, _ in submissions for name in files}
    found = [hw for hw in FILES if present & {name.lower() for name in FILES[hw]}]
    assignments = [assignment] if assignment in FILES else found * (not assignment) or list(FILES)
    for files, unreadable in submissions:
        yield _grade_files(files, assignments, key, unreadable)


def _grade_files(files: dict, assignments: list[str], key: Key | None, unreadable: str) -> dict:
    checks = [c for hw in assignments for c in ASSIGNMENTS[hw] if not (key and c.only_without_key)]
    problems = _run_checks([check for check in checks if f"{check.module}.py" in files], files)
    tests, leaderboard = [], []
    for check in checks:
        problem = problems.get(check.name, unreadable or missing_file(f"{check.module}.py", files))
        tests.append(_test(check.name, check.points, 0 if problem else 1, problem))
    if key and "hw3" in assignments:
        for name in PREDICTIONS:
            missing = 0.0, None, unreadable or missing_file(name, files)
            share, accuracy, output = key.mark(name, files[name]) if name in files else missing
            tests.append(_test(f"{name}: accuracy", PREDICTION_POINTS, share, output))
            leaderboard.append({"name": name, "value": round(100 * (accuracy or 0), 2)})
    result = {"score": round(sum(test["score"] for test in tests), 2), "tests": tests}
    return result | ({"leaderboard": leaderboard} if leaderboard else {})


def _test(name: str, points: int, share: float, output: str) -> dict:
    return {
        "name": name,
        "score": round(points * share, 2),
        "max_score": points,
        "status": "passed" if share == 1 else "failed",
        "output": output,
        "visibility": "visible",
    }


def _run_checks(checks: list[Check], files: dict[str, bytes]) -> dict[str, str]:
    """Return each check's problem, or "". The worker gets a copy of the modules, and no key."""
    problems: dict[str, str] = {}
    while pending := [check for check in checks if check.name not in problems]:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name, content in files.items():
                if name.endswith(".py"):
                    Path(folder, name).write_bytes(content)
            inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
            worker = [sys.executable, str(Path(__file__).with_name("worker.py"))]
            done = subprocess.run(
                [*worker, *(check.name for check in pending)],
                cwd=folder,
                env=inherited | SETTINGS | {"HOME": folder, "TMPDIR": folder},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                check=False,
            )
        if done.returncode > 0 and not done.stdout:
            raise InputError(f"The grader could not start: {done.stderr.strip()[-300:]}")
        with suppress(ValueError):  # a line cut short
            problems.update(map(json.loads, done.stdout.splitlines()))
        # If the worker died, the check that it was on takes the blame, and the rest start afresh.
        for check in [check for check in pending if check.name not in problems][:1]:
            problems[check.name] = "The process that ran this check was killed."
    return problems
