"""Runs checks on submissions: a JSON job on each line in, its verdicts on a line out.

This process loads the libraries and makes the inputs once, and never runs a student's code.
Each module is checked in a fork of it, under limits. It is a script, so that nothing of
classbook is imported.
"""

import __future__

import ast
import gc
import json
import os
import resource
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from itertools import groupby
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType
from typing import Any

from numpy.random import default_rng

sys.path.insert(0, str(Path(__file__).parents[1]))  # where `checking` is

from checking.declaring import SECONDS, Check
from checking.failures import PYTHON_2, OutOfTime, describe, evident_cause
from checking.published import Assignment
from checking.results import Verdict
from checking.running import GUARD, attempt, import_problem, load

FILE_BYTES, MESSAGE_CHARACTERS = 2**26, 3000
DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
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


def too_slow(seconds: float, kind: str = "of CPU time") -> str:
    return f"Timed out after {seconds:.3g} seconds {kind}: the code is too slow, or never ends."


class Forgiving(SourceFileLoader):
    """Runs a module a statement at a time. Students leave scripts below their classes, which
    fail here for want of their data files; that should not cost what the classes earn."""

    def __init__(self, spec: ModuleSpec, skipped: list[str]) -> None:
        super().__init__(spec.name, str(spec.origin))
        self.skipped = skipped

    def exec_module(self, module: ModuleType) -> None:
        source, in_time = Path(self.path).read_bytes(), True
        flags = compile(source, self.path, "exec").co_flags & __future__.annotations.compiler_flag
        for statement in ast.parse(source).body:
            if in_time or isinstance(statement, DEFINITIONS):
                code = compile(ast.Module([statement], []), self.path, "exec", flags)
                try:
                    exec(code, vars(module))
                except (Exception, SystemExit, OutOfTime) as error:
                    in_time = in_time and not isinstance(error, OutOfTime)
                    self.skipped.append(self.why(statement, error))

    def why(self, statement: ast.stmt, error: BaseException) -> str:
        why = "it takes too long" if isinstance(error, OutOfTime) else describe(error)
        hint = "" if isinstance(statement, DEFINITIONS) else f" {GUARD}"
        hint = " This is Python 2." if evident_cause(error) == PYTHON_2 else hint
        where = f"Line {statement.lineno} of {self.name}.py"
        return f"{where} fails on import, and was skipped: {why}.{hint}"


@dataclass
class SubmissionOnly:
    """Finds the assignments' modules in the submission or nowhere, whatever is installed."""

    folder: str
    files: list[str]
    skipped: list[str] = field(default_factory=list)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if f"{name}.py" not in self.files and name != "classbook":
            return None
        spec = PathFinder.find_spec(name, [self.folder])
        if spec is None:
            raise ModuleNotFoundError(f"{name}.py is not in the submission", name=name)
        spec.loader = Forgiving(spec, self.skipped)
        return spec


def enter(folder: str, memory_mb: float) -> None:
    """Turn this fork into the student's process."""
    os.setsid()
    os.chdir(folder)
    os.environ.update(HOME=folder, TMPDIR=folder)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):  # what a student prints is dropped, however much it is
        os.dup2(nowhere, stream)
    sys.stdin = open(os.devnull)  # noqa: SIM115
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError, ValueError):  # macOS has no such count, and no such limit
        resource.setrlimit(resource.RLIMIT_FSIZE, (FILE_BYTES, FILE_BYTES))
        data_pages = int(Path("/proc/self/statm").read_text().split()[5])
        memory = data_pages * resource.getpagesize() + int(memory_mb * 2**20)
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    sys.argv[1:], sys.path[:2] = [], [folder]


def as_student(job: dict, checks: list[Check], budget: Budget, channel: Connection) -> None:
    """Send a verdict on the import, and then one on each check, each with the CPU time it took."""
    enter(job["folder"], budget.limits["memory_mb"])
    owners = {file: each for each in map(opened, job["assignments"]) for file in each.modules}
    sys.meta_path.insert(0, finder := SubmissionOnly(job["folder"], list(owners)))
    name = checks[0].module

    def send(result: Verdict, start: float) -> None:
        result.output = result.output[:MESSAGE_CHARACTERS].encode(errors="replace").decode()
        seconds = time.process_time() - start
        budget.spent += seconds / budget.limits["cpu_seconds"]
        channel.send_bytes(json.dumps([vars(result), seconds]).encode())

    try:
        with cpu_limit(budget.limits["cpu_seconds"]):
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


def supervise(job: dict, checks: list[Check], budget: Budget) -> Iterator[Verdict]:
    """Yield the import's verdict and then the checks', up to the one in which the fork dies."""
    listener, channel = Pipe(duplex=False)
    if (child := os.fork()) == 0:
        try:
            signal.alarm(int(4 * CHECKS_TO_A_FILE * budget.clock_seconds(checks[0])) + 60)
            as_student(job, checks, budget, channel)
        finally:
            os._exit(0)
    channel.close()
    last = None
    try:
        for check in (checks[0], *checks):
            if not listener.poll(budget.clock_seconds(check)):
                last = too_slow(budget.clock_seconds(check), "on the clock")
                budget.spent = float("inf")
                break
            fields, seconds = json.loads(listener.recv_bytes(FILE_BYTES))
            budget.spent += seconds / budget.limits["cpu_seconds"]
            yield Verdict(**fields)
            if job["hasty"] and not fields["passed"]:
                break
    except (EOFError, OSError, ValueError, TypeError):
        last = "Python itself crashed or exited, perhaps for lack of memory."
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
    code = b"".join(path.read_bytes() for path in Path(job["folder"]).glob("*.py"))
    for library in SLOW_IMPORTS:
        if library.partition(".")[0].encode() in code:
            with suppress(ImportError):
                import_module(library)
    gc.freeze()  # so that a fork's collector leaves the shared pages alone


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # which stops the fork on the way out
    for line in sys.stdin:
        with redirect_stdout(sys.stderr):  # a checks.py may print as it is imported
            prepare(job := json.loads(line))
        print(json.dumps(run(job)), flush=True)


if __name__ == "__main__":
    main()
