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
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory, TemporaryFile

from classbook.errors import InputError
from classbook.files import write_whole

WORKER = Path(__file__).with_name("worker.py")
INHERITED = ("PATH", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH", "LANG", "HOME")
SETTINGS = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "MPLBACKEND": "agg",
    "PYTHONHASHSEED": "0",
}


@dataclass
class Job:
    """All that a worker is told. The key's labels are no part of it."""

    files: dict[str, bytes]
    checks: list[str]
    limits: dict[str, float]
    seed: int

    @property
    def stored(self) -> Path:
        """Where the result waits for a second run. Any change to the job changes the name."""
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        name = hashlib.sha256(repr(self).encode() + _graders_source()).hexdigest()
        return folder / "classbook" / "grading" / f"{name}.json"


@cache
def _graders_source() -> bytes:
    files = [WORKER, *sorted(WORKER.parents[1].glob("checks/*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


class Worker:
    def __init__(self) -> None:
        self.process: subprocess.Popen | None = None
        self.errors = TemporaryFile()  # noqa: SIM115 (`close` closes it)
        self.closed = False

    def run(self, job: Job) -> dict:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name, content in job.files.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(content)
            request = {"checks": job.checks, "limits": job.limits, "seed": job.seed}
            if answer := self._ask(request | {"folder": os.path.realpath(folder)}):
                return json.loads(answer)
        assert self.process
        if self.process.wait() > 0 or self.closed:
            self.errors.seek(0)
            reason = self.errors.read().decode(errors="replace").strip()[-300:]
            raise InputError(f"The grader could not run: {reason}")
        killed = {"passed": False, "output": "The process that ran this check was killed."}
        note = "The grading process was killed, perhaps for lack of memory. Grade this one again."
        return {"verdicts": dict.fromkeys(job.checks, killed), "notes": [note]}

    def _ask(self, request: dict) -> str:
        if self.process is None or (self.process.poll() is not None and not self.closed):
            self.process = subprocess.Popen(
                [sys.executable, str(WORKER)],
                env={name: os.environ[name] for name in INHERITED if name in os.environ} | SETTINGS,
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


def run_jobs(jobs: Sequence[Job], processes: int) -> Iterator[tuple[int, dict]]:
    """Yield each job's place and result, as they finish. A broken-off run of several resumes."""
    workers = [Worker() for _ in range(max(1, min(processes, len(jobs))))]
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
            yield places[future], future.result()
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
