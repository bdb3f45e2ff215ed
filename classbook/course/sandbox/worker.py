"""Runs checks on submissions: a JSON request on each line in, its verdicts on a line out.

    worker              loads the libraries and makes the inputs, once for all the requests
    ├── checker         is kept between requests, if the assignment has `before_grading`
    └── supervisor      lives for one request, enforces the limits, and writes the reply
        ├── student     imports one module of the submission, and answers the checker's calls
        └── checker     runs the checks on a stand-in for that module, if none is kept

Every student's process inherits the worker's memory, so the worker never reads a submission or a
verdict. It is a script, so that nothing of classbook is imported.
"""

import gc
import json
import os
import signal
import sys
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from numpy.random import default_rng

sys.path.insert(0, str(Path(__file__).parents[1]))  # This is where `checking` and `sandbox` are.

from checking.declaring import Check, Picture
from checking.drawing import warm_up
from checking.published import Assignment
from checking.verdicts import Status, Verdict
from sandbox.checker import Checker
from sandbox.confining import shield
from sandbox.forks import Task
from sandbox.limits import Budget
from sandbox.request import SIGNAL_EXITS, Reply, Request
from sandbox.shortcuts import answer_at_once_for_arrays
from sandbox.supervising import Checkers, Report, supervise

CHECKERS = Checkers()
# Each check that has been prepared is here, with its seed and its assignments.
PREPARED: set[tuple] = set()


@cache
def opened(folder: str) -> Assignment:
    """Return the assignment in a folder, which is read only once."""
    return Assignment(Path(folder))


def check_module(request: Request, checks: list[Check], skip_scripts: bool = False) -> Report:
    """Return a verdict for each of one module's checks.

    A process that dies costs only the check that it was in. New processes run the remaining checks.
    """
    assignments = list(map(opened, request.assignments))
    budget = Budget(request.limits, checks)
    verdicts: list[Verdict] = []
    while pending := checks[len(verdicts) :]:
        report = supervise(Task(request, assignments, pending, budget, skip_scripts), CHECKERS)
        if report.imported.status in (Status.TIMED_OUT, Status.CRASHED) and not skip_scripts:
            # The import may have run the student's own experiments, so it is tried without them.
            return check_module(request, checks, skip_scripts=True)
        verdicts += report.verdicts if report.imported.passed else [report.imported] * len(pending)
        if request.stops_at_failure and not verdicts[-1].passed:
            verdicts += verdicts[-1:] * (len(checks) - len(verdicts))
    return replace(report, verdicts=verdicts)


def _asked(request: Request) -> list[Check]:
    """Pictures come last, so that they take no time from the checks."""
    assignments = list(map(opened, request.assignments))
    declared = [check for each in assignments for check in (*each.checks, *each.pictures)]
    return [check for check in declared if check.name in request.checks]


def answer(request: Request) -> Reply:
    """Run a request's checks, a module at a time."""
    verdicts = {}
    traced: dict[str, dict] = {}
    notes = []
    asked = _asked(request)
    for module in dict.fromkeys(check.module for check in asked):
        checks = [check for check in asked if check.module == module]
        report = check_module(request, checks)
        for check, verdict in zip(checks, report.verdicts, strict=True):
            verdicts[check.name] = vars(verdict)
        traced |= {name: vars(verdict) for name, verdict in report.traced.items()}
        remark = report.imported.output if report.imported.passed else ""
        if remark and remark not in notes:
            notes.append(remark)
    return Reply(verdicts, traced, notes)


def answer_from_a_fork(request: Request) -> None:
    """Have a supervisor write the reply as one line. If it fails, exit as it did."""
    shared = CHECKERS.share(request, list(map(opened, request.assignments)))
    supervisor = os.fork()
    if supervisor == 0:
        reply = answer(request)
        reply_fields = vars(reply)  # `asdict` would first copy every result in the reply.
        print(json.dumps(reply_fields), flush=True)
        # A checker that this supervisor has started must end with it. The shared one lives on.
        if CHECKERS.kept is not shared:
            CHECKERS.close()
        os._exit(0)
    try:
        code = _wait_for(supervisor, shared)
    except SystemExit:
        os.kill(supervisor, signal.SIGTERM)
        _wait_for(supervisor, shared)
        raise
    if code:
        sys.exit(code if code > 0 else SIGNAL_EXITS - code)


def _wait_for(supervisor: int, shared: Checker | None) -> int:
    """Return the supervisor's exit code. Meanwhile, tell it if the shared checker ends."""
    while True:
        pid, status = os.wait()
        code = os.waitstatus_to_exitcode(status)
        if pid == supervisor:
            return code
        if shared and pid == shared.fork.pid:
            shared.fork.note_end(code)


def prepare(request: Request) -> None:
    """Make costly inputs and import the slow libraries here, where every fork inherits them."""
    seed = request.order["seed"]
    asked = {(name, seed, *request.assignments) for name in request.checks}
    if not asked <= PREPARED:
        CHECKERS.close()  # The next one inherits what is made now.
        PREPARED.update(asked)
        for assignment in map(opened, request.assignments):
            if assignment.has_before_grading:
                assignment.code["checks"].before_grading(request.checks, default_rng([seed, 0]))
    # Matplotlib needs a folder to write in, and under bubblewrap there is no other.
    with patch("tempfile.tempdir", request.folder):
        for library in request.libraries:
            with suppress(ImportError):
                import_module(library)
        if any(isinstance(check, Picture) for check in _asked(request)):
            warm_up()
    answer_at_once_for_arrays()
    gc.freeze()  # A fork's collector then leaves the shared pages alone.


def main() -> None:
    """Answer requests until standard input ends."""
    # The grader's own folders and package must not hide a student's modules of the same names.
    del sys.path[:2]
    for name in [name for name in sys.modules if name.partition(".")[0] == "sandbox"]:
        del sys.modules[name]
    # The forks are stopped on the way out.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(SIGNAL_EXITS + number))
    for line in sys.stdin:
        request = Request(**json.loads(line))
        with redirect_stdout(sys.stderr):  # A checks.py may print as it is imported.
            prepare(request)
        if request.confinement:
            shield()
        answer_from_a_fork(request)


if __name__ == "__main__":
    main()
