"""The worker processes that run the checks, as the grader sees them.

`run_jobs` gives each job to an idle `Lane`, and the lanes run side by side. A lane keeps a `Worker`
for each set of assignments. A worker is one process, which answers a line of JSON with another.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import asdict
from errno import EDQUOT, ENOSPC
from itertools import chain
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory, TemporaryFile

from classbook.course.checking.published import Assignment
from classbook.course.checking.verdicts import Status, Verdict
from classbook.course.sandbox import confining
from classbook.course.sandbox.jobs import Job, Outcome
from classbook.course.sandbox.request import SIGNAL_EXITS, Reply, Request
from classbook.errors import InputError

WORKER = Path(__file__).with_name("worker.py")
INHERITED = ("PATH", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH", "LANG", "HOME")
SETTINGS = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "MPLBACKEND": "agg",
}
# A worker imports each of these once, as soon as some code mentions it.
SLOW_IMPORTS = ("matplotlib.pyplot", "pandas", "sklearn", "seaborn", "torch")
# Within `keeping_workers`, this holds the idle lanes under their settings.
_KEPT: ContextVar[dict[tuple, list["Lane"]] | None] = ContextVar("lanes", default=None)

Run = Callable[[Job], Outcome]
Procedure = Callable[[Run, Job], Outcome]  # A procedure may run further jobs to finish its own.


def run_jobs(
    jobs: Sequence[Job],
    processes: int,
    hash_seed: int = 0,
    private: Sequence[Path] = (),
    method: str | None = None,
    procedure: Procedure = lambda run, job: run(job),
) -> Generator[tuple[int, Outcome], None, None]:
    """Yield each job's place and outcome, as they finish.

    Students' code cannot read the `private` paths. It is confined by `method`, or else by the best
    one that this machine has.
    """
    if not jobs:
        return
    if os.name != "posix":
        raise InputError("Running the checks needs Linux or macOS. On Windows, use WSL.")
    method = confining.method() if method is None else method
    kept = _KEPT.get()
    settings = method, hash_seed, *private
    lanes = kept.pop(settings, []) if kept else []
    lanes += [Lane(method, hash_seed, private) for _ in jobs[len(lanes) : processes]]
    idle: SimpleQueue[Lane] = SimpleQueue()
    for lane in lanes:
        idle.put(lane)

    def run(job: Job) -> Outcome:
        lane = idle.get()
        try:
            return procedure(lane.run, job)
        finally:
            idle.put(lane)

    threads = ThreadPoolExecutor(min(len(lanes), processes))
    try:
        places = {threads.submit(run, job): place for place, job in enumerate(jobs)}
        for future in as_completed(places):
            yield places[future], future.result()
        if kept is not None:
            kept[settings] = lanes
            lanes = []
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for lane in lanes:
            lane.stop()
        threads.shutdown()
        for lane in lanes:
            lane.close()


@contextmanager
def keeping_workers() -> Iterator[None]:
    """In this block, `run_jobs` leaves its workers for the next call, as they are slow to start."""
    if _KEPT.get() is not None:
        yield
        return
    kept: dict[tuple, list[Lane]] = {}
    token = _KEPT.set(kept)
    try:
        yield
    finally:
        _KEPT.reset(token)
        for lane in chain(*kept.values()):
            lane.close()


class Lane:
    """Runs one job at a time. A worker can read the assignments of its own jobs, and no others."""

    def __init__(self, method: str, hash_seed: int, private: Sequence[Path]) -> None:
        self.method = method
        self.hash_seed = hash_seed
        self.private = private
        self.workers: dict[tuple[Assignment, ...], Worker] = {}
        self.is_stopped = False

    def run(self, job: Job) -> Outcome:
        if self.is_stopped:
            raise InputError("The grader was stopped.")
        assignments = (*job.assignments, *job.sealed)
        if assignments not in self.workers:
            folders = [each.folder for each in job.assignments]
            sealed = [each.folder for each in job.sealed]
            problems = [each.folder / name for each in assignments for name in each.for_problems]
            files = [file for each in assignments for file in each.modules]
            # The flat modules beside the package are solutions too.
            solutions = [confining.PACKAGE.parent / file for file in files]
            secrets = [*self.private, *problems, *solutions]
            worker = Worker(self.method, self.hash_seed, folders, sealed, secrets)
            self.workers[assignments] = worker
        return self.workers[assignments].run(job)

    def stop(self) -> None:
        self.is_stopped = True
        for worker in list(self.workers.values()):
            worker.stop()

    def close(self) -> None:
        for worker in self.workers.values():
            worker.close()


class Worker:
    """A process of worker.py, which is started on first use and again if it is killed."""

    def __init__(
        self,
        method: str,
        hash_seed: int,
        folders: list[Path],
        sealed: list[Path],
        private: list[Path],
    ) -> None:
        """Students' code may read Python and the `folders`, but nothing `private` in them.

        Only the checker may read the `sealed` ones.
        """
        self.scratch = TemporaryDirectory(prefix="classbook-", ignore_cleanup_errors=True)
        self.home = Path(self.scratch.name).resolve()
        self.method = method
        self.folders = folders
        self.sealed = sealed
        # An assignment that has no hidden check is its own public copy.
        self.only_sealed = [folder for folder in sealed if folder not in folders]
        self.private = private
        self.command = [sys.executable, str(WORKER)]
        self.rules = []
        self.checkers_rules = []
        if method == confining.LANDLOCK:
            self.rules = confining.landlock_rules(folders, [*private, *self.only_sealed])
            self.checkers_rules = confining.landlock_rules(folders + sealed, private)
        elif method == confining.BUBBLEWRAP:
            self.command[:0] = confining.bubblewrap(folders + sealed, private, str(self.home))
        self.environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self.environment |= SETTINGS | {"PYTHONHASHSEED": str(hash_seed)}
        self.process: subprocess.Popen | None = None
        self.errors = TemporaryFile()  # noqa: SIM115 (`close` closes it)
        self.closed = False

    def run(self, job: Job) -> Outcome:
        with TemporaryDirectory(dir=self.home, ignore_cleanup_errors=True) as folder:
            files = _with_given_files(job)
            notes = _lay_out(Path(folder), files)
            before = _times_written(Path(folder), job)
            with self._modes():
                answer = self._ask(self._request(job, folder, _slow_imports(files)))
            after = _times_written(Path(folder), job)
        if answer:
            reply = Reply(**json.loads(answer))
            verdicts = {name: Verdict(**fields) for name, fields in reply.verdicts.items()}
            traced = {name: Verdict(**fields) for name, fields in reply.traced.items()}
            overwritten = [name for name in after if after[name] != before.get(name)]
            return Outcome(verdicts, notes + reply.notes, traced=traced, overwritten=overwritten)
        assert self.process
        # The worker died with no answer. If it failed by itself or we stopped it, grading ends.
        # If a signal killed it, only this job is lost, and the next one starts it again.
        if 0 < self.process.wait() < SIGNAL_EXITS or self.closed:
            self.errors.seek(0)
            reason = self.errors.read().decode(errors="replace").strip()[-300:]
            raise InputError(f"The grader could not run: {reason}")
        killed = Verdict(Status.KILLED, "The process that ran this check was killed from outside.")
        return Outcome({check.name: killed for check in job.checks})

    @contextmanager
    def _modes(self) -> Iterator[None]:
        """Set the modes of files for the length of one job."""
        with ExitStack() as stack:
            if self.method == confining.OTHER_USER:
                readable = self.folders + self.sealed
                stack.enter_context(confining.modes_for_other_user(readable, self.private))
                confining.open_to_checker_alone(self.only_sealed)
            # Bubblewrap shows all of the home folder. With no write bit, no file can be left in it.
            self.home.chmod(0o511)
            stack.callback(self.home.chmod, 0o711)
            yield

    def _request(self, job: Job, folder: str, libraries: list[str]) -> Request:
        return Request(
            folder,
            assignments=[str(each.folder) for each in job.assignments],
            checks=[check.name for check in job.checks],
            inside=list(job.inside),
            order=asdict(job.order),
            libraries=libraries,
            limits=job.limits,
            stops_at_failure=job.stops_at_failure,
            confinement=self.method,
            rules=self.rules,
            sealed=list(map(str, self.sealed)),
            checkers_rules=self.checkers_rules,
        )

    def _ask(self, request: Request) -> str:
        """Return the worker's line of JSON, or "" if it died first."""
        if self.process is None or (self.process.poll() is not None and not self.closed):
            self.process = subprocess.Popen(
                self.command,
                env=self.environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.errors,
                text=True,
                start_new_session=True,  # Ctrl-C goes to the grader alone, which then stops this.
            )
        assert self.process.stdin and self.process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps(asdict(request)), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        return line if line.endswith("\n") else ""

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


