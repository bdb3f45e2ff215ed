"""The store: one SQLite file with a class's submissions, verdicts, marks and markers' entries.

It has two halves. The outcome of each run of a student's code is kept under a fingerprint of all
that it rests on, so nothing runs twice. The results are the gradebook's rows, which every output
is made from.
"""

import hashlib
import json
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from classbook.course.checking.drawing import Drawing
from classbook.course.checking.findings import Mark
from classbook.course.checking.verdicts import Verdict
from classbook.course.checking.worked import WorkedExample
from classbook.course.marking.result import Entries, Extra, ExtraKind, Note, Result
from classbook.course.sandbox.jobs import Outcome
from classbook.course.submissions.submission import Submission, Timing
from classbook.errors import InputError
from classbook.files import printable

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"clbk")  # It tells a store from anyone else's database.
UNUSED_CACHE_DAYS = 30  # Students' marks should not lie forgotten in a cache for longer.
WAIT_SECONDS = 60  # A run waits this long for another that has the same store open.

# A list or a dict is held as JSON, and a time in ISO 8601.
SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE runs (fingerprint TEXT PRIMARY KEY, notes TEXT, drawings TEXT);
CREATE TABLE verdicts (
    fingerprint TEXT REFERENCES runs ON DELETE CASCADE,
    name TEXT, status TEXT, verdict TEXT,
    PRIMARY KEY (fingerprint, name));
CREATE TABLE submissions (
    submission INTEGER PRIMARY KEY,
    name TEXT, student_id TEXT, team_id TEXT, site TEXT, uploads TEXT, paths TEXT,
    is_stranger INTEGER, had_work INTEGER, digests TEXT, replaced TEXT, doubts TEXT,
    site_says_late INTEGER, submitted TEXT, lateness_seconds REAL, deadline TEXT, unread_time TEXT,
    is_draft INTEGER, late INTEGER, holds TEXT, drawings TEXT);
CREATE TABLE marks (
    submission INTEGER REFERENCES submissions ON DELETE CASCADE,
    name TEXT, file TEXT, points NUMERIC, share REAL, status TEXT, verdict TEXT,
    visibility TEXT, accuracy REAL, form_problem TEXT);
CREATE TABLE extras (
    submission INTEGER REFERENCES submissions ON DELETE CASCADE,
    kind TEXT, name TEXT, score NUMERIC, points NUMERIC, output TEXT);
CREATE TABLE notes (
    submission INTEGER REFERENCES submissions ON DELETE CASCADE,
    text TEXT, file TEXT, private INTEGER);
CREATE TABLE entries (
    submission INTEGER PRIMARY KEY REFERENCES submissions ON DELETE CASCADE,
    points TEXT, adjustment REAL, submitted TEXT, extension_days REAL, comment TEXT);
CREATE INDEX marks_by_submission ON marks (submission);
CREATE INDEX extras_by_submission ON extras (submission);
CREATE INDEX notes_by_submission ON notes (submission);
COMMIT;
"""


def path_beside(gradebook: Path) -> Path:
    """Return the path of a gradebook's store."""
    return gradebook.with_name(f"{gradebook.name}.sqlite")


def cache_folder() -> Path:
    """Return where the stores of runs with no gradebook are kept."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "classbook", "grading")


@contextmanager
def store_beside(gradebook: Path) -> Iterator["Store"]:
    """Open a gradebook's store. A new one is as private as the gradebook is."""
    path = path_beside(gradebook)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        if gradebook.exists():
            shutil.copymode(gradebook, path)
    try:
        with closing(Store(path)) as store:
            yield store
    except sqlite3.Error as error:
        if _is_busy(error):
            raise InputError(f"Another run is writing {gradebook}. Wait for it to end.") from None
        raise InputError(
            f"Cannot use {path}: {error}. If it is damaged, move it away. The gradebook's marks "
            "stay, and students' code then runs again."
        ) from None


