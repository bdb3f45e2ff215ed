"""The fork in which a student's module is imported and checked."""

import fcntl
import json
import os
import resource
import signal
import sys
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.machinery import PathFinder
from multiprocessing.connection import Connection
from pathlib import Path
from socket import socket
from unittest.mock import patch

from . import process_pools
from .confining import confine
from .importing import SubmissionOnly
from .limits import Budget, cpu_limit, timed_out
from .request import Request
from checking.declaring import Check
from checking.failures import OutOfTime
from checking.published import Assignment
from checking.running import attempt, import_problem, load
from checking.verdicts import Status, Verdict

MAX_WRITE_BYTES = 2**26  # of a file that the code writes, and of a message from this fork
MAX_OUTPUT_CHARACTERS = 3000
# The kernel counts all of a user's threads, so this limit is set above what runs now. It only
# holds back a fork bomb until the supervisor's next look.
SPARE_THREADS = 2000


@dataclass
class Task:
    """The checks of one module that a fork is to run."""

    request: Request
    assignments: list[Assignment]
    checks: list[Check]
    budget: Budget
    skip_scripts: bool  # An earlier import never ended, so what looks like a script is not begun.


def enter(task: Task, supervisor: socket, lifeline: int) -> None:
    """Turn this fork into the student's process. Only the supervisor writes to the `lifeline`."""
    folder = task.request.folder
    os.setsid()
    os.chdir(folder)
    os.environ.update(HOME=folder, TMPDIR=folder, USER="student")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):  # What a student prints is dropped, however much it is.
        os.dup2(nowhere, stream)
    sys.stdin = open(os.devnull)  # noqa: SIM115
    sys.argv[1:] = []
    sys.path.insert(0, folder)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _die_with_supervisor(lifeline)
    _set_limits(task.request.limits["memory_mb"])
    process_pools.make_alike_everywhere()
    if task.request.method:
        process_pools.adapt_to_confinement(Path(folder), supervisor)
        confine(task.request.method, task.request.rules, folder)


def _die_with_supervisor(lifeline: int) -> None:
    """Have the kernel kill this whole group when the pipe's other end closes."""
    if sys.platform == "linux":
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    else:  # Elsewhere the signal cannot be chosen, and only this process has a handler for it.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        signal.signal(signal.SIGIO, lambda *_: os.killpg(0, signal.SIGKILL))
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _set_limits(memory_mb: float) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError, ValueError):  # macOS has no /proc, and no limit on memory.
        resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_WRITE_BYTES, MAX_WRITE_BYTES))
        data_pages = int(Path("/proc/self/statm").read_text().split()[5])
        memory = data_pages * resource.getpagesize() + int(memory_mb * 2**20)
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        threads = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
        resource.setrlimit(resource.RLIMIT_NPROC, (threads + SPARE_THREADS,) * 2)


def run_checks(task: Task, channel: Connection) -> None:
    """Send a verdict on the import, and then one on each check, each with the CPU time it took."""
    owners = {file: each for each in task.assignments for file in each.modules}
    finder = SubmissionOnly(task.request.folder, list(owners), task.skip_scripts)
    sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
    name = task.checks[0].module
    own_process = os.getpid()

    def send(verdict: Verdict, seconds: float = 0.0) -> None:
        if os.getpid() != own_process:  # The code forked, and its child came back here too.
            os._exit(0)
        task.budget.spend(seconds)
        channel.send_bytes(json.dumps([asdict(verdict), seconds]).encode())

    import_seconds = task.budget.limits["cpu_seconds"]
    try:
        with cpu_limit(import_seconds), patch("time.sleep", lambda _: None):
            module = load(owners[f"{name}.py"], name, Path(task.request.folder))
    except BaseException as error:
        return send(Verdict(Status.BROKEN, import_problem(name, error)))
    send(Verdict(Status.PASSED, "".join(finder.skipped[:1])))
    for check in task.checks:
        start = time.process_time()
        seconds = task.budget.cpu_seconds(check)
        try:
            with cpu_limit(seconds):
                verdict = attempt(check, module, task.request.seed)
        except OutOfTime:
            verdict = timed_out(seconds)
        send(verdict, time.process_time() - start)


def read_message(message: bytes) -> tuple[Verdict, float]:
    """Read what `run_checks` sent. The student's code could have written it instead."""
    match json.loads(message):
        case [
            {
                "status": str(status),
                "output": str(output),
                "error": str(error),
                "results": list(results),
                "inputs": list(inputs),
            },
            float(seconds),
        ] if seconds >= 0 and [str] * len(results) == list(map(type, inputs)):
            verdict = Verdict(Status(status), _as_text(output), _as_text(error), results, inputs)
            if verdict.status is not Status.KILLED:  # Only the supervisor can know that.
                return verdict, seconds
    raise ValueError("this is no verdict")


def _as_text(output: str) -> str:
    return output[:MAX_OUTPUT_CHARACTERS].encode(errors="replace").decode()