def _with_given_files(job: Job) -> dict[str, bytes]:
    """A student may edit the code that was given, but the checks read the course's own data."""
    given = {name: each.read(name) for each in job.assignments for name in each.given}
    data = {name: content for name, content in given.items() if not name.endswith(".py")}
    # The modules of a package import each other, so one that is missing must not break the rest.
    modules = [item for each in job.assignments for item in each.modules.items()]
    skeletons = {file: module.skeleton.encode() for file, module in modules if "/" in file}
    files = given | skeletons | job.files | data
    return {name: content for name, content in files.items() if name not in job.left_out}


def _slow_imports(files: dict[str, bytes]) -> list[str]:
    code = b"".join(content for name, content in files.items() if name.endswith(".py"))
    return [library for library in SLOW_IMPORTS if library.partition(".")[0].encode() in code]


def _times_written(folder: Path, job: Job) -> dict[str, int]:
    """Return when each of the course's files in the job's folder was last written."""
    times = {}
    for name in (name for each in job.assignments for name in each.given):
        with suppress(OSError):  # The code may have removed it.
            times[name] = (folder / name).lstat().st_mtime_ns
    return times


def _lay_out(folder: Path, files: dict[str, bytes]) -> list[str]:
    """Write the files, and return a note for each whose name this machine cannot take."""
    notes = []
    for name, content in files.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        except OSError as error:
            if error.errno in (ENOSPC, EDQUOT):  # A full disk is no fault of the student's.
                raise
            notes.append(f"{name[:60]} was left out: {error.strerror}.")
    return notes
