"""Writing the kit: the students' folder, the key and its rubric, and Gradescope's autograder."""

import io
import json
import logging
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from classbook.course.assignment import key as key_file
from classbook.course.assignment import rubric as rubric_file
from classbook.course.assignment.course import Course
from classbook.course.assignment.data_files import list_files
from classbook.course.assignment.hiding import RECORDINGS, PublicCopy, public_copy, require_hideable
from classbook.course.assignment.key import Key, load_key, new_seed
from classbook.course.assignment.problems import draw_sheets
from classbook.course.assignment.source import Source, read_text, sources
from classbook.course.checking.declaring import import_apart
from classbook.course.checking.published import Assignment
from classbook.course.checking.running import PUBLIC_SEED
from classbook.course.handout.problems import roster_ids, sheet_files
from classbook.course.handout.student import (
    COURSE,
    TEMPLATES,
    requirements,
    rubric_files,
    student_files,
)
from classbook.course.recording.needed_files import require_no_doubt
from classbook.course.recording.opening import open_course
from classbook.course.recording.results import record
from classbook.course.sandbox.pool import keeping_workers
from classbook.errors import InputError
from classbook.files import write_files, write_whole
from classbook.progress import say
from classbook.reading.options import Reading

# With these, a check that the rubric has hidden can be shown again.
PUBLIC_RECORDINGS = "students-recordings.json"
NO_PROBLEMS = "--roster is for written problems, and there is no problems.py with any."

log = logging.getLogger(__name__)


@keeping_workers()
def write_handout(
    folder: Path,
    table: Path | None = None,
    label: str | None = None,
    options: Reading | None = None,
    assignment: str | None = None,
    test_table: Path | None = None,
    roster: Path | None = None,
) -> None:
    """Fill a new or empty folder. `assignment` is what to publish and to grade."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already holds something: name a new or empty folder.")
    chosen = _chosen_sources(assignment, table, test_table)
    options = options or Reading()
    key = Key(new_seed(), {}, [source.assignment for source in chosen])
    ids = roster_ids(roster, options) if roster else []
    student = student_files(key.assignments)
    if ids and not any(each.read("problems.py") for each in key.assignments):
        raise InputError(NO_PROBLEMS)
    recordings = {}
    for source in chosen:
        with source.faults_named():
            _add_sheets(key, draw_sheets(source.assignment, key.seed, ids))
        # The first recording is the key's secret. The second is for the students' copy.
        source.assignment.recordings = record(source, key.seed)
        require_no_doubt(source, key.seed)
        recordings[source.name] = record(source, PUBLIC_SEED)
        if (source.folder / "kit.py").exists():
            finish = import_apart(source.folders, "kit").modules["kit"].finish
            # That function adds files to `student`, and returns what only the key may hold.
            key.secrets |= finish(student, table, label, options, test_table)
    course = open_course(key, None)
    for source in chosen:
        student = _with_checks(student, source, _public_copy(course, source.assignment, recordings))
    if assignment:
        course.rubric.assignment = chosen[0].name if len(chosen) == 1 else rubric_file.BOTH
    files = {f"student/{name}": content for name, content in student.items()}
    _write_at_once(folder, files | _key_files(course, key, recordings) | _sheets(course, key, ids))


def _key_files(course: Course, key: Key, public_recordings: dict) -> dict[str, str | bytes]:
    """Return the instructor's folder, and the files that follow from its rubric."""
    rubric = course.rubric.to_toml()
    files: dict[str, str | bytes] = {
        f"key/{key_file.NAME}": key.to_json(),
        f"key/{rubric_file.NAME}": rubric,
        f"key/{PUBLIC_RECORDINGS}": json.dumps(public_recordings),
    }
    return files | _from_rubric(course, key, rubric)


def _chosen_sources(
    assignment: str | None, table: Path | None, test_table: Path | None
) -> list[Source]:
    """Return the assignments to publish, and refuse a challenge's tables that they cannot use."""
    if test_table and not table:
        raise InputError("--challenge-test needs --challenge, with the training rows.")
    chosen = sources(str(assignment or rubric_file.BOTH))
    # A challenge is marked from predictions, which are among the `files` that students hand in.
    if table and not any(source.assignment.files for source in chosen):
        raise InputError(f"{chosen[0].name} has no challenge. Leave out --challenge.")
    return chosen


def _with_checks(student: dict, source: Source, copy: PublicCopy) -> dict:
    """Return the students' files with one assignment's checks, and less what those keep back."""
    _say_what_is_published(source, copy)
    files = {name: text for name, text in student.items() if name not in copy.withheld}
    return files | {f"checks/{source.name}/{name}": text for name, text in copy.files.items()}


def _write_at_once(folder: Path, files: dict) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:  # Nothing appears until all is written.
        write_files(Path(scratch), files)
        for part in Path(scratch).iterdir():
            part.rename(folder / part.name)