@contextmanager
def store_in_cache(submissions: Sequence[Path]) -> Iterator["Store"]:
    """Open the store of a download that has no gradebook. Grading also works with no cache."""
    name = hashlib.sha256(b"\0".join(bytes(path.resolve()) for path in submissions)).hexdigest()
    path = cache_folder() / f"{name}.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        _remove_unused(path.parent)
        store = Store(path)
    except (OSError, sqlite3.Error, InputError) as error:
        with suppress(OSError):
            if not _is_busy(error):
                path.unlink()
        store = Store(Path(":memory:"))
    try:
        with closing(store):
            yield store
    except sqlite3.Error as error:
        raise InputError(f"Cannot use {path}: {error}. Delete it, and grade again.") from None


def _is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY


def _remove_unused(folder: Path) -> None:
    oldest = time.time() - timedelta(days=UNUSED_CACHE_DAYS).total_seconds()
    for path in folder.iterdir():
        with suppress(OSError):
            if path.stat().st_mtime < oldest:
                path.unlink()


class Store:
    """An open store, which no other run can use meanwhile. Each change is one transaction."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, timeout=WAIT_SECONDS)
        self._db.row_factory = sqlite3.Row
        try:
            self._prepare(path)
        except BaseException:
            self.close()
            raise

    def _prepare(self, path: Path) -> None:
        def value(query: str) -> int:
            return self._db.execute(query).fetchone()[0]

        # The lock that this takes is held until the store is closed.
        self._db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        is_empty = value("SELECT count(*) FROM sqlite_master") == 0
        if not is_empty and value("PRAGMA application_id") != APPLICATION_ID:
            raise InputError(f"{path} is not a store of classbook's: move it, or name another -o.")
        if value("PRAGMA user_version") > FORMAT:
            raise InputError(f"{path} has a newer format: install a newer classbook.")
        if is_empty:
            self._db.executescript(SCHEMA)
        self._db.execute("PRAGMA foreign_keys = ON")

    def close(self) -> None:
        self._db.close()

    def outcome(self, fingerprint: str) -> Outcome | None:
        """Return the outcome of an earlier run with this fingerprint, if there was one."""
        runs = self._select("runs", fingerprint=fingerprint)
        if not runs:
            return None
        rows = self._select("verdicts", fingerprint=fingerprint)
        verdicts = {row["name"]: _verdict(row) for row in rows}
        return Outcome(verdicts, json.loads(runs[0]["notes"]), _drawings(runs[0]))

    def keep(self, fingerprint: str, outcome: Outcome) -> None:
        """Keep an outcome, unless a process was killed from outside and it says too little."""
        if outcome.was_killed:
            return
        with self._db:
            self._db.execute("DELETE FROM runs WHERE fingerprint = ?", [fingerprint])
            self._insert(
                "runs", fingerprint=fingerprint, notes=outcome.notes, drawings=outcome.drawings
            )
            for name, verdict in outcome.verdicts.items():
                self._insert("verdicts", fingerprint=fingerprint, name=name, **_cells(verdict))

    def results(self) -> list[Result]:
        return [self._result(row) for row in self._select("submissions")]

    def save(self, results: Sequence[Result], whole_class: bool) -> list[Result]:
        """Save results in the place of all others, or of the same students'.

        Return them as they are stored, which is without the students' files.
        """
        with self._db:
            if whole_class:
                self._db.execute("DELETE FROM submissions")
            else:
                students = [(r.submission.name, r.submission.student_id) for r in results]
                query = "DELETE FROM submissions WHERE name = ? AND student_id = ?"
                self._db.executemany(query, students)
            keys = [self._insert_result(result) for result in results]
            return [self._result(self._select("submissions", submission=key)[0]) for key in keys]

    def _insert_result(self, result: Result) -> int:
        work = result.submission
        key = self._insert(
            "submissions",
            name=work.name,
            student_id=work.student_id,
            team_id=work.team_id,
            site=work.site,
            uploads=work.uploads,
            paths=[str(path) for path in work.paths],
            is_stranger=work.is_stranger,
            had_work=work.had_work,
            digests=work.digests,
            replaced=work.replaced,
            doubts=work.doubts,
            site_says_late=work.timing.late,
            submitted=work.timing.submitted,
            lateness_seconds=work.timing.lateness,
            deadline=work.timing.deadline,
            unread_time=work.timing.unread,
            is_draft=work.timing.is_draft,
            late=result.late,
            holds=result.holds,
            drawings=result.drawings,
        )
        for mark in result.marks:
            self._insert("marks", submission=key, **vars(mark) | _cells(mark.verdict))
        for extra in result.extras:
            self._insert("extras", submission=key, **asdict(extra))
        for note in result.notes:
            self._insert("notes", submission=key, **asdict(note))
        if result.entries is not None:
            self._insert("entries", submission=key, **asdict(result.entries))
        return key

    def _result(self, row: sqlite3.Row) -> Result:
        def parts(table: str) -> list[sqlite3.Row]:
            return self._select(table, submission=row["submission"])

        return Result(
            _submission(row),
            marks=list(map(_mark, parts("marks"))),
            notes=[Note(n["text"], n["file"], bool(n["private"])) for n in parts("notes")],
            entries=next(map(_entries, parts("entries")), None),
            extras=list(map(_extra, parts("extras"))),
            late=bool(row["late"]),
            holds=json.loads(row["holds"]),
            drawings=_drawings(row),
        )

    def _insert(self, table: str, **fields: Any) -> int:
        """Add a row, and return its number. Only this module's own names enter the query."""
        query = f"INSERT INTO {table} ({', '.join(fields)}) VALUES ({', '.join('?' * len(fields))})"
        return self._db.execute(query, list(map(_as_stored, fields.values()))).lastrowid or 0

    def _select(self, table: str, **equal: Any) -> list[sqlite3.Row]:
        conditions = " AND ".join(f"{name} = ?" for name in equal) or "TRUE"
        query = f"SELECT * FROM {table} WHERE {conditions} ORDER BY rowid"
        return self._db.execute(query, list(equal.values())).fetchall()


