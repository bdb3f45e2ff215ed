"""Runs checks on submissions: a JSON job on each line in, its verdicts on a line out.

This process loads the libraries and makes the inputs once, and never runs a student's code.
Each module is checked in a confined fork of it, under limits. It is a script, so that nothing of
classbook is imported.
"""

import gc
import json
import os
import resource
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from itertools import groupby
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.context import BaseContext
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any
from unittest.mock import patch

from numpy.random import default_rng

sys.path.insert(0, str(Path(__file__).parents[1]))  # where `checking` is

from checking.declaring import SECONDS, Check
from checking.failures import OutOfTime
from checking.published import Assignment
from checking.results import Verdict
from checking.running import attempt, import_problem, load
from confining import confine, shield
from importing import SubmissionOnly

FILE_BYTES, MESSAGE_CHARACTERS = 2**26, 3000
CRASHED = "Python itself crashed or exited, perhaps for lack of memory."
SLOW_IMPORTS = ("matplotlib.pyplot", "pandas", "sklearn")
GRACE_SECONDS = 2  # from the timer's exception to the kill, for code that never sees it
CHECKS_TO_A_FILE = 4  # a file may use the time of this many, and more if it has long checks


@dataclass
class Budget:
    """A file's time. Once most is spent, each check gets half of the rest, so none gets nothing."""

    limits: dict[str, float]
    checks: list[Check]
    spent: float = 0  # as a number of ordinary checks' limits

    def share(self, check: Check) -> float:
        """Return how many times the limits for an ordinary check this one may use."""
        own = check.seconds / SECONDS
        whole = CHECKS_TO_A_FILE + 2 * sum(each.seconds / SECONDS - 1 for each in self.checks)
        return min(own, max((whole - self.spent) / 2, own / 20))

    def cpu_seconds(self, check: Check) -> float:
        return self.limits["cpu_seconds"] * self.share(check)

    def clock_seconds(self, check: Check) -> float:
        return self.limits["clock_seconds"] * self.share(check)


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    def interrupt(*_: Any) -> None:
        raise OutOfTime

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds, GRACE_SECONDS / 4)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds + GRACE_SECONDS)  # its signal kills
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


@contextmanager
def clock_limit(seconds: float) -> Iterator[None]:
    def interrupt(*_: Any) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)


def too_slow(seconds: float, kind: str = "of CPU time") -> str:
    return f"Timed out after {seconds:.3g} seconds {kind}: the code is too slow, or never ends."


def enter(job: dict) -> None:
    """Turn this fork into the student's process."""
    os.setsid()
    os.chdir(folder := job["folder"])
    os.environ.update(HOME=folder, TMPDIR=folder, USER="student")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):  # what a student prints is dropped, however much it is
        os.dup2(nowhere, stream)
    sys.stdin = open(os.devnull)  # noqa: SIM115
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError, ValueError):  # macOS has no such count, and no such limit
        resource.setrlimit(resource.RLIMIT_FSIZE, (FILE_BYTES, FILE_BYTES))
        data_pages = int(Path("/proc/self/statm").read_text().split()[5])
        memory = data_pages * resource.getpagesize() + int(job["limits"]["memory_mb"] * 2**20)
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    sys.argv[1:], sys.path[:2] = [], [folder]
    if job["confined"]:
        confine(job["rules"], folder)
        # A pool of threads would take the locks of processes, which are files in /dev/shm.
        own_locks = patch.object(BaseContext, "Lock", lambda _: threading.Lock())
        ThreadPool.__init__ = own_locks(ThreadPool.__init__)  # type: ignore[method-assign]


def as_student(job: dict, checks: list[Check], budget: Budget, channel: Connection) -> None:
    """Send a verdict on the import, and then one on each check, each with the CPU time it took."""
    owners = {file: each for each in map(opened, job["assignments"]) for file in each.modules}
    finder = SubmissionOnly(job["folder"], list(owners), job.get("wary", False))
    sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
    name = checks[0].module

    def send(result: Verdict, start: float) -> None:
        result.output = result.output[:MESSAGE_CHARACTERS].encode(errors="replace").decode()
        seconds = time.process_time() - start
        budget.spent += seconds / budget.limits["cpu_seconds"]
        channel.send_bytes(json.dumps([vars(result), seconds]).encode())

    try:
        with cpu_limit(budget.limits["cpu_seconds"]), patch("time.sleep", lambda _: None):
            module = load(owners[f"{name}.py"], name, Path(job["folder"]))
    except BaseException as error:
        return send(Verdict(False, import_problem(name, error)), time.process_time())
    send(Verdict(True, "".join(finder.skipped[:1])), time.process_time())
    for check in checks:
        start, seconds = time.process_time(), budget.cpu_seconds(check)
        try:
            with cpu_limit(seconds):
                result = attempt(check, module, job["seed"])
        except OutOfTime:
            result = Verdict(False, too_slow(seconds))
        send(result, start)