def _public_copy(course: Course, assignment: Assignment, recordings: dict) -> PublicCopy:
    hidden = course.hidden(assignment)
    try:
        require_hideable(assignment, hidden)
    except InputError as reason:
        if not assignment.runs_in_students_process:
            raise
        # A key of format 3 came with a kit that held every check, so none of its code is a secret.
        log.warning("Some of a hidden check's code stays in the kit, as it was before. %s", reason)
    return public_copy(assignment, hidden, recordings[assignment.name])


def _say_what_is_published(source: Source, copy: PublicCopy) -> None:
    if copy.withheld:
        say(f"Not handed out, as they are for the hidden checks: {list_files(copy.withheld)}.")
    # An assignment's kit.py may hand out any other file of its folder.
    if source.unused and not (source.folder / "kit.py").exists():
        say(
            f"Not handed out, as no code is seen to use them: {list_files(source.unused)}. "
            "To hand one out, list it in `hand_out` in assignment.toml."
        )
    if others := [n for n in copy.files if n != "checks.py" and (source.folder / n).exists()]:
        say(f"Besides {source.name}'s checks.py, students can read {list_files(others)}.")
    if source.data.withheld:
        log.warning(
            "Not handed out, as they look private or are the solution's output: %s. To hand one "
            "out, list its path in `hand_out` in assignment.toml.",
            list_files(source.data.withheld),
        )


def update_handout(
    folder: Path, roster: Path | None = None, options: Reading | None = None
) -> None:
    """Write again what follows from the rubric, and add problems for anyone new on the roster."""
    key = load_key(folder / "key")
    # A key of format 1 or 2 holds no assignments, so this fills in the shipped pair.
    key.assignments = open_course(key, None).assignments
    ids = roster_ids(roster, options or Reading()) if roster else []
    new = [each for each in ids if each.casefold() not in map(str.casefold, key.sheets)]
    for assignment in key.assignments:
        _add_sheets(key, draw_sheets(assignment, key.seed, new))
    course = open_course(key, folder / "key")
    text = read_text(folder / "key" / rubric_file.NAME)
    files = _sheets(course, key, new) | _from_rubric(course, key, text)
    copies = _public_copies(folder, course)  # This may refuse, so the kit is changed after it.
    write_files(folder, files | {f"key/{key_file.NAME}": key.to_json()} if new else files)
    for assignment, copy in copies:
        _replace_checks(folder / "student", assignment, copy)


def _public_copies(folder: Path, course: Course) -> list[tuple[Assignment, PublicCopy]]:
    """Return each assignment of a kit, with the checks that its rubric now shows."""
    stored = folder / "key" / PUBLIC_RECORDINGS
    if not stored.exists():  # A kit of release 0.1.0 has them all in the students' folder.
        paths = folder.glob(f"student/checks/*/{RECORDINGS}")
        write_whole(stored, json.dumps({p.parent.name: json.loads(p.read_bytes()) for p in paths}))
    recordings = json.loads(stored.read_bytes())
    published = [each for each in course.assignments if each.name in recordings]
    return [(each, _public_copy(course, each, recordings)) for each in published]


def _replace_checks(student: Path, assignment: Assignment, copy: PublicCopy) -> None:
    """Give the students' folder this copy of the checks, and only the data that goes with it."""
    home = student / "checks" / assignment.name
    shutil.rmtree(home, ignore_errors=True)
    write_files(home, copy.files)
    for name in assignment.given:
        if name in copy.withheld:
            (student / name).unlink(missing_ok=True)
        elif not (student / name).exists():
            write_whole(student / name, assignment.read(name))


def _add_sheets(key: Key, drawn: dict[str, dict]) -> None:
    key.sheets |= {id: key.sheets.get(id, {}) | sheet for id, sheet in drawn.items() if sheet}


def _sheets(course: Course, key: Key, ids: list[str]) -> dict[str, str | bytes]:
    title = "\n".join(each.settings["title"] for each in course.published if each.problems)
    if ids and not title:
        raise InputError(NO_PROBLEMS)
    return sheet_files({id: key.sheets[id] for id in ids}, title, course.rubric.points)


def _from_rubric(course: Course, key: Key, rubric: str) -> dict[str, str | bytes]:
    """Return the students' files that state the points, and an autograder with no solution."""
    paths = [COURSE.parent / name for name in ("errors.py", "files.py", "text.py")]
    paths += sorted(COURSE.rglob("*.py"))
    files = {
        path.relative_to(COURSE.parents[1]).as_posix(): path.read_text("utf-8") for path in paths
    }
    files |= {"classbook/__init__.py": "", key_file.NAME: key.to_json(), rubric_file.NAME: rubric}
    files |= {path.stem: path.read_text("utf-8") for path in TEMPLATES.glob("autograder/*.in")}
    files["requirements.txt"] += requirements(key.assignments)
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            entry = ZipInfo(name)
            entry.external_attr = (0o100755 if text.startswith("#!") else 0o100644) << 16
            archive.writestr(entry, text, ZIP_DEFLATED)
    stated = {f"student/{name}": text for name, text in rubric_files(course).items()}
    return {**stated, "autograder.zip": buffer.getvalue()}