def _as_stored(value: Any) -> Any:
    match value:
        case list() | dict():
            return json.dumps(value, default=asdict)
        case datetime():
            return value.isoformat()
        case timedelta():
            return value.total_seconds()
        case str():  # SQLite takes only UTF-8, and a file's name can be anything.
            return printable(value)
    return value


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def _submission(row: sqlite3.Row) -> Submission:
    seconds = row["lateness_seconds"]
    timing = Timing(
        late=None if row["site_says_late"] is None else bool(row["site_says_late"]),
        submitted=_time(row["submitted"]),
        lateness=None if seconds is None else timedelta(seconds=seconds),
        deadline=_time(row["deadline"]),
        is_draft=bool(row["is_draft"]),
        unread=row["unread_time"],
    )
    return Submission(
        row["name"],
        student_id=row["student_id"],
        team_id=row["team_id"],
        timing=timing,
        site=row["site"],
        uploads=json.loads(row["uploads"]),
        paths=list(map(Path, json.loads(row["paths"]))),
        is_stranger=bool(row["is_stranger"]),
        had_work=bool(row["had_work"]),
        digests=json.loads(row["digests"]),
        replaced=json.loads(row["replaced"]),
        doubts=json.loads(row["doubts"]),
    )


def _cells(verdict: Verdict) -> dict[str, Any]:
    told = ("output", "error", "file", "line", "script", "example", "share")
    return {"status": verdict.status, "verdict": {name: vars(verdict)[name] for name in told}}


def _verdict(row: sqlite3.Row) -> Verdict:
    fields = json.loads(row["verdict"])
    example = fields.pop("example")
    return Verdict(row["status"], **fields, example=example and WorkedExample.from_json(example))


def _drawings(row: sqlite3.Row) -> dict[str, Drawing]:
    return {name: Drawing(**fields) for name, fields in json.loads(row["drawings"]).items()}


def _mark(row: sqlite3.Row) -> Mark:
    names = ("name", "file", "points", "share", "visibility", "accuracy", "form_problem")
    return Mark(verdict=_verdict(row), **{name: row[name] for name in names})


def _extra(row: sqlite3.Row) -> Extra:
    return Extra(ExtraKind(row["kind"]), row["name"], row["score"], row["points"], row["output"])


def _entries(row: sqlite3.Row) -> Entries:
    points = json.loads(row["points"])
    submitted = _time(row["submitted"])
    return Entries(points, row["adjustment"], submitted, row["extension_days"], row["comment"])
