"""Runs checks on one submission: `python worker.py NAME...` in its folder, a JSON line per check.

This process loads the libraries once and never runs a student's code. Each check runs in a
fork of it, under limits. It is a script, so that nothing of classbook is imported.
"""

import json
import os
import resource
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1]))  # where `checks` is

from checks import CHECKS
from checks.core import Check, Mistake, describe

MEMORY_BYTES, FILE_BYTES, MESSAGE_CHARACTERS = 3 * 2**30, 2**26, 3000
SOLUTIONS = {check.module for check in CHECKS.values()} | {"classbook", "load_all_data"}
GUARD = 'Put a script\'s code under `if __name__ == "__main__":`.'


class SubmissionOnly:
    """Finds the assignments' modules in the submission or nowhere, whatever is installed."""

    def __init__(self) -> None:
        self.folder = os.getcwd()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in SOLUTIONS:
            return None
        spec = PathFinder.find_spec(name, [self.folder])
        if spec is None:
            raise ModuleNotFoundError(f"{name}.py is not in the submission", name=name)
        return spec


def import_problem(module: str, error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        where = f"{Path(error.filename or module).name}, line {error.lineno}"
        old = any(sign in str(error.msg) for sign in ("Missing parentheses", "parenthesized"))
        return f"{where}: {error.msg}" + " This is Python 2 syntax: use Python 3." * old
    if isinstance(error, ImportError):
        return f"{module}.py imports something that is not there. {describe(error)}"
    verb = "calls sys.exit" if isinstance(error, SystemExit) else "fails"
    return f"{module}.py {verb} as soon as it is imported. {describe(error)}. {GUARD}"


def attempt(check: Check, channel: Any) -> None:
    """Send two messages: the import's problem, then the check's. An empty one is a success."""
    os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):  # what a student prints is dropped, however much it is
        os.dup2(nowhere, stream)
    for kind, limit in ((resource.RLIMIT_AS, MEMORY_BYTES), (resource.RLIMIT_FSIZE, FILE_BYTES)):
        with suppress(ValueError):  # macOS has no limit on address space
            resource.setrlimit(kind, (limit, limit))
    signal.alarm(2 * check.seconds)  # in case the grader itself is killed
    sys.argv[1:] = []
    sys.path[0] = os.getcwd()
    sys.meta_path.insert(0, SubmissionOnly())

    def send(problem: str) -> None:
        channel.send_bytes(problem[:MESSAGE_CHARACTERS].encode(errors="replace"))

    try:
        module = import_module(check.module)
    except BaseException as error:
        return send(import_problem(check.module, error))
    send("")
    try:
        check.run(module)
    except BaseException as error:
        return send(str(error) if isinstance(error, Mistake) else describe(error))
    send("")


def supervise(check: Check, seconds: float) -> tuple[str, bool, bool]:
    """Return the check's problem, whether it was in the import, and whether time ran out."""
    listener, channel = Pipe(duplex=False)
    if (child := os.fork()) == 0:
        try:
            attempt(check, channel)
        finally:
            os._exit(0)
    channel.close()
    deadline, importing = time.monotonic() + seconds, True
    try:
        for importing in (True, False):
            if not listener.poll(max(0, deadline - time.monotonic())):
                hint = f"while {check.module}.py was being imported. {GUARD}"
                hint = hint if importing else "on a small input. Look for a loop that never ends."
                return f"Timed out after {seconds:g} seconds {hint}", importing, True
            if problem := listener.recv_bytes(4 * MESSAGE_CHARACTERS).decode(errors="replace"):
                return problem, importing, False
        return "", False, False
    except (EOFError, OSError):
        return "Python itself crashed or exited, perhaps for lack of memory.", importing, False
    finally:
        for kill in (os.killpg, os.kill):
            with suppress(OSError):
                kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        listener.close()


def main(names: list[str]) -> None:
    unimportable: dict[str, str] = {}
    hangs: Counter = Counter()
    for check in map(CHECKS.__getitem__, names):
        problem = unimportable.get(check.module)
        if problem is None:
            # Most checks take milliseconds, so a module that has hung is given less patience.
            seconds = check.seconds / (1, 4, 8)[min(hangs[check.module], 2)]
            problem, importing, timed_out = supervise(check, seconds)
            hangs[check.module] += timed_out
            if importing:
                unimportable[check.module] = problem
        print(json.dumps([check.name, problem]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
