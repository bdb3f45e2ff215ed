"""The checker: it runs the checks on a stand-in for the module, and none of the student's code.

`Checker` is the supervisor's handle on this process. The process itself runs `_serve`, which takes
one module at a time. It reaches the student's process over a `Link`, and the operations that it
asks for by name are the methods of `Student`, in `student.py`.
"""

import json
import os
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from typing import Any

from .confining import CHECKERS_GROUP, LANDLOCK, confine, shield
from .forks import Fork, Task
from .limits import Budget, cpu_limit, timed_out
from .link import Link
from .request import Request
from .sealing import Sealed, Unsealable
from .values import Bundle
from checking.declaring import Check, RemoteModule, module_file
from checking.failures import OutOfTime
from checking.given_classes import make_picklable
from checking.published import Assignment
from checking.running import Order, perform
from checking.verdicts import Status, Verdict

MAX_OUTPUT_CHARACTERS = 3000
RUN_FIELDS = "results", "inputs", "scripts"


class StudentsModule(RemoteModule):
    """What a check gets in place of the module."""

    def __init__(self, link: Link, module: Any, task: Task, sealed: Sealed | None) -> None:
        path = os.path.join(task.request.folder, module_file(task.module))
        self.__dict__.update(_link_=link, _module_=module, _sealed_=sealed)
        self.__dict__.update(__name__=task.module, __file__=path)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module_, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._module_, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(self._module_, name)

    def _call_inside_(self, number: int, arguments: tuple, keywords: dict) -> Any:
        """Have the student's process run the `@inside` function that has this number."""
        if self._sealed_:
            number = self._sealed_.public_index(number)
        return self._link_.ask("inside", number, Bundle((arguments, keywords)))

    def _end_run_(self) -> None:
        self._link_.shared.forget()


class Checker:
    """The supervisor's end. A checker takes one module after another, until it is closed."""

    def __init__(self, request: Request, assignments: list[Assignment]) -> None:
        self.connection, own_end = Pipe()
        self._sealed: Sealed | None = None  # This is only ever set in the fork.
        self.fork = Fork(
            request,
            others=[self.connection],
            enter=lambda: self._enter(request),
            work=lambda: _serve(assignments, self._sealed, own_end),
        )
        own_end.close()

    def _enter(self, request: Request) -> None:
        """In the fork, load any hidden checks, and then confine the process.

        A checker may outlast this job, and Landlock's rules cannot grow later. So they take in the
        folder of all the submissions.
        """
        if request.sealed:
            self._sealed = Sealed(request)
        if request.confinement:
            is_lasting = request.confinement == LANDLOCK
            scratch = os.path.dirname(request.folder) if is_lasting else request.folder
            confine(request.confinement, request.checkers_rules, scratch, [CHECKERS_GROUP])
            shield()

    def give(self, task: Task, link: Connection) -> None:
        """Have it check a module, whose process is at the other end of the link."""
        names = [[check.name for check in each] for each in (task.checks, task.budget.checks)]
        # The checker is confined already, so it needs no rules.
        request = vars(replace(task.request, rules=[], checkers_rules=[]))
        with suppress(OSError):  # If it has died, the wait for its first verdict finds out why.
            self.connection.send([request, names, task.budget.spent])
            send_handle(self.connection, link.fileno(), self.fork.pid)

    def close(self) -> None:
        self.fork.close()
        self.connection.close()


def _serve(public: list[Assignment], sealed: Sealed | None, supervisor: Connection) -> None:
    assignments = sealed.assignments if sealed else public
    declared = {c.name: c for each in assignments for c in (*each.checks, *each.pictures)}
    while True:
        fields, names, spent = supervisor.recv()
        request = Request(**fields)
        pending, every = ([declared[name] for name in each] for each in names)
        task = Task(request, assignments, pending, Budget(request.limits, every, spent), False)
        # The checks read the course's own copy of the data, which the student's code cannot change.
        os.chdir(task.assignment.folder)
        make_picklable(task.assignment)
        os.environ["TMPDIR"] = tempfile.tempdir = request.folder
        with Connection(recv_handle(supervisor)) as student:
            _run_checks(task, sealed, student, supervisor)


def _run_checks(
    task: Task, sealed: Sealed | None, student: Connection, supervisor: Connection
) -> None:
    """Send a verdict on the import, then one on each check, and then the `evident_traces`.

    Those traces are the worked examples of failed properties, which are run again step by step.

    Every verdict goes with the CPU time that it took, and with whether the code has changed any of
    the checks' own values, which would spoil them for another student.
    """

    def send(verdict: Verdict, seconds: float = 0.0) -> None:
        task.budget.spend(seconds)
        told = replace(verdict, output=_as_text(verdict.output), error=_as_text(verdict.error))
        verdict_fields = vars(told)
        is_checker_spoilt = link.shared.has_updated
        message = [verdict_fields, seconds, is_checker_spoilt]
        supervisor.send_bytes(json.dumps(message).encode())

    moved = str(task.assignment.folder), task.request.folder
    link = Link(student, is_checker=True, operators=task.assignment.operators, moved=moved)
    link.given_files = task.assignment.given
    link.checks_modules = [
        module
        for name, module in task.assignment.code.items()
        if module_file(name) not in task.assignment.given
    ]
    imported, remark = link.ask("load")
    if imported is None:
        return send(Verdict(Status.BROKEN, str(remark)))
    send(Verdict(Status.PASSED, str(remark)))
    module = StudentsModule(link, imported, task, sealed)

    def run(check: Check, order: Order) -> Verdict:
        seconds = task.budget.cpu_seconds(check)
        start = time.process_time()
        link.ask("allow", seconds)
        try:
            with cpu_limit(seconds):
                verdict = _verdict(task, check, order, module, link)
        except Unsealable:
            verdict = Verdict(Status.UNSEALABLE)
        except OutOfTime:  # The link may be in the middle of a message, so it is used no more.
            send(timed_out(seconds), seconds)
            raise
        send(verdict, time.process_time() - start + max(0.0, float(link.ask("spent"))))
        return verdict

    verdicts = [run(check, task.order) for check in task.checks]
    # Following the examples now saves a second fork.
    for check, runs in task.evident_traces(verdicts).items():
        run(check, Order(task.order.seed, {check.name: runs}))


def _verdict(task: Task, check: Check, order: Order, module: StudentsModule, link: Link) -> Verdict:
    """Run one check, and return its verdict.

    Most checks run here. One that cannot work on a stand-in runs in the student's process, and its
    reply is rebuilt field by field. Traced runs, which have an order of their own, stay here.
    """
    is_inside = task.assignment.runs_in_students_process or check.name in task.request.inside
    if not is_inside or order != task.order:
        return perform(check, module, order)
    if str(task.assignment.folder) not in task.request.assignments:
        # The check is sealed, and the student's process has only the public copy, which lacks it.
        raise Unsealable
    # The student's code could have forged this reply. The trip through JSON leaves only plain data.
    fields = json.loads(json.dumps(link.ask("perform", task.checks.index(check))))
    verdict = Verdict(fields["status"], str(fields["output"]), str(fields["error"]))
    if verdict.status not in (Status.PASSED, Status.FAILED, Status.NOT_GRADED):
        raise ValueError("this is no verdict")
    verdict.file = str(fields["file"])
    verdict.line = int(fields["line"])
    for result, given, script in zip(*map(fields.get, RUN_FIELDS), strict=True):
        verdict.add_run(result, str(given), str(script))
    return verdict


def _as_text(output: str) -> str:
    return output[:MAX_OUTPUT_CHARACTERS].encode(errors="replace").decode()
