"""The checker: it runs the checks on a stand-in for the module, and none of the student's code."""

import json
import os
import time
from dataclasses import asdict, replace
from multiprocessing.connection import Connection
from typing import Any

from .confining import confine, shield
from .forks import Task
from .limits import cpu_limit, timed_out
from .link import Link
from checking.declaring import Check, RemoteModule
from checking.failures import OutOfTime
from checking.running import perform
from checking.verdicts import Status, Verdict

MAX_OUTPUT_CHARACTERS = 3000
RUN_FIELDS = "results", "inputs", "scripts"


class StudentsModule(RemoteModule):
    """What a check gets in place of the module."""

    def __init__(self, link: Link, module: Any, path: str) -> None:
        vars(self).update(_link_=link, _module_=module, __file__=path)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module_, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._module_, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(self._module_, name)

    def _call_inside_(self, number: int, arguments: tuple, keywords: dict) -> Any:
        return self._link_.ask("inside", number, arguments, keywords)

    def _end_run_(self) -> None:
        self._link_.forget_shared()


def enter(task: Task) -> None:
    """The checks read the course's own copy of the data, which the student's code cannot change."""
    os.chdir(task.assignment.folder)
    if task.request.method:
        confine(task.request.method, task.request.rules, task.request.folder)
        shield()


def run_checks(task: Task, student: Connection, supervisor: Connection) -> None:
    """Send a verdict on the import, and then one on each check, each with the CPU time it took."""

    def send(verdict: Verdict, seconds: float = 0.0) -> None:
        task.budget.spend(seconds)
        told = replace(verdict, output=_as_text(verdict.output), error=_as_text(verdict.error))
        supervisor.send_bytes(json.dumps([asdict(told), seconds]).encode())

    link = Link(student, is_checker=True, operators=task.assignment.operators)
    imported, remark = link.ask("load")
    if imported is None:
        return send(Verdict(Status.BROKEN, str(remark)))
    send(Verdict(Status.PASSED, str(remark)))
    module = StudentsModule(link, imported, os.path.join(task.request.folder, f"{task.module}.py"))
    for check in task.checks:
        seconds = task.budget.cpu_seconds(check)
        start = time.process_time()
        link.ask("allow", seconds)
        try:
            with cpu_limit(seconds):
                verdict = _verdict(task, check, module, link)
        except OutOfTime:  # The link may be in the middle of a message, so it is used no more.
            return send(timed_out(seconds), seconds)
        send(verdict, time.process_time() - start + max(0.0, float(link.ask("spent"))))


def _verdict(task: Task, check: Check, module: StudentsModule, link: Link) -> Verdict:
    if not (task.assignment.runs_inside or check.name in task.request.inside):
        return perform(check, module, task.order)
    # The student's code could have written this in place of the check.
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