def received(message: bytes) -> tuple[Verdict, float]:
    """Read what a fork sent. The student's code could have written it."""
    match json.loads(message):
        case [
            {
                "passed": bool(),
                "graded": bool(),
                "output": str(),
                "results": list(results),
                "inputs": list(inputs),
            } as fields,
            float(seconds),
        ] if seconds >= 0 and [str] * len(results) == list(map(type, inputs)):
            return Verdict(**fields), seconds
    raise ValueError("this is no verdict")


def supervise(job: dict, checks: list[Check], budget: Budget) -> Iterator[Verdict]:
    """Yield the import's verdict and then the checks', up to the one in which the fork dies."""
    listener, channel = Pipe(duplex=False)
    if (child := os.fork()) == 0:
        try:
            signal.alarm(int(4 * CHECKS_TO_A_FILE * budget.clock_seconds(checks[0])) + 60)
            enter(job)
            channel.send_bytes(b"")  # all is well so far, and none of the student's code has run
            as_student(job, checks, budget, channel)
        finally:
            os._exit(0)
    channel.close()
    last = None
    try:
        listener.recv_bytes()
    except EOFError:
        sys.exit("a process could not be confined, or given its limits")
    try:
        for check in (checks[0], *checks):
            if not listener.poll(budget.clock_seconds(check)):
                last = too_slow(budget.clock_seconds(check), "on the clock")
                budget.spent = float("inf")
                break
            with clock_limit(budget.limits["clock_seconds"]):  # half a message would never end
                verdict, seconds = received(listener.recv_bytes(FILE_BYTES))
            budget.spent += seconds / budget.limits["cpu_seconds"]
            yield verdict
            if job["hasty"] and not verdict.passed:
                break
    except (EOFError, OSError, ValueError, TypeError, RecursionError):
        last = CRASHED
    finally:
        status = stop(child)
        listener.close()
    if os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGVTALRM:
        last = too_slow(budget.cpu_seconds(check))
        budget.spent += budget.share(check)
    if last:
        yield Verdict(False, last)


def stop(child: int) -> int:
    for kill in (os.killpg, os.kill):
        with suppress(OSError):
            kill(child, signal.SIGKILL)
    return os.waitpid(child, 0)[1]


def check_module(job: dict, checks: list[Check]) -> tuple[list[Verdict], str]:
    """Return a verdict for each of one module's checks, and any remark on its import."""
    verdicts: list[Verdict] = []
    budget = Budget(job["limits"], checks)
    while pending := checks[len(verdicts) :]:
        imported, *reached = supervise(job, pending, budget)
        never_ended = imported.output.startswith(("Timed out", CRASHED))
        if never_ended and "wary" not in job:
            return check_module(job | {"wary": True}, checks)
        if not imported.passed:
            return verdicts + [imported] * len(pending), ""
        verdicts += reached
        if job["hasty"] and not verdicts[-1].passed:
            verdicts += verdicts[-1:] * (len(checks) - len(verdicts))
    return verdicts, imported.output


@cache
def opened(folder: str) -> Assignment:
    return Assignment(Path(folder))


def run(job: dict) -> dict:
    result: dict = {"verdicts": {}, "notes": []}
    declared = [check for folder in job["assignments"] for check in opened(folder).checks]
    wanted = [check for check in declared if check.name in job["checks"]]
    for _, group in groupby(wanted, lambda check: check.module):
        checks = list(group)
        verdicts, remark = check_module(job, checks)
        result["verdicts"] |= {c.name: vars(v) for c, v in zip(checks, verdicts, strict=True)}
        result["notes"] += [remark] if remark and remark not in result["notes"] else []
    return result


def prepare(job: dict) -> None:
    """Make costly inputs and import the slow libraries here, where every fork inherits them."""
    for assignment in map(opened, job["assignments"]):
        if hook := getattr(assignment.code["checks"], "before_grading", None):
            hook(job["checks"], default_rng([job["seed"], 0]))
    code = b"".join(
        path.read_bytes() for path in Path(job["folder"]).glob("*.py") if path.is_file()
    )
    for library in SLOW_IMPORTS:
        if library.partition(".")[0].encode() in code:
            with suppress(ImportError):
                import_module(library)
    gc.freeze()  # so that a fork's collector leaves the shared pages alone


def main() -> None:
    del sys.modules["confining"], sys.modules["importing"]  # a student may use these names
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # which stops the fork on the way out
    for line in sys.stdin:
        with redirect_stdout(sys.stderr):  # a checks.py may print as it is imported
            prepare(job := json.loads(line))
        if job["confined"]:
            shield()
        print(json.dumps(run(job)), flush=True)


if __name__ == "__main__":
    main()
