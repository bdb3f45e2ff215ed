"""Worker processes that run the checks, and the store of their results until a run is over."""

import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from errno import EDQUOT, ENOSPC
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from classbook.course.checking.declaring import Check
from classbook.course.checking.published import Assignment
from classbook.course.checking.results import Verdict
from classbook.course.grading import confining
from classbook.errors import InputError
from classbook.files import write_whole

WORKER = Path(__file__).with_name("worker.py")
INHERITED = ("PATH", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH", "LANG", "HOME")
KILLED = 128  # bubblewrap exits with this, plus the number of the signal
SETTINGS = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "MPLBACKEND": "agg",
}


@dataclass
class Job:
    """All that a worker is told. The key's labels and recordings are no part of it."""

    assignments: Sequence[Assignment]
    files: dict[str, bytes]
    checks: Sequence[Check]
    limits: dict[str, float]
    seed: int
    hasty: bool = False  # a module's first failure stands for its further checks too

    @property
    def request(self) -> dict:
        folders, names = [str(a.folder) for a in self.assignments], [c.name for c in self.checks]
        return vars(self) | {"assignments": folders, "files": None, "checks": names}

    @property
    def stored(self) -> Path:
        """Where the result waits for a second run. Any change to the job changes the name."""
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        code = WORKER.parent, WORKER.parents[1] / "checking", *(a.folder for a in self.assignments)
        whole = self.request | {"assignments": list(map(_digest, code)), "files": self.files}
        name = hashlib.sha256(repr(whole).encode()).hexdigest()
        return folder / "classbook" / "grading" / f"{name}.json"


class Outcome(NamedTuple):
    verdicts: dict[Check, Verdict]  # with results that are still to be judged
    notes: list[str]


@cache
def _digest(folder: Path) -> str:
    files = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.suffix != ".pyc"]
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()


class Worker:
    def __init__(self, hash_seed: int, folders: list[Path], private: list[Path]) -> None:
        """Students' code may read Python and these folders, but nothing `private` in them."""
        self.scratch = TemporaryDirectory(prefix="classbook-", ignore_cleanup_errors=True)
        self.command, self.rules = [sys.executable, str(WORKER)], []
        if confining.method() == confining.LANDLOCK:
            self.rules = confining.landlock_rules(folders, private)
        elif confining.method():
            self.command[:0] = confining.bubblewrap(folders, private, self.home)
        self.settings = SETTINGS | {"PYTHONHASHSEED": str(hash_seed)}
        self.process: subprocess.Popen | None = None
        self.errors = TemporaryFile()  # noqa: SIM115 (`close` closes it)
        self.closed = False

    @property
    def home(self) -> str:
        return os.path.realpath(self.scratch.name)

    def run(self, job: Job) -> dict:
        with TemporaryDirectory(dir=self.home, ignore_cleanup_errors=True) as folder:
            given = {n: (a.folder / n).read_bytes() for a in job.assignments for n in a.given}
            notes = _lay_out(Path(folder), given | job.files)
            place = {"folder": folder, "confined": bool(confining.method()), "rules": self.rules}
            if answer := self._ask(job.request | place):
                result = json.loads(answer)
                return result | {"notes": notes + result["notes"]}
        assert self.process
        if 0 < self.process.wait() < KILLED or self.closed:
            self.errors.seek(0)
            reason = self.errors.read().decode(errors="replace").strip()[-300:]
            raise InputError(f"The grader could not run: {reason}")
        killed = {"passed": False, "output": "The process that ran this check was killed."}
        note = "The grading process was killed, perhaps for lack of memory. Grade this one again."
        return {"verdicts": {check.name: killed for check in job.checks}, "notes": [note]}

    def _ask(self, request: dict) -> str:
        if self.process is None or (self.process.poll() is not None and not self.closed):
            self.process = subprocess.Popen(
                self.command,
                env={name: os.environ[name] for name in INHERITED if name in os.environ}
                | self.settings,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.errors,
                text=True,
                start_new_session=True,  # Ctrl-C goes to the grader alone, which then stops this
            )
        assert self.process.stdin and self.process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps(request), file=self.process.stdin, flush=True)
        return self.process.stdout.readline()

    def stop(self) -> None:
        self.closed = True
        if self.process:
            self.process.terminate()

    def close(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.communicate()
        self.errors.close()
        self.scratch.cleanup()


def _lay_out(folder: Path, files: dict[str, bytes]) -> list[str]:
    """Write the files, and return a note for each whose name this machine cannot take."""
    notes = []
    for name, content in files.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        except OSError as error:
            if error.errno in (ENOSPC, EDQUOT):  # which is no fault of the student's
                raise
            notes.append(f"{name[:60]} was left out: {error.strerror}.")
    return notes


def run_jobs(
    jobs: Sequence[Job], processes: int, hash_seed: int = 0, private: Sequence[Path] = ()
) -> Iterator[tuple[int, Outcome]]:
    """Yield each job's place and result, as they finish. A broken-off run of several resumes."""
    if os.name != "posix" and any(job.checks for job in jobs):
        raise InputError("Running the checks needs Linux or macOS. On Windows, use WSL.")
    assignments = {each for job in jobs for each in job.assignments}
    folders, private = [each.folder for each in assignments], list(private)
    private += [folder / "problems.py" for folder in folders]
    private += [confining.PACKAGE.parent / file for each in assignments for file in each.modules]
    workers = [
        Worker(hash_seed, folders, private) for _ in range(max(1, min(processes, len(jobs))))
    ]
    idle: SimpleQueue[Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(job: Job) -> dict:
        if not job.checks:
            return {"verdicts": {}, "notes": []}
        with suppress(OSError, ValueError):
            return json.loads(job.stored.read_bytes())
        worker = idle.get()
        try:
            result = worker.run(job)
        finally:
            idle.put(worker)
        with suppress(OSError):  # without a place to keep results, grading still works
            if len(jobs) > 1:
                write_whole(job.stored, json.dumps(result))
        return result

    threads = ThreadPoolExecutor(len(workers))
    try:
        places = {threads.submit(run, job): place for place, job in enumerate(jobs)}
        for future in as_completed(places):
            place, result = places[future], future.result()
            verdicts = {c: Verdict(**result["verdicts"][c.name]) for c in jobs[place].checks}
            yield place, Outcome(verdicts, result["notes"])
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.stop()
        threads.shutdown()
        for worker in workers:
            worker.close()
    for job in jobs:  # a later run may have other libraries, so nothing outlives a finished one
        with suppress(OSError):
            job.stored.unlink()
